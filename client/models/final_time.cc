#include "client/models/final_time.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

#include "common/spec/final_share.h"

namespace trawl::client {
namespace {

std::vector<Index> FullEpochs(std::span<const FinalCandidate> members) {
  std::vector<Index> epochs(members.size());
  std::ranges::transform(members, epochs.begin(), &FinalCandidate::epochs);
  return epochs;
}

// Raises each count of epochs to the next that its member may be trained for.
std::vector<Index> AllowedEpochs(std::span<const FinalCandidate> members,
                                 std::vector<Index> epochs) {
  for (std::size_t i = 0; i < members.size(); ++i) {
    const auto shortcut = members[i].shortcuts.lower_bound(epochs[i]);
    epochs[i] = shortcut == members[i].shortcuts.end() ? members[i].epochs : *shortcut;
  }
  return epochs;
}

}  // namespace

bool LimitsFinalTime(const v1::Spec& spec) {
  return spec.ensemble() > 0 && spec.method() != v1::METHOD_GRID && spec.max_duration_seconds() > 0;
}

FinalCandidate FinalCandidate::Of(const v1::Trial& trial) {
  const auto count = [&](const char* name) -> Index {
    const auto found = trial.parameters().find(name);
    return found == trial.parameters().end() ? 0 : found->second.integer();
  };
  const auto best = trial.metrics().find("best_epoch");
  const Index epochs = best == trial.metrics().end() ? count("epochs") : std::llround(best->second);
  Index trained = std::max(count("epochs"), epochs);
  if (count("patience") > 0) trained = std::min(trained, epochs + count("patience"));
  return {.epochs = epochs,
          .epoch_time = Seconds(trial.seconds() / static_cast<double>(trained + 1))};
}

FinalTime::FinalTime(const v1::Spec& spec, std::span<const Seconds> runs)
    : limit_(kFinalShare * spec.max_duration_seconds()) {
  // A search that waited for its first trial lasted longer than its `max_duration`.
  Seconds lasted(spec.max_duration_seconds());
  for (const Seconds run : runs) lasted = std::max(lasted, run);
  // The time since each run's last trial is missing from `runs`, so the count is rounded up, unless
  // the excess is so small that a late stop explains it.
  constexpr double kLateStop = 0.2;
  const double busy = std::accumulate(runs.begin(), runs.end(), Seconds(0)) / lasted;
  slots_ = static_cast<Index>(
      std::clamp(std::ceil(busy - kLateStop), 1.0, static_cast<double>(spec.ensemble())));
}

std::vector<Index> FinalTime::Fit(std::span<const FinalCandidate> candidates) const {
  for (Index count = CountNearlyFitting(candidates);; --count) {
    const auto members = candidates.first(count);
    const std::vector<Index> fitting = FittingEpochs(members);
    std::vector<Index> allowed = AllowedEpochs(members, fitting);
    if (count <= slots_ ||
        Makespan(members, allowed) <= std::max(limit_, Makespan(members, fitting))) {
      return allowed;
    }
  }
}

Index FinalTime::CountNearlyFitting(std::span<const FinalCandidate> candidates) const {
  // If only this share of a member's time is beyond the limit, shortening loses less than leaving
  // it out and its slot idle.
  constexpr double kMostExcess = 0.4;
  const std::vector<Index> epochs = FullEpochs(candidates);
  // A member that has a slot to itself delays no other.
  for (Index count = slots_; count < std::ssize(candidates); ++count) {
    const Seconds time = Makespan(candidates.first(count + 1), epochs);
    if (time - (kMostExcess * candidates[count].Time(epochs[count])) > limit_) return count;
  }
  return std::ssize(candidates);
}

// Returns the whole counts of epochs that come nearest to fitting the limit.
std::vector<Index> FinalTime::FittingEpochs(std::span<const FinalCandidate> members) const {
  std::vector<Index> epochs = FullEpochs(members);
  // Members that train side by side need only fit one by one.
  const bool side_by_side = std::ssize(members) <= slots_;
  const Seconds together = Makespan(members, epochs);
  for (std::size_t i = 0; i < members.size(); ++i) {
    const Seconds time = side_by_side ? members[i].Time(epochs[i]) : together;
    if (time <= limit_) continue;
    epochs[i] = std::max<Index>(std::llround(static_cast<double>(epochs[i]) * (limit_ / time)), 1);
  }
  return epochs;
}

// Returns when the last run ends, if the longest start first, as the coordinator has them do.
Seconds FinalTime::Makespan(std::span<const FinalCandidate> members,
                            std::span<const Index> epochs) const {
  std::vector<Seconds> runs(members.size());
  for (std::size_t i = 0; i < members.size(); ++i) runs[i] = members[i].Time(epochs[i]);
  std::ranges::sort(runs, std::greater());
  std::vector<Seconds> ends(slots_);
  for (const Seconds run : runs) *std::ranges::min_element(ends) += run;
  return std::ranges::max(ends);
}

}  // namespace trawl::client
