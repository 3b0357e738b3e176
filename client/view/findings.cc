#include "client/view/findings.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <string_view>

#include "client/view/verdict.h"
#include "client/view/words.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/scoring/metrics.h"
#include "common/spec/conditions.h"
#include "common/spec/parameters.h"
#include "common/spec/values.h"

namespace trawl::client {
namespace {

std::optional<double> NumberOf(const v1::Trial& trial, const std::string& name) {
  const auto found = trial.parameters().find(name);
  return found == trial.parameters().end() ? std::nullopt : NumberIn(found->second);
}

// Whether a program's parameter only tells runs apart, so that its order means nothing.
bool IsLabel(const std::string& name) {
  constexpr auto kLabels = std::to_array<std::string_view>(
      {"fold", "id", "idx", "index", "rep", "repeat", "replicate", "rng", "run", "state", "trial"});
  const std::string lower = Lowercase(name);
  const std::string last_word = lower.substr(lower.find_last_of("_-./ ") + 1);
  return lower.find("seed") != std::string::npos || std::ranges::count(kLabels, last_word) > 0;
}

bool IsDrawn(const v1::Spec& spec, const std::string& name) {
  const v1::Parameter* parameter = FindParameter(spec, name);
  return spec.method() != v1::METHOD_GRID && parameter != nullptr && parameter->has_range();
}

}  // namespace

std::string Headline(const v1::Sweep& sweep, const v1::Trial& trial) {
  if (trial.id().empty())
    return HasEnded(sweep) ? "No trial completed." : "No trial has completed yet.";
  std::string subject = Concat("Trial ", trial.id());
  if (trial.id() == sweep.best().id() && IsTied(sweep)) {
    return Concat("There is no winner: ", DescribeTie(sweep), ".",
                  IsProgram(sweep) ? "" : " The first " + DescribeVerdict(sweep, trial));
  }
  if (trial.id() == sweep.best().id())
    subject = HasEnded(sweep) ? "The winner" : "The best trial so far";
  if (const std::string point = DescribePoint(sweep, trial); !point.empty())
    subject += Concat(", with ", point, ",");
  if (trial.state() != v1::TRIAL_STATE_COMPLETED) {
    return Concat(subject, " is ", Name(trial.state()), trial.error().empty() ? "" : ": ",
                  trial.error(), ".");
  }
  if (const std::string& metric = sweep.metric().name(); IsProgram(sweep)) {
    return metric.empty() ? "The spec names no metric, so no trial ranks above another."
                          : Concat(subject, " has ", metric, " ", FormatScore(trial, metric), ".");
  }
  return Concat(subject, " ", DescribeVerdict(sweep, trial));
}

std::vector<std::string> DescribeScope(const v1::Sweep& sweep, const v1::Trial& trial) {
  std::vector<std::string> sentences;
  if (trial.state() != v1::TRIAL_STATE_COMPLETED) return sentences;
  if (sweep.repeats() > 1)
    sentences.push_back(Concat("Every score is the mean of ", sweep.repeats(), " repeats."));
  std::optional<double> series;
  for (const Part part : {Part::kTest, Part::kValidation}) {
    if (!series) series = FindMetric(trial.metrics(), MetricName(part, kSeriesScored));
  }
  if (series && *series > 1 && !IsProgram(sweep)) {
    sentences.push_back(Concat("The verdict and the scores pool the errors of ",
                               FormatCount(std::llround(*series)), " series."));
  }
  return sentences;
}

void SharedLead::Add(const v1::Trial& trial) {
  const std::string& metric = sweep_.metric().name();
  const std::optional<double> score = FindMetric(trial.metrics(), metric);
  if (score && trial.run() != sweep_.best().run() &&
      score == FindMetric(sweep_.best().metrics(), metric))
    runs_.insert(trial.run());
}

std::string SharedLead::Describe() const {
  if (runs_.empty() || sweep_.tied()) return "";
  return Concat("It ties with ", FormatCount(std::ssize(runs_), "other trial"), " on ",
                Printable(sweep_.metric().name()), ".");
}

void EdgeHints::Add(const v1::Trial& trial) {
  for (const std::string& name : sweep_.varying_parameters()) {
    const std::optional<double> value = NumberOf(trial, name);
    if (!value) continue;
    Tried& tried = values_[name][*value];
    tried.judged = tried.judged || trial.state() == v1::TRIAL_STATE_COMPLETED ||
                   trial.state() == v1::TRIAL_STATE_DIVERGED ||
                   trial.state() == v1::TRIAL_STATE_PRUNED;
    if (!tried.best_score) tried.best_score = FindMetric(trial.metrics(), sweep_.metric().name());
  }
}

// A sweep that draws points without end never has all its results, and is judged as it stands.
bool EdgeHints::HasEvidence() const {
  const v1::TrialCounts& counts = sweep_.trials();
  const Index judged = counts.completed() + counts.diverged() + counts.pruned();
  const std::optional<Verdict> verdict = Judge(sweep_, sweep_.best());
  return sweep_.best().metrics().contains(sweep_.metric().name()) && !sweep_.tied() &&
         (HasEnded(sweep_) || sweep_.open_ended()) && 2 * judged > AllTrials(counts) &&
         (!verdict || verdict->outcome == Verdict::Outcome::kBetter);
}

// Whether the winner's own training says that going further would gain nothing.
bool EdgeHints::IsSpent(const std::string& name, bool downwards) const {
  const v1::Trial& best = sweep_.best();
  const std::optional<double> best_epoch = FindMetric(best.metrics(), "best_epoch");
  if (IsProgram(sweep_) || !best_epoch) return false;
  // The counts past the best epoch all tie, so only a run that was still improving wants more.
  if (name == "epochs") return downwards || best_epoch < NumberOf(best, name);
  // A linear map starts out fitted. If training only harms it, a lower rate just trains it less.
  const auto linear = best.parameters().find("linear");
  return name == "learning_rate" && downwards && *best_epoch == 1 &&
         linear != best.parameters().end() && linear->second.flag();
}

bool EdgeHints::CanGrow(const std::string& name, const Values& values, bool downwards) const {
  const double lowest = values.begin()->first;
  const double highest = values.rbegin()->first;
  // A program's parameter has no known range. It is guessed to stop at 0, a count to start at 1,
  // and a fraction to end at 1.
  if (IsProgram(sweep_)) {
    const bool counts = std::ranges::all_of(
        values, [](const auto& value) { return value.first == std::floor(value.first); });
    const bool at_limit =
        downwards ? lowest == 0 || (lowest == 1 && counts) : highest == 1 && lowest >= 0;
    return !IsLabel(name) && !at_limit;
  }
  const ParameterRule& rule = FindRule(name, TaskOf(sweep_));
  return downwards ? lowest > rule.min : highest < rule.max;
}

// The rivals are the values that are not among the outermost `fringe` + 1. A lead counts if it is
// more than a rounding, and more than the winner's repeats differ among themselves.
bool EdgeHints::IsClearlyAhead(const Values& values, Index fringe, bool at_bottom) const {
  constexpr double kRounding = 0.001;
  const std::string& metric = sweep_.metric().name();
  const double best = sweep_.best().metrics().at(metric);
  const double margin =
      std::max(kRounding * std::abs(best), FindMetric(sweep_.best().spread(), metric).value_or(0));
  const auto first = std::next(values.begin(), at_bottom ? fringe + 1 : 0);
  const auto last = std::prev(values.end(), at_bottom ? 0 : fringe + 1);
  const auto is_close = [&](const auto& rival) {
    return rival.second.best_score && std::abs(*rival.second.best_score - best) <= margin;
  };
  // Nothing shows a slope unless the nearest rival has been judged.
  return (at_bottom ? first : std::prev(last))->second.judged &&
         std::none_of(first, last, is_close);
}

std::vector<std::string> EdgeHints::Describe(const v1::Spec& spec) const {
  // Among many values, the outermost twentieth is as good as the end.
  constexpr Index kFringe = 20;
  // Among fewer drawn values than this, the best is often the outermost by chance.
  constexpr Index kLeastDrawn = 20;
  // Of two values, the better is always at an end.
  constexpr Index kLeastValues = 3;
  if (!HasEvidence()) return {};
  std::vector<std::string> hints;
  for (const std::string& name : sweep_.varying_parameters()) {
    const std::optional<double> best = NumberOf(sweep_.best(), name);
    const auto found = values_.find(name);
    if (!best || found == values_.end()) continue;
    const Values& values = found->second;
    const Index count = std::ssize(values);
    if (count < kLeastValues ||
        (IsDrawn(spec, name) && sweep_.runs() < kLeastDrawn * sweep_.repeats()))
      continue;
    const Index fringe = (count - 1) / kFringe;
    const Index below = std::distance(values.begin(), values.lower_bound(*best));
    const bool low = below <= fringe;
    if (!low && count - 1 - below > fringe) continue;
    if (IsSpent(name, low) || !CanGrow(name, values, low) || !IsClearlyAhead(values, fringe, low))
      continue;
    hints.push_back(Concat("The best ", Printable(name), ", ", FormatParameter(sweep_.best(), name),
                           ", is at the ", low ? "bottom" : "top", " of its range; try ",
                           low ? "lower" : "higher", " values."));
  }
  return hints;
}

}  // namespace trawl::client
