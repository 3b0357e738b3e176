#include "client/models/final_time.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "common/spec/final_share.h"

namespace trawl::client {
namespace {

bool LimitsFinalTime(const v1::Spec& spec) {
  return spec.ensemble() > 0 && spec.method() != v1::METHOD_GRID && spec.max_duration_seconds() > 0;
}

// A trial is trained again only up to its best epoch. Starting a run counts as one more epoch.
Seconds RefitTime(const v1::Trial& trial) {
  const auto best = trial.metrics().find("best_epoch");
  if (best == trial.metrics().end()) return Seconds(trial.seconds());
  const auto count = [&](const char* name) {
    const auto found = trial.parameters().find(name);
    return found == trial.parameters().end() ? 0 : static_cast<double>(found->second.integer());
  };
  double trained = std::max(count("epochs"), best->second);
  if (count("patience") > 0) trained = std::min(trained, best->second + count("patience"));
  return Seconds(trial.seconds() * (best->second + 1) / (trained + 1));
}

}  // namespace

FinalTime::FinalTime(const v1::Spec& spec, Seconds searched) {
  if (!LimitsFinalTime(spec)) return;
  limit_ = Seconds(kFinalShare * spec.max_duration_seconds());
  // The time since each run's last trial is missing from `searched`, so the count is rounded up,
  // unless the excess is so small that a late stop explains it.
  constexpr double kLateStop = 0.2;
  const double busy = searched.count() / spec.max_duration_seconds();
  slots_ = static_cast<Index>(
      std::clamp(std::ceil(busy - kLateStop), 1.0, static_cast<double>(spec.ensemble())));
}

FinalTime FinalTime::Of(Client& client, const v1::GetTrialResponse& found) {
  std::map<Index, Seconds> runs;
  if (LimitsFinalTime(found.spec())) {
    client.ForEachTrial(found.sweep().id(), [&](const v1::Trial& trial) {
      if (trial.state() == v1::TRIAL_STATE_COMPLETED)
        runs[trial.run()] = std::max(runs[trial.run()], Seconds(trial.seconds()));
    });
  }
  Seconds searched(0);
  for (const auto& [run, time] : runs) searched += time;
  return {found.spec(), searched};
}

std::vector<v1::Trial> FinalTime::Select(std::vector<v1::Trial> members) const {
  // If only this share of a member's time is beyond the limit, shortening loses less than leaving
  // it out and its slot idle.
  constexpr double kMostExcess = 0.4;
  // A member that has a slot to itself delays no other.
  for (Index count = slots_; count < std::ssize(members); ++count) {
    const Seconds time = Makespan(std::span(members).first(count + 1));
    if (time - (kMostExcess * RefitTime(members[count])) > limit_) members.resize(count);
  }
  return members;
}

std::vector<v1::Trial> FinalTime::Shorten(std::vector<v1::Trial> members) const {
  // Members that train side by side need only fit one by one.
  const bool side_by_side = std::ssize(members) <= slots_;
  const Seconds together = Makespan(members);
  for (v1::Trial& member : members) {
    const Seconds time = side_by_side ? RefitTime(member) : together;
    const auto best = member.mutable_metrics()->find("best_epoch");
    if (time > limit_ && best != member.mutable_metrics()->end())
      best->second = std::max(std::round(best->second * (limit_ / time)), 1.0);
  }
  return members;
}

// Returns when the last run ends, if the longest start first, as the coordinator has them do.
Seconds FinalTime::Makespan(std::span<const v1::Trial> members) const {
  std::vector<double> runs;
  runs.reserve(members.size());
  for (const v1::Trial& member : members) runs.push_back(RefitTime(member).count());
  std::ranges::sort(runs, std::greater());
  std::vector<double> ends(slots_);
  for (const double run : runs) *std::ranges::min_element(ends) += run;
  return Seconds(std::ranges::max(ends));
}

}  // namespace trawl::client
