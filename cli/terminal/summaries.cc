#include "cli/terminal/summaries.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <ctime>
#include <iomanip>
#include <map>
#include <ranges>
#include <span>
#include <string>
#include <utility>

#include "cli/terminal/text_table.h"
#include "client/view/activity.h"
#include "client/view/verdict.h"
#include "client/view/words.h"
#include "common/base/error.h"
#include "common/base/text.h"

namespace trawl::cli {
namespace {

constexpr auto kRight = TextTable::Align::kRight;

// A label and a value on each line.
TextTable Facts() { return TextTable(std::vector<TextTable::Column>(2)); }

std::string LocalTime(std::time_t unix_seconds) {
  std::tm time{};
  localtime_r(&unix_seconds, &time);
  return Concat(std::put_time(&time, "%Y-%m-%d %H:%M"));
}

// The subject is a sweep or a plan.
void AddEngines(TextTable& facts, const auto& subject) {
  if (subject.placements().empty()) {
    facts.Add(
        {"engine", Concat(client::Name(subject.engine()), " (", subject.engine_reason(), ")")});
  }
  std::string label = "engine";
  for (const v1::Placement& placement : subject.placements()) {
    facts.Add({std::exchange(label, ""), client::DescribePlacement(placement)});
  }
}

void PrintSeries(std::span<const client::TableInspection::Series> series, std::ostream& out) {
  constexpr std::size_t kMostListed = 20;
  const auto listed = series.first(std::min(series.size(), kMostListed));
  TextTable table({{.title = "series"}, {.title = "rows", .align = kRight}});
  for (const auto& [name, rows] : listed) table.Add({name, FormatCount(rows)});
  out << '\n';
  table.Print(out);
  if (series.size() > listed.size())
    out << "and " << FormatCount(std::ssize(series) - std::ssize(listed))
        << " more, which --format json lists\n";
}

std::string Percent(double share) { return Concat(std::round(share * 100), "%"); }

// "97% CPU", or "88% GPU, 1.2 GB of 80 GB, 310 W".
std::string DescribeLoad(const v1::WorkerFigures& figures) {
  const v1::GpuFigures& gpu = figures.gpu();
  std::string text = gpu.has_utilization() ? Percent(gpu.utilization()) + " GPU"
                                           : Percent(figures.cpu_utilization()) + " CPU";
  if (gpu.has_memory_size_bytes()) {
    text += Concat(", ", FormatBytes(static_cast<double>(gpu.memory_used_bytes())), " of ",
                   FormatBytes(static_cast<double>(gpu.memory_size_bytes())));
  }
  if (gpu.has_power_watts()) text += Concat(", ", std::round(gpu.power_watts()), " W");
  return text;
}

std::string DescribeDevice(const v1::WorkerProfile& profile) {
  if (!profile.gpu().empty()) return profile.gpu();
  return profile.simd() + (profile.allows_commands() ? ", commands" : "") +
         (profile.cards().empty() ? "" : " with " + FormatCount(profile.cards_size(), "GPU")) +
         (profile.standby_for_gpu_bytes() > 0 ? ", on standby" : "");
}

std::string DescribeFleet(const v1::PlanSweepResponse& plan) {
  const std::string cores = FormatCount(plan.slots(), "core");
  if (plan.gpus() == 0) return Concat(cores, " of ", FormatCount(plan.workers(), "worker"));
  return FormatCount(plan.gpus(), "GPU") + (plan.slots() > 0 ? " and " + cores : "");
}

std::string DescribePace(const v1::Sweep& sweep) {
  std::string text = Concat(std::floor(sweep.progress() * 100), "%");
  if (sweep.state() == v1::SWEEP_STATE_PAUSED)
    return text + "; 'trawl resume' or 'trawl run' continues it";
  if (sweep.has_seconds_left()) {
    text += Concat(", ", FormatDuration(Seconds(sweep.seconds_left())), " left");
  }
  if (sweep.samples_per_second() == 0) return text;
  return Concat(text, ", ", client::FormatThroughput(sweep.samples_per_second()), " on ",
                FormatCount(sweep.workers(), "worker"));
}

// Fills at most `most_lines` with paths, and counts those that do not fit.
void AddPaths(TextTable& facts, std::string label, std::span<const std::string> paths,
              std::string line, Index most_lines) {
  constexpr Index kWidth = 88;
  for (bool has_path = false; !paths.empty(); paths = paths.subspan(1), has_path = true) {
    if (has_path && TextWidth(line) + TextWidth(paths[0]) + 2 > kWidth) {
      if (--most_lines == 0) break;
      facts.Add({std::exchange(label, ""), std::exchange(line, "") + ","});
    } else if (has_path) {
      line += ", ";
    }
    line += paths[0];
  }
  if (!paths.empty()) line += Concat(" and ", FormatCount(std::ssize(paths)), " more");
  facts.Add({label, line});
}

void AddProject(TextTable& facts, const ingest::Project& project) {
  constexpr Index kMostSentLines = 12;
  constexpr Index kMostLeftLines = 2;
  facts.Add({"project", project.folder.native()});
  // The files nearest the top come first, since they say most about the project.
  std::vector<std::string> sent;
  sent.reserve(project.sent.size());
  for (const auto& [path, bytes] : project.sent) sent.push_back(path);
  std::ranges::stable_sort(sent, {},
                           [](const std::string& path) { return std::ranges::count(path, '/'); });
  AddPaths(facts, "sent", sent, sent.empty() ? "nothing" : "", kMostSentLines);
  std::map<ingest::Reason, std::vector<std::string>> left;
  for (const auto& [path, reason] : project.left) left[reason].push_back(path);
  std::string label = "stays";
  for (const auto& [reason, paths] : left)
    AddPaths(facts, std::exchange(label, ""), paths, Concat(Describe(reason), ": "),
             kMostLeftLines);
}

void AddRuns(TextTable& facts, const v1::Sweep& sweep) {
  constexpr int kMostShown = 10;
  std::string label = "runs";
  for (const v1::ActiveRun& run : sweep.active_runs() | std::views::take(kMostShown))
    facts.Add({std::exchange(label, ""), client::DescribeRun(sweep, run)});
  if (sweep.active_runs_size() > kMostShown)
    facts.Add({"", "and others, which made progress more recently"});
}

}  // namespace

void PrintText(const client::TableInspection& inspection, std::ostream& out) {
  TextTable facts = Facts();
  facts.Add({"rows", FormatCount(inspection.rows)});
  std::string order = fmt::format("by {}", fmt::join(inspection.time_columns, ", "));
  if (!inspection.first_time.empty())
    order += Concat(", from ", inspection.first_time, " to ", inspection.last_time);
  facts.Add({"order", inspection.time_columns.empty() ? "as in the file, oldest first" : order});
  facts.Print(out);
  out << '\n';

  std::vector<TextTable::Column> titles{{.title = inspection.has_target ? "in use" : "numbers in"}};
  for (const char* title : {"missing", "first", "last", "min", "max"})
    titles.push_back({.title = title, .align = kRight});
  TextTable table(std::move(titles));
  const auto number = [](double value) { return fmt::format("{:.10g}", value); };
  for (const client::TableInspection::Column& column : inspection.columns) {
    table.Add({column.name, FormatCount(column.missing), number(column.first), number(column.last),
               number(column.min), number(column.max)});
  }
  table.Print(out);
  if (!inspection.groups.empty()) PrintSeries(inspection.groups, out);
}

void PrintText(const client::CorpusInspection& inspection, std::ostream& out) {
  constexpr std::size_t kMostListed = 20;
  const DatasetShape& shape = inspection.shape;
  TextTable facts = Facts();
  facts.Add({"task", std::string(Name(shape.task))});
  facts.Add({"data", client::DescribeData(shape)});
  if (shape.task == Task::kImage) {
    facts.Add({"size", Concat(shape.longest, " × ", shape.longest, " pixels")});
  } else if (shape.task != Task::kLanguage) {
    facts.Add({"steps", Concat(FormatCount(inspection.shortest), " to ", FormatCount(shape.longest),
                               " in a sequence")});
    const bool listed = inspection.columns.size() <= kMostListed && inspection.columns[0] != "1";
    facts.Add({"columns", listed ? fmt::format("{}", fmt::join(inspection.columns, ", "))
                                 : FormatCount(shape.columns)});
  }
  std::string label = "baseline";
  for (const auto& [metric, value] : inspection.baseline)
    facts.Add({std::exchange(label, ""), Concat(metric, " ", client::FormatMetric(value))});
  facts.Print(out);
  out << '\n';

  std::vector<TextTable::Column> titles{
      {.title = shape.task == Task::kLanguage ? "token" : "class"}};
  for (const Part part : kParts)
    titles.push_back({.title = std::string(Name(part)), .align = kRight});
  TextTable table(std::move(titles));
  for (const auto& [name, counts] :
       std::span(inspection.classes).first(std::min(inspection.classes.size(), kMostListed))) {
    table.Add({shape.task == Task::kLanguage ? Quoted(name) : name, FormatCount(counts.train),
               FormatCount(counts.validation), FormatCount(counts.test)});
  }
  table.Print(out);
  if (inspection.classes.size() > kMostListed)
    out << "These are the first " << kMostListed << "; --format json has them all.\n";
}

void PrintText(const v1::Sweep& sweep, std::ostream& out) {
  TextTable facts = Facts();
  facts.Add({"sweep", client::DescribeSweep(sweep)});
  if (!sweep.owner().empty()) facts.Add({"owner", sweep.owner()});
  facts.Add({"state", client::Name(sweep.state())});
  if (const std::string& reason = sweep.stop_reason(); !reason.empty())
    facts.Add({"stopped", reason.substr(0, reason.find("; its log ends"))});
  facts.Add({"created", LocalTime(sweep.created_unix_seconds())});
  if (!client::HasEnded(sweep)) facts.Add({"progress", DescribePace(sweep)});
  if (!sweep.waiting().empty()) facts.Add({"waiting", sweep.waiting()});
  AddRuns(facts, sweep);
  facts.Add({"trials", Concat(FormatCount(client::AllTrials(sweep.trials())), " in ",
                              FormatCount(sweep.runs(), "run"), ": ",
                              client::DescribeCounts(sweep.trials()))});
  const bool program = client::IsProgram(sweep);
  facts.Add({"epochs", FormatCount(sweep.epochs_trained()) +
                           (program ? "" : " of " + FormatCount(sweep.epochs_planned()))});
  AddEngines(facts, sweep);
  if (!sweep.metric().name().empty()) facts.Add({"goal", client::DescribeGoal(sweep)});
  if (sweep.has_best())
    facts.Add({"best", client::IsTied(sweep) ? "none: " + client::DescribeTie(sweep)
                                             : client::DescribeBest(sweep)});
  const std::string& ranked = sweep.metric().name();
  const std::string metric = sweep.baseline().contains(ranked) ? ranked : "val_loss";
  if (!sweep.baseline().empty())
    facts.Add(
        {"baseline",
         Concat(metric, " ", client::FormatMetric(client::FindMetric(sweep.baseline(), metric)),
                " by ", client::DescribeBaseline(sweep))});
  facts.Print(out);
  out << client::DescribeExclusions(sweep);
}

void PrintText(const v1::ListSweepsResponse& list, std::ostream& out) {
  if (list.sweeps().empty()) {
    out << "No sweeps yet; start one with 'trawl run SPEC'.\n";
    return;
  }
  TextTable table({{.title = "id"},
                   {.title = "name"},
                   {.title = "owner"},
                   {.title = "state"},
                   {.title = "trials", .align = kRight},
                   {.title = "created"},
                   {.title = "best"}});
  for (const v1::Sweep& sweep : list.sweeps()) {
    const std::string& metric = sweep.metric().name();
    const std::optional<double> best = client::FindMetric(sweep.best().metrics(), metric);
    table.Add({sweep.id(), sweep.name(), sweep.owner().empty() ? "-" : sweep.owner(),
               client::Name(sweep.state()),
               Concat(FormatCount(sweep.trials().completed()), "/",
                      FormatCount(client::AllTrials(sweep.trials()))),
               LocalTime(sweep.created_unix_seconds()),
               best ? Concat(metric, " ", client::FormatMetric(best),
                             client::IsTied(sweep) ? ", all tied" : "")
                    : "-"});
  }
  table.Print(out);
}

void PrintText(const v1::ListWorkersResponse& list, std::ostream& out) {
  if (list.workers().empty()) {
    out << "No workers are connected.\n";
    return;
  }
  TextTable table({{.title = "name"},
                   {.title = "busy", .align = kRight},
                   {.title = "throughput", .align = kRight},
                   {.title = "memory", .align = kRight},
                   {.title = "device"},
                   {.title = "load"},
                   {.title = "version"},
                   {.title = "heard"}});
  for (const auto& worker : list.workers()) {
    const v1::WorkerProfile& profile = worker.profile();
    table.Add({profile.name(), Concat(worker.busy_slots(), "/", profile.slots()),
               worker.samples_per_second() > 0
                   ? client::FormatThroughput(worker.samples_per_second())
                   : "-",
               FormatBytes(static_cast<double>(profile.memory_bytes())), DescribeDevice(profile),
               DescribeLoad(worker.figures()), profile.version(),
               FormatDuration(Seconds(worker.seconds_since_heartbeat())) + " ago"});
  }
  table.Print(out);
}

void PrintText(const client::SweepPlan& sweep_plan, std::ostream& out) {
  const auto& [plan, project] = sweep_plan;
  std::string epochs = FormatCount(plan.epochs());
  if (plan.epochs_unshared() > plan.epochs()) {
    epochs += Concat(", in place of ", FormatCount(plan.epochs_unshared()),
                     " if each trial started afresh");
  }
  const std::string time =
      plan.has_seconds()
          ? Concat("about ", FormatDuration(Seconds(plan.seconds())), " on ", DescribeFleet(plan))
          : "unknown, since no worker timed it";
  TextTable facts = Facts();
  facts.Add({"trials", FormatCount(plan.trials())});
  facts.Add({"runs", FormatCount(plan.runs())});
  const bool program = client::IsProgram(plan);
  if (!program) facts.Add({"epochs", epochs});
  AddEngines(facts, plan);
  if (!program) {
    facts.Add(
        {"memory", FormatBytes(static_cast<double>(plan.memory_bytes())) + " for the largest run"});
    facts.Add({"time", time});
  }
  if (project) AddProject(facts, *project);
  for (const std::string& warning : plan.warnings()) facts.Add({"warning", warning});
  facts.Print(out);
}

}  // namespace trawl::cli
