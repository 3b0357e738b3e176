#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include "common/base/integers.h"
#include "trawl/v1/spec.pb.h"

// What a valid spec says about how many runs there are, and how long each goes on.
namespace trawl {

inline constexpr Index kMostTrials = 1'000'000;

inline bool IsProgram(const v1::Spec& spec) { return spec.task() == v1::TASK_PROGRAM; }
inline Index Repeats(const v1::Spec& spec) { return std::max<Index>(spec.repeats(), 1); }

// The methods as a spec spells them, in the order of v1::Method from 1.
std::vector<std::string> MethodNames();
// True if the points that the spec's method proposes depend on the results of earlier ones.
bool LearnsFromResults(const v1::Spec& spec);

// False for a built-in model's `epochs`, whose counts share a run.
bool IsPartOfPoint(const v1::Spec& spec, const v1::Parameter& parameter);

// The epoch counts at which each run of a model yields a trial, ascending. A program has none: its
// one trial ends when it exits.
std::vector<Index> TrialEpochs(const v1::Spec& spec);
Index TrialsPerRun(const v1::Spec& spec);

// Removes the epoch count from one of a spec's `points`, and returns it. It replaces
// TrialEpochs.
std::optional<Index> TakeEpochs(v1::Point& point);

// The trials of every run of the points that there are, or of `run_cap` if that is fewer. Infinite
// if there is no end to them.
double CountTrialRuns(const v1::Spec& spec);
// Whether it draws points until it is stopped, or has kMostTrials.
bool IsOpenEnded(const v1::Spec& spec);
// The most points that the sweep tries, including those of `start_with`.
Index PointCount(const v1::Spec& spec);

// The epochs after which hyperband compares runs, ascending; none without it.
std::vector<Index> Rungs(const v1::Spec& spec);

// The names of the parameters that differ between points, or that some lack, in the spec's order.
std::vector<std::string> VaryingParameters(const v1::Spec& spec);

}  // namespace trawl
