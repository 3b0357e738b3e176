#include "coordinator/store/trial_reader.h"

#include <limits>
#include <string_view>
#include <utility>

#include "common/base/error.h"
#include "common/spec/values.h"
#include "coordinator/store/json_columns.h"

namespace trawl::coordinator {
namespace {

// The holder is whichever of an open trial's runs is leased and has yet to pass it.
std::string Trials(std::string_view which) {
  return Concat(R"(
    SELECT trials.*, runs.point, holder.worker_id, holder.worker_name AS holder_name,
           holder.engine AS holder_engine
    FROM trials JOIN runs ON runs.id = trials.run
      LEFT JOIN runs AS holder ON trials.outcome IS NULL AND holder.id = coalesce((
        SELECT run FROM repeats JOIN runs ON id = run
        WHERE repeats.sweep = trials.sweep AND repeats.number = trials.number AND outcome IS NULL
        ORDER BY worker_id = '' LIMIT 1), trials.run)
    WHERE trials.sweep = ? AND )",
                which);
}

constexpr std::string_view kRanked = "score IS NOT NULL ORDER BY score, number";
constexpr std::string_view kUnranked = "score IS NULL ORDER BY number";

// Both ranges follow an index, so that asking for one run's newest epochs reads no other row.
constexpr std::string_view kSelectEpochs = R"(
    SELECT * FROM epochs
    WHERE run IN (SELECT id FROM runs WHERE sweep = ? AND id BETWEEN ? AND ?) AND epoch > ?
    ORDER BY run, epoch)";

google::protobuf::Map<std::string, double> MetricsIn(const Rows& row, const char* column) {
  const Metrics metrics = row.IsNull(column) ? Metrics() : DecodeMetrics(row.Text(column));
  return {metrics.begin(), metrics.end()};
}

v1::Trial ToTrial(const Rows& row) {
  v1::Trial trial;
  trial.set_id(row.Text("sweep") + "-" + std::to_string(row.Integer("number")));
  trial.set_run(row.Integer("run"));
  trial.mutable_parameters()->swap(*DecodePoint(row.Text("point")).mutable_values());
  if (!row.IsNull("epochs"))
    (*trial.mutable_parameters())["epochs"] = IntegerValue(row.Integer("epochs"));

  if (row.IsNull("outcome")) {
    const bool leased = !row.Text("worker_id").empty();
    trial.set_state(leased ? v1::TRIAL_STATE_RUNNING : v1::TRIAL_STATE_QUEUED);
    trial.set_worker(row.Text("holder_name"));
    if (leased) trial.set_engine(static_cast<v1::Engine>(row.Integer("holder_engine")));
    return trial;
  }
  trial.set_state(static_cast<v1::TrialState>(row.Integer("outcome")));
  *trial.mutable_metrics() = MetricsIn(row, "metrics");
  *trial.mutable_spread() = MetricsIn(row, "spread");
  trial.set_worker(row.Text("worker_name"));
  trial.set_engine(static_cast<v1::Engine>(row.Integer("engine")));
  trial.set_seconds(row.Real("seconds"));
  trial.set_weights_kept(!row.IsNull("weights"));
  trial.set_weights_hash(row.Text("weights"));
  trial.set_error(row.Text("error"));
  trial.set_note(row.Text("note"));
  return trial;
}

}  // namespace

TrialReader::TrialReader(const std::filesystem::path& database, const std::string& sweep,
                         v1::Engine engine)
    : engine_(engine),
      database_(database, Database::Access::kRead),
      ranked_(database_.Query(Trials(kRanked), sweep)),
      unranked_(database_.Query(Trials(kUnranked), sweep)) {
  // Outside a transaction, a trial that completed between the two queries would be in neither.
  database_.Execute("BEGIN");
}

std::optional<v1::Trial> TrialReader::Next() {
  while (current_ != nullptr && !current_->Next()) {
    current_ = current_ == &ranked_ ? &unranked_ : nullptr;
  }
  if (current_ == nullptr) return std::nullopt;
  v1::Trial trial = ToTrial(*current_);
  if (trial.engine() == v1::ENGINE_UNSPECIFIED) trial.set_engine(engine_);
  return trial;
}

std::optional<v1::Trial> ReadFirstRankedTrial(Database& database, const std::string& sweep) {
  return database.Query(Trials(kRanked), sweep).First(ToTrial);
}

std::optional<v1::Trial> ReadTrial(const std::filesystem::path& database, const std::string& sweep,
                                   Index number) {
  Database connection(database, Database::Access::kRead);
  return connection.Query(Trials("number = ?"), sweep, number).First(ToTrial);
}

void ReadEpochs(const std::filesystem::path& database, const std::string& sweep, Index run,
                Index after_epoch, const std::function<bool(v1::Epoch)>& visit) {
  Database connection(database, Database::Access::kRead);
  const Index last_run = run == 0 ? std::numeric_limits<Index>::max() : run;
  for (Rows rows = connection.Query(kSelectEpochs, sweep, run, last_run, after_epoch);
       rows.Next();) {
    v1::Epoch epoch;
    epoch.set_run(rows.Integer("run"));
    epoch.set_epoch(rows.Integer("epoch"));
    epoch.set_seconds(rows.Real("seconds"));
    *epoch.mutable_metrics() = MetricsIn(rows, "metrics");
    if (!visit(std::move(epoch))) return;
  }
}

}  // namespace trawl::coordinator
