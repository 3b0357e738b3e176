#include "client/view/json.h"

#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "client/view/activity.h"
#include "client/view/importance.h"
#include "client/view/verdict.h"
#include "client/view/words.h"
#include "common/spec/values.h"

namespace trawl::client {
namespace {

using Json = nlohmann::ordered_json;

std::string Dump(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', /*ensure_ascii=*/true, Json::error_handler_t::replace);
}

Json OrNull(bool present, Json value) { return present ? std::move(value) : Json(); }

// Keys are sorted, because a protobuf map's order differs from one process to the next.
template <typename Value>
std::map<std::string, Value> Sorted(const google::protobuf::Map<std::string, Value>& map) {
  return {map.begin(), map.end()};
}

Json BaselineJson(const v1::Baseline& baseline) {
  Json json{{"name", baseline.name()}};
  if (baseline.season() > 0) json["season"] = baseline.season();
  json.update(Json(Sorted(baseline.metrics())));
  return json;
}

Json MetricJson(const v1::Metric& metric) {
  Json json{{"name", metric.name()}, {"goal", metric.maximize() ? "maximize" : "minimize"}};
  if (metric.ranks_best_epoch()) json["summary"] = "best";
  return json;
}

Json VerdictJson(const v1::Sweep& sweep) {
  const std::optional<Verdict> verdict = Judge(sweep, sweep.best());
  const Verdict figures = verdict.value_or(Verdict());
  const bool judged = verdict.has_value();
  return {{"outcome", OrNull(judged, Name(figures.outcome))},
          {"metric", OrNull(judged, figures.measure.On(figures.part))},
          {"model", OrNull(judged, figures.model)},
          {"baseline", OrNull(judged, figures.baseline)},
          {"p_value", OrNull(judged, figures.p_value)}};
}

Json ProjectJson(const ingest::Project& project) {
  constexpr std::size_t kMostListed = 1000;
  Json sent = Json::array();
  for (const auto& [path, bytes] : project.sent) {
    if (sent.size() < kMostListed) sent.push_back({{"path", path}, {"bytes", bytes}});
  }
  Json left = Json::array();
  for (const auto& [path, reason] : project.left) {
    if (left.size() < kMostListed)
      left.push_back({{"path", path}, {"reason", ingest::Name(reason)}});
  }
  return {{"folder", project.folder.native()}, {"bytes", project.bytes()},
          {"sent_count", project.sent.size()}, {"sent", sent},
          {"left_count", project.left.size()}, {"left", left}};
}

Json ExcludedWorkersJson(const v1::Sweep& sweep) {
  Json json = Json::array();
  for (const v1::ExcludedWorker& worker : sweep.excluded_workers()) {
    json.push_back({{"id", worker.id()},
                    {"name", worker.name()},
                    {"failed_runs", worker.failed_runs()},
                    {"error", worker.error()},
                    {"remedy", ExclusionRemedy(sweep)}});
  }
  return json;
}

Json ActiveRunsJson(const v1::Sweep& sweep) {
  Json json = Json::array();
  for (const v1::ActiveRun& run : sweep.active_runs()) {
    const v1::RunStatus& status = run.status();
    const bool uploads = status.upload_bytes() > 0;
    json.push_back({{"run", run.run()},
                    {"trial", run.trial()},
                    {"worker", run.worker()},
                    {"epoch", run.epoch()},
                    {"activity", ActivityName(run)},
                    {"seconds_since_progress", status.seconds_since_progress()},
                    {"uploaded_bytes", OrNull(uploads, status.uploaded_bytes())},
                    {"upload_bytes", OrNull(uploads, status.upload_bytes())}});
  }
  return json;
}

Json PlacementsJson(const google::protobuf::RepeatedPtrField<v1::Placement>& placements) {
  Json json = Json::array();
  for (const v1::Placement& placement : placements) {
    json.push_back({{"runs", placement.runs()},
                    {"device", placement.gpu() ? "cuda" : "cpu"},
                    {"engine", Name(placement.engine())},
                    {"reason", placement.reason()}});
  }
  return json;
}

Json GpuJson(const std::string& name, const v1::GpuFigures& gpu) {
  return {{"name", name},
          {"utilization", OrNull(gpu.has_utilization(), gpu.utilization())},
          {"memory_used_bytes", OrNull(gpu.has_memory_used_bytes(), gpu.memory_used_bytes())},
          {"memory_size_bytes", OrNull(gpu.has_memory_size_bytes(), gpu.memory_size_bytes())},
          {"power_watts", OrNull(gpu.has_power_watts(), gpu.power_watts())}};
}

// Adds to SweepJson what changes from moment to moment.
Json LiveSweepJson(const v1::Sweep& sweep) {
  Json json = SweepJson(sweep);
  json["progress"] = sweep.progress();
  json["seconds_left"] = OrNull(sweep.has_seconds_left(), sweep.seconds_left());
  json["samples_per_second"] = sweep.samples_per_second();
  json["workers"] = sweep.workers();
  json["placements"] = PlacementsJson(sweep.placements());
  json["best"] = OrNull(sweep.has_best() && !IsTied(sweep), TrialJson(sweep.best()));
  return json;
}

void Write(const Json& json, std::ostream& out) { out << Dump(json, 2) << '\n'; }

class JsonWriter : public ResultsWriter {
 public:
  JsonWriter(const v1::Sweep& sweep, std::ostream& out) : out_(out) {
    out_ << "{\"sweep\":" << Dump(SweepJson(sweep)) << ",\n\"trials\":[";
  }

  void Add(const v1::Trial& trial) override {
    out_ << separator_ << Dump(TrialJson(trial));
    separator_ = ",\n";
  }

  void Finish() override { out_ << "\n]}\n"; }

 private:
  std::ostream& out_;
  std::string_view separator_ = "\n";
};

}  // namespace

Json ImportanceJson(const Importance& importance) {
  Json shares = Json::array();
  for (const auto& [parameter, share] : importance.shares)
    shares.push_back({{"parameter", parameter}, {"importance", share}});
  return {{"importance", shares},
          {"summary", importance.summary},
          {"trials", importance.trials},
          {"explained", OrNull(!importance.shares.empty(), importance.explained)}};
}

Json TrialJson(const v1::Trial& trial) {
  Json parameters = Json::object();
  for (const auto& [name, value] : Sorted(trial.parameters())) parameters[name] = ToJson(value);
  Json json{{"id", trial.id()},
            {"run", trial.run()},
            {"state", Name(trial.state())},
            {"engine", OrNull(trial.engine() != v1::ENGINE_UNSPECIFIED, Name(trial.engine()))},
            {"worker", OrNull(!trial.worker().empty(), trial.worker())},
            {"seconds", trial.seconds()},
            {"parameters", parameters},
            {"metrics", Sorted(trial.metrics())},
            {"weights_kept", trial.weights_kept()}};
  if (!trial.spread().empty()) json["spread"] = Sorted(trial.spread());
  if (!trial.error().empty()) json["error"] = trial.error();
  if (!trial.note().empty()) json["note"] = trial.note();
  return json;
}

Json SweepJson(const v1::Sweep& sweep) {
  const v1::TrialCounts& counts = sweep.trials();
  const v1::Baseline* best = BaselineOf(sweep);
  Json baselines = Json::array();
  for (const v1::Baseline& baseline : sweep.baselines())
    baselines.push_back(BaselineJson(baseline));
  return {{"id", sweep.id()},
          {"name", sweep.name()},
          {"task", Name(sweep.task())},
          {"owner", OrNull(!sweep.owner().empty(), sweep.owner())},
          {"state", Name(sweep.state())},
          {"stop_reason", OrNull(!sweep.stop_reason().empty(), sweep.stop_reason())},
          {"runs", sweep.runs()},
          {"repeats", sweep.repeats()},
          {"epochs_trained", sweep.epochs_trained()},
          {"epochs_planned", sweep.epochs_planned()},
          {"baseline", best == nullptr ? Json::object() : BaselineJson(*best)},
          {"baselines", baselines},
          {"verdict", VerdictJson(sweep)},
          {"tied", IsTied(sweep)},
          {"excluded_workers", ExcludedWorkersJson(sweep)},
          {"metric", MetricJson(sweep.metric())},
          {"engine", Name(sweep.engine())},
          {"engine_reason", sweep.engine_reason()},
          {"created_unix_seconds", sweep.created_unix_seconds()},
          {"trial_counts",
           {{"queued", counts.queued()},
            {"running", counts.running()},
            {"completed", counts.completed()},
            {"pruned", counts.pruned()},
            {"diverged", counts.diverged()},
            {"failed", counts.failed()},
            {"cancelled", counts.cancelled()}}}};
}

std::unique_ptr<ResultsWriter> MakeJsonWriter(const v1::Sweep& sweep, std::ostream& out) {
  return std::make_unique<JsonWriter>(sweep, out);
}

void WriteJson(const TableInspection& inspection, std::ostream& out) {
  Json columns = Json::array();
  for (const TableInspection::Column& column : inspection.columns) {
    columns.push_back({{"name", column.name},
                       {"missing", column.missing},
                       {"first", column.first},
                       {"last", column.last},
                       {"min", column.min},
                       {"max", column.max}});
  }
  Json groups = Json::array();
  for (const auto& [name, rows] : inspection.groups)
    groups.push_back({{"name", name}, {"rows", rows}});
  const bool dated = !inspection.first_time.empty();
  const Json time{{"columns", inspection.time_columns},
                  {"first", OrNull(dated, inspection.first_time)},
                  {"last", OrNull(dated, inspection.last_time)}};
  Write({{"rows", inspection.rows},
         {"target", inspection.has_target ? columns[0] : Json()},
         {"columns", columns},
         {"time", OrNull(!inspection.time_columns.empty(), time)},
         {"groups", groups},
         {"header", inspection.header},
         {"notes", inspection.notes}},
        out);
}

void WriteJson(const CorpusInspection& inspection, std::ostream& out) {
  const auto parts = [](const Split& split) {
    return Json{{"train", split.train}, {"validation", split.validation}, {"test", split.test}};
  };
  const DatasetShape& shape = inspection.shape;
  Json classes = Json::array();
  for (const auto& [name, counts] : inspection.classes)
    classes.push_back({{"name", name}, {"counts", parts(counts)}});
  Write({{"task", Name(shape.task)},
         {"rows", shape.split.total()},
         {"split", parts(shape.split)},
         {"sequences", parts(shape.sequences)},
         {"steps", OrNull(shape.task != Task::kImage,
                          {{"min", inspection.shortest}, {"max", shape.longest}})},
         {"size", OrNull(shape.task == Task::kImage, shape.longest)},
         {"features", inspection.columns},
         {"classes", classes},
         {"baseline", inspection.baseline},
         {"notes", inspection.notes}},
        out);
}

void WriteJson(const Importance& importance, std::ostream& out) {
  Write(ImportanceJson(importance), out);
}

void WriteJson(const v1::Sweep& sweep, std::ostream& out) {
  Json json = LiveSweepJson(sweep);
  json["waiting"] = OrNull(!sweep.waiting().empty(), sweep.waiting());
  json["active_runs"] = ActiveRunsJson(sweep);
  Write({{"sweep", json}}, out);
}

void WriteJson(const v1::ListSweepsResponse& list, std::ostream& out) {
  Json sweeps = Json::array();
  for (const v1::Sweep& sweep : list.sweeps()) sweeps.push_back(LiveSweepJson(sweep));
  Write({{"sweeps", sweeps}}, out);
}

void WriteJson(const v1::ListWorkersResponse& list, std::ostream& out) {
  Json workers = Json::array();
  for (const auto& worker : list.workers()) {
    const v1::WorkerProfile& profile = worker.profile();
    Json cards = Json::array();
    for (const v1::Card& card : profile.cards())
      cards.push_back({{"uuid", card.uuid()}, {"name", card.name()}});
    workers.push_back(
        {{"id", profile.id()},
         {"name", profile.name()},
         {"version", profile.version()},
         {"slots", profile.slots()},
         {"busy_slots", worker.busy_slots()},
         {"memory_bytes", profile.memory_bytes()},
         {"simd", profile.simd()},
         {"allows_commands", profile.allows_commands()},
         {"labels", std::vector<std::string>(profile.labels().begin(), profile.labels().end())},
         {"standby", profile.standby_for_gpu_bytes() > 0},
         {"cpu_utilization", worker.figures().cpu_utilization()},
         {"gpu", OrNull(!profile.gpu().empty(), GpuJson(profile.gpu(), worker.figures().gpu()))},
         {"cards", cards},
         {"samples_per_second", worker.samples_per_second()},
         {"seconds_since_heartbeat", worker.seconds_since_heartbeat()}});
  }
  Write({{"workers", workers}}, out);
}

void WriteJson(const SweepPlan& sweep_plan, std::ostream& out) {
  const auto& [plan, project] = sweep_plan;
  Write({{"trials", plan.trials()},
         {"runs", plan.runs()},
         {"epochs", plan.epochs()},
         {"epochs_unshared", plan.epochs_unshared()},
         {"engine", Name(plan.engine())},
         {"engine_reason", plan.engine_reason()},
         {"memory_bytes", plan.memory_bytes()},
         {"workers", plan.workers()},
         {"slots", plan.slots()},
         {"gpus", plan.gpus()},
         {"placements", PlacementsJson(plan.placements())},
         {"seconds", OrNull(plan.has_seconds(), plan.seconds())},
         {"project", project ? ProjectJson(*project) : Json()},
         {"warnings", std::vector<std::string>(plan.warnings().begin(), plan.warnings().end())}},
        out);
}

}  // namespace trawl::client
