#include "coordinator/sweep/trials.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/base/error.h"
#include "common/spec/search.h"

namespace trawl::coordinator {
namespace {

// Returns a trial's outcome from those of all its repeats: their means and spreads if each
// completed, and otherwise the first that did not. Only the score is left to be filled in.
Outcome Combine(std::span<const Outcome> repeats) {
  for (const Outcome& repeat : repeats) {
    if (repeat.state != v1::TRIAL_STATE_COMPLETED) return repeat;
  }
  const auto count = static_cast<double>(repeats.size());
  Outcome all{.state = v1::TRIAL_STATE_COMPLETED,
              .worker_name = repeats[0].worker_name,
              .engine = repeats[0].engine,
              .note = repeats[0].note};
  for (const Outcome& repeat : repeats) all.seconds += repeat.seconds / count;
  for (const auto& entry : repeats[0].metrics) {
    const std::string& name = entry.first;
    if (!std::ranges::all_of(repeats, [&](const Outcome& r) { return r.metrics.contains(name); }))
      continue;
    double mean = 0;
    for (const Outcome& repeat : repeats) mean += repeat.metrics.at(name) / count;
    // Rounding must not give equal repeats a spread.
    const auto is_same = [&](const Outcome& r) { return r.metrics.at(name) == entry.second; };
    if (std::ranges::all_of(repeats, is_same)) mean = entry.second;
    double distance = 0;
    for (const Outcome& repeat : repeats)
      distance = std::hypot(distance, repeat.metrics.at(name) - mean);
    all.metrics[name] = mean;
    if (std::isfinite(distance)) all.spread[name] = distance / std::sqrt(count - 1);
  }
  return all;
}

}  // namespace

Trials::Trials(const SweepContext& context, SweepRecord& sweep, KeptWeights& weights,
               Searcher* searcher)
    : context_(context),
      sweep_(sweep),
      weights_(weights),
      searcher_(searcher),
      objective_(sweep.spec.metric()) {}

void Trials::ScoreNext(OpenRun& run, const v1::EpochReport& epoch) {
  const Index trial = run.trials.front().number;
  run.trials.erase(run.trials.begin());
  const auto& reported = epoch.trial_metrics().empty() ? epoch.metrics() : epoch.trial_metrics();
  Metrics metrics = Finite(reported);
  const double score = objective_.ScoreOf(metrics);
  if (std::isinf(score)) {
    const std::string& name = sweep_.spec.metric().name();
    const bool sent = reported.contains(name);
    End(run.record, trial,
        {.state = sent ? v1::TRIAL_STATE_DIVERGED : v1::TRIAL_STATE_FAILED,
         .seconds = SaneSeconds(epoch),
         .error = name + (sent ? " is not finite" : " was not reported")});
    return;
  }
  weights_.Offer(run.record, {.score = score, .trial = trial, .run = run.record.id}, epoch);
  End(run.record, trial,
      {.state = v1::TRIAL_STATE_COMPLETED,
       .metrics = std::move(metrics),
       .score = score,
       .seconds = SaneSeconds(epoch),
       .note = Bounded(epoch.note())});
}

void Trials::FailAll(OpenRun& run, const std::string& error) {
  EndAll(run, {.state = v1::TRIAL_STATE_FAILED, .error = error});
}

void Trials::Stop(OpenRun& run, v1::TrialState fate, const std::string& reason) {
  run.record.fate = fate;
  context_.counts.epochs_saved_by_stopping += run.EpochsAfter(run.record.furthest_epoch);
  EndAll(run, {.state = fate, .error = reason});
}

void Trials::EndUnreachable(OpenRun& run) {
  const Index furthest = run.record.furthest_epoch;
  for (; !run.trials.empty() && !run.trials.back().EndsBy(furthest); run.trials.pop_back()) {
    End(run.record, run.trials.back().number,
        {.state = run.record.fate, .error = Concat("its run ended after epoch ", furthest)});
  }
}

void Trials::EndAll(OpenRun& run, const Outcome& outcome) {
  for (const OpenTrial& trial : std::exchange(run.trials, {}))
    End(run.record, trial.number, outcome);
}

void Trials::End(const RunRecord& run, Index trial, Outcome outcome) {
  outcome.worker_name = run.worker_name;
  outcome.engine = run.engine;
  if (Repeats(sweep_.spec) > 1) {
    const std::vector<Outcome> repeats =
        context_.store.EndRepeat(sweep_.id, trial, run.id, outcome);
    if (std::ssize(repeats) < Repeats(sweep_.spec)) return;
    outcome = Combine(repeats);
    if (outcome.state == v1::TRIAL_STATE_COMPLETED)
      outcome.score = objective_.ScoreOf(outcome.metrics);
  }
  context_.store.EndTrial(sweep_.id, trial, outcome);
  weights_.Rank(run, trial, outcome);
  Count(outcome);
  if (searcher_ != nullptr)
    searcher_->Tell(run.first_run(), MeritOf(outcome.score, outcome.state, run.furthest_epoch));
  if (outcome.score && objective_.MeetsTarget(*outcome.score) && !sweep_.ended() &&
      !sweep_.stopping()) {
    sweep_.stop_reason = Concat("trial ", sweep_.id, "-", trial, " reached the target of ",
                                FormatNumber(sweep_.spec.metric().target()));
  }
}

void Trials::Count(const Outcome& outcome) {
  Tally& tally = sweep_.tally;
  if (outcome.state == v1::TRIAL_STATE_COMPLETED) {
    tally.completed += 1;
    context_.counts.trials_completed += 1;
  } else if (outcome.state == v1::TRIAL_STATE_DIVERGED) {
    tally.diverged += 1;
    context_.counts.trials_diverged += 1;
  } else if (outcome.state == v1::TRIAL_STATE_PRUNED) {
    tally.pruned += 1;
    context_.counts.trials_pruned += 1;
  } else {
    tally.failed += 1;
    context_.counts.trials_failed += 1;
    sweep_.last_failure = outcome.error;
  }
}

Metrics Finite(const google::protobuf::Map<std::string, double>& metrics) {
  Metrics finite;
  for (const auto& [name, value] : metrics) {
    if (std::isfinite(value)) finite.emplace(name, value);
  }
  return finite;
}

double SaneSeconds(const v1::EpochReport& epoch) {
  return std::isfinite(epoch.seconds()) ? std::max(epoch.seconds(), 0.0) : 0;
}

std::string Bounded(const std::string& text) {
  constexpr std::size_t kMostBytes = 2000;
  std::size_t size = std::min(text.size(), kMostBytes);
  const auto inside_character = [&] { return (text[size] & 0xC0) == 0x80; };
  while (size > 0 && inside_character()) --size;
  return text.substr(0, size);
}

}  // namespace trawl::coordinator
