#include "web/live/live_sweep.h"

#include <algorithm>
#include <atomic>
#include <set>
#include <tuple>

#include "client/view/words.h"
#include "web/json_text.h"
#include "web/sweep_json.h"

namespace trawl::web {
namespace {

// What is left of a large sweep's curves comes with the next requests.
constexpr Index kMostEpochsAtOnce = 500'000;

// Revisions rise across all sweeps, so that a sweep that is loaded again is new to every page.
Index NextRevision() {
  static std::atomic<Index> last = 0;
  return ++last;
}

// Two descriptions of a sweep have the same signature unless some trial has changed between them.
auto Signature(const v1::Sweep& sweep) {
  std::set<Index> running;
  // The description names only some of a large fleet's runs, and not always the same.
  constexpr int kMostNamed = 100;
  if (sweep.active_runs_size() < kMostNamed) {
    for (const v1::ActiveRun& run : sweep.active_runs()) running.insert(run.run());
  }
  return std::tuple(sweep.state(), sweep.trials().SerializeAsString(), running);
}

// A very large sweep is not listed as often as a page asks, so that listing it takes about a tenth
// of the time. The rest goes by its size, since a machine that is busy training lists slowly.
std::chrono::microseconds RestAfterListing(const v1::Sweep& sweep) {
  constexpr Index kMostWithoutRest = 10'000;
  constexpr std::chrono::microseconds kRestPerTrial(500);
  return (client::AllTrials(sweep.trials()) - kMostWithoutRest) * kRestPerTrial;
}

}  // namespace

CoordinatorLink::Answer LiveSweep::Since(client::Client& client, Index revision) {
  const std::scoped_lock lock(mutex_);
  const Index latest = NextRevision();
  const v1::Sweep sweep = client.GetSweep(id_);
  bool current = listing_revision_ > 0 && Signature(listing_.sweep) == Signature(sweep);
  if (!current && Clock::now() >= rests_until_) {
    listing_ = ListTrials(client, client.GetTrial({.sweep = sweep.id()}), latest, listing_);
    listing_revision_ = latest;
    rests_until_ = Clock::now() + RestAfterListing(sweep);
    current = true;
  }
  Curves& curves = curves_ ? *curves_ : curves_.emplace(sweep);
  const bool all_read = curves.Update(client, sweep, listing_.runs, kMostEpochsAtOnce, latest);

  // A page that has everything keeps its revision, so that its next request is the same.
  const bool changed = std::max(listing_revision_, curves.last_change()) > revision;
  return {.json = ObjectText(
              {{"revision", std::to_string(changed ? latest : revision)},
               {"listing", listing_revision_ > revision ? listing_.JsonSince(revision) : "null"},
               {"curves", curves.JsonSince(revision)}}),
          .complete = current && all_read};
}

bool LiveSweep::listed() {
  const std::scoped_lock lock(mutex_);
  return listing_revision_ > 0;
}

std::string LiveSweep::EstimateImportance(const CoordinatorLink& link) {
  const std::scoped_lock estimating(importance_mutex_);
  std::unique_lock lock(mutex_);
  const std::shared_ptr<const client::ImportanceEstimator> estimator = listing_.importance;
  const v1::Sweep sweep = listing_.sweep;
  lock.unlock();
  if (estimator != estimated_) {
    const std::shared_ptr<client::Session> session = link.Open(client::Session::Access::kRead);
    importance_ = ImportanceJson(session->client(), sweep, *estimator);
  }
  estimated_ = estimator;
  return importance_;
}

}  // namespace trawl::web
