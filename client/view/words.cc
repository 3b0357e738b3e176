#include "client/view/words.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/scoring/metrics.h"
#include "common/spec/recipes.h"
#include "common/spec/values.h"

namespace trawl::client {
namespace {

// A newer coordinator may send a value that has no name here.
std::string EnumName(std::string_view name, std::string_view prefix) {
  return name.empty() ? "unknown" : Lowercase(name.substr(prefix.size()));
}

const Split& CountedParts(const DatasetShape& shape) {
  return shape.task == Task::kClassify ? shape.sequences : shape.split;
}

}  // namespace

std::string Name(v1::SweepState state) { return EnumName(SweepState_Name(state), "SWEEP_STATE_"); }

std::string Name(v1::TrialState state) { return EnumName(TrialState_Name(state), "TRIAL_STATE_"); }

std::string Name(v1::Engine engine) {
  return engine == v1::ENGINE_UNSPECIFIED ? "auto" : EnumName(Engine_Name(engine), "ENGINE_");
}

std::string Name(v1::Task task) { return EnumName(Task_Name(task), "TASK_"); }

Task TaskOf(const v1::Sweep& sweep) { return FromProto(sweep.task()); }

bool HasEnded(const v1::Sweep& sweep) {
  return sweep.state() != v1::SWEEP_STATE_RUNNING && sweep.state() != v1::SWEEP_STATE_PAUSED;
}

Index EndedTrials(const v1::TrialCounts& counts) {
  return counts.completed() + counts.diverged() + counts.failed() + counts.cancelled() +
         counts.pruned();
}

Index AllTrials(const v1::TrialCounts& counts) {
  return EndedTrials(counts) + counts.running() + counts.queued();
}

std::optional<double> FindMetric(const MetricMap& metrics, std::string_view name) {
  const auto found = metrics.find(name);
  return found == metrics.end() ? std::nullopt : std::optional(found->second);
}

std::string FormatMetric(std::optional<double> value) {
  if (!value) return "-";
  const double size = std::abs(*value);
  if ((size >= 999.95 || (size >= 1 && size == std::floor(size))) && size < 1e9)
    return FormatCount(std::llround(*value));
  return fmt::format("{:#.4g}", *value);
}

std::string FormatScore(const v1::Trial& trial, const std::string& metric) {
  const std::optional<double> spread = FindMetric(trial.spread(), metric);
  return FormatMetric(FindMetric(trial.metrics(), metric)) +
         (spread ? fmt::format(" ± {:#.2g}", *spread) : "");
}

std::string FormatParameter(const v1::Trial& trial, const std::string& name) {
  const auto found = trial.parameters().find(name);
  if (found == trial.parameters().end()) return "-";
  const v1::Value& value = found->second;
  // What a user typed is short, and stays as it is.
  constexpr std::size_t kLongestTyped = 12;
  const std::string text = Printable(FormatValue(value));
  return value.has_real() && text.size() > kLongestTyped ? FormatMetric(value.real()) : text;
}

std::string FormatThroughput(double rate) {
  if (rate >= 1e6) return fmt::format("{:.1f}M windows/s", rate / 1e6);
  if (rate >= 1e4) return fmt::format("{:.0f}k windows/s", rate / 1e3);
  return fmt::format("{:.{}f} windows/s", rate, rate > 0 && rate < 10 ? 1 : 0);
}

std::string PrintableLines(std::string_view text, std::string_view indent) {
  std::string lines;
  while (!text.empty()) {
    std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    // Only the last state of a progress bar is kept, as on a terminal.
    if (line.ends_with('\r')) line.remove_suffix(1);
    std::string shown(line.substr(line.rfind('\r') + 1));
    std::ranges::replace(shown, '\t', ' ');
    lines += Concat(lines.empty() ? "" : indent, Printable(shown), "\n");
  }
  return lines;
}

std::string DescribeStop(const v1::Sweep& sweep) {
  return std::string(Trimmed(PrintableLines("The sweep stopped: " + sweep.stop_reason(), "    ")));
}

std::string DescribeSweep(const v1::Sweep& sweep) {
  return Printable(Concat(sweep.name(), " (", sweep.id(), ")"));
}

std::string DescribePlacement(const v1::Placement& placement) {
  return Concat(FormatCount(placement.runs(), "run"), ": ", Name(placement.engine()), " on ",
                placement.gpu() ? "GPUs" : "CPUs", " (", Printable(placement.reason()), ")");
}

std::string DescribeCounts(const v1::TrialCounts& counts) {
  std::string text = FormatCount(counts.completed()) + " completed";
  const auto add = [&](Index count, v1::TrialState state) {
    if (count > 0) text += Concat(", ", FormatCount(count), " ", Name(state));
  };
  add(counts.pruned(), v1::TRIAL_STATE_PRUNED);
  add(counts.diverged(), v1::TRIAL_STATE_DIVERGED);
  add(counts.failed(), v1::TRIAL_STATE_FAILED);
  add(counts.cancelled(), v1::TRIAL_STATE_CANCELLED);
  add(counts.running(), v1::TRIAL_STATE_RUNNING);
  add(counts.queued(), v1::TRIAL_STATE_QUEUED);
  return text;
}

std::string DescribeState(const v1::Sweep& sweep) {
  return Concat(Name(sweep.state()), ": ", FormatCount(AllTrials(sweep.trials()), "trial"), " in ",
                FormatCount(sweep.runs(), "run"), "; ", DescribeCounts(sweep.trials()));
}

std::string DescribePoint(const v1::Sweep& sweep, const v1::Trial& trial) {
  std::string text;
  for (const std::string& name : sweep.varying_parameters()) {
    if (!trial.parameters().contains(name)) continue;
    text += Concat(text.empty() ? "" : ", ", name, " ", FormatParameter(trial, name));
  }
  return Printable(text);
}

std::string DescribeBest(const v1::Sweep& sweep) {
  const std::string& metric = sweep.metric().name();
  const std::string point = DescribePoint(sweep, sweep.best());
  return Concat(metric.empty() ? "no metric"
                               : Concat(Printable(metric), " ", FormatScore(sweep.best(), metric)),
                point.empty() ? "" : " with ", point);
}

bool IsTied(const v1::Sweep& sweep) { return sweep.tied() && !sweep.metric().name().empty(); }

std::string DescribeTie(const v1::Sweep& sweep) {
  const std::string& metric = sweep.metric().name();
  return Concat("all ", FormatCount(sweep.trials().completed(), "trial"), " that completed have ",
                Printable(metric), " ", FormatMetric(FindMetric(sweep.best().metrics(), metric)),
                ", so the parameters changed nothing", HasEnded(sweep) ? "" : " so far");
}

std::vector<std::string> AllMetrics(const v1::Sweep& sweep) {
  const std::string& ranked = sweep.metric().name();
  std::vector<std::string> names;
  if (!IsProgram(sweep)) {
    names = {"train_loss"};
    for (const Part part : {Part::kValidation, Part::kTest}) {
      for (const Measure& measure : MeasuresOf(TaskOf(sweep))) names.push_back(measure.On(part));
    }
  } else if (!ranked.empty()) {
    names = {ranked};
  }
  const Index fixed = std::ssize(names);
  for (const auto& [name, value] : sweep.best().metrics()) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  // Only the trials that have patience have a best epoch, and the best trial may not be one.
  if (!IsProgram(sweep) && std::ranges::count(sweep.varying_parameters(), "patience") > 0 &&
      std::ranges::count(names, "best_epoch") == 0) {
    names.emplace_back("best_epoch");
  }
  std::sort(names.begin() + fixed, names.end());
  return names;
}

std::vector<std::string> ShownMetrics(const v1::Sweep& sweep) {
  if (IsProgram(sweep)) {
    constexpr std::size_t kMostShown = 5;
    std::vector<std::string> names = AllMetrics(sweep);
    names.resize(std::clamp<std::size_t>(names.size(), 1, kMostShown));
    return names;
  }
  std::vector<std::string> names{sweep.metric().name()};
  const bool tested = sweep.best().metrics().contains("test_loss");
  const Measure judge = JudgeOf(TaskOf(sweep));
  std::vector<std::string> wanted{"val_loss", "train_loss"};
  if (TaskOf(sweep) == Task::kForecast) {
    const Part part = tested ? Part::kTest : Part::kValidation;
    wanted.insert(wanted.end(), {"test_loss", MetricName(part, "rmse"), judge.On(part)});
  } else {
    wanted.insert(wanted.end(), {judge.On(Part::kValidation), judge.On(Part::kTest)});
  }
  wanted.emplace_back("best_epoch");
  for (const std::string& name : wanted) {
    if (std::ranges::count(names, name) == 0 && sweep.best().metrics().contains(name)) {
      names.emplace_back(name);
    }
  }
  return names;
}

std::string CountData(const DatasetShape& shape) {
  constexpr auto kNouns =
      std::to_array<std::string_view>({"row", "sequence", "step", "token", "image"});
  return FormatCount(CountedParts(shape).total(), kNouns[static_cast<std::size_t>(shape.task)]);
}

std::string DescribeData(const DatasetShape& shape) {
  const Split& split = CountedParts(shape);
  std::string text = CountData(shape);
  if (shape.classes > 0)
    text += Concat(" of ", FormatCount(shape.classes),
                   shape.task == Task::kLanguage ? " kinds" : " classes");
  return Concat(text, ": ", FormatCount(split.train), " to train on, ",
                FormatCount(split.validation), " to validate and ", FormatCount(split.test),
                " to test");
}

std::string DescribeGoal(const v1::Sweep& sweep) {
  return Concat(sweep.metric().maximize() ? "maximize " : "minimize ", sweep.metric().name(),
                sweep.metric().ranks_best_epoch() ? " at each trial's best epoch" : "");
}

}  // namespace trawl::client
