#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "common/spec/search.h"
#include "coordinator/scheduler/clock.h"
#include "coordinator/scheduler/counts.h"
#include "coordinator/scheduler/demand.h"
#include "coordinator/scheduler/podium.h"
#include "coordinator/scheduler/rate_meter.h"
#include "coordinator/scheduler/run_queue.h"
#include "coordinator/scheduler/store.h"
#include "coordinator/search/hyperband.h"
#include "coordinator/search/tpe.h"
#include "trawl/v1/worker.pb.h"

namespace trawl::coordinator {

// One sweep's runs and trials. Each open run is either queued or leased; what has ended lives in
// the store alone. Every change is written to the store before the call returns.
class Sweep {
 public:
  static constexpr Index kMostCrashes = 3;
  // So many programs may fail before any has printed the metric.
  static constexpr Index kMostFirstFailures = 5;

  // A run that a worker holds.
  struct Lease {
    Index run = 0;
    std::string worker_id;
    Needs needs;
    bool alone = false;
  };

  struct Grant {
    Lease lease;
    v1::TrainingJob job;
  };

  struct Receipt {
    bool lease_over = false;
    Index new_samples = 0;
  };

  // Takes up a sweep that is in `store`, with its open runs and their leases. Writes nothing.
  Sweep(SweepRecord record, Store& store, Counts& counts);

  const SweepRecord& record() const { return record_; }
  const std::string& id() const { return record_.id; }
  bool ended() const { return record_.tally.open() == 0 && record_.tally.undrawn == 0; }
  // It has a `stop_reason`, and is waiting to be cancelled.
  bool stopping() const { return !record_.stop_reason.empty() && !ended(); }
  Index lease_count() const { return std::ssize(samples_by_lease_); }
  std::vector<Lease> Leases() const;
  // How many more runs it would start, given the slots: those queued or undrawn, up to
  // `max_parallel`.
  Index Wanted() const;

  // Queues the runs of every point, unless they are drawn as slots fall free.
  void Populate();
  // Throws BadInput unless `spec`, which is valid, is this sweep's or a wider one.
  void CheckExtension(const v1::Spec& spec) const;
  // Adds what is new in such a spec, and returns how many trials that is. If it has new epoch
  // counts, the sweep must hold no lease. One that had stopped by itself goes on, as if retried.
  Index Extend(const v1::Spec& spec);
  // Counts towards `max_duration`.
  void Elapse(Seconds time);
  void SetPaused(bool paused);
  // Ends a pause by command, and sets whether it needs an attendant from now on.
  void Resume(bool attended);
  // For a sweep that holds no lease.
  void Cancel();
  // Queues the failed and cancelled trials again, and returns how many.
  Index Retry();
  // For any run: one that is not an open run of this sweep is ignored.
  void DiscardCheckpoint(Index run);

  // Or may have, once it has drawn a point.
  bool HasRunFor(const Room& room) const { return NextFor(room) || MayDrawFor(room); }
  bool MayRunOn(const v1::WorkerProfile& worker) const { return least_.needs.MayRunOn(worker); }
  // Whether that run has crashed, and so must run alone.
  bool HasSuspectFor(const Room& room) const;
  // For a room that it has a run for. Nothing if it drew a point that the room does not take.
  std::optional<Grant> GrantRun(const Room& room, const v1::WorkerProfile& worker, Instant now);
  // Once no queued run fits the largest worker of either kind, fails them. Leaving them until last
  // gives a larger worker the most time to join.
  void FailOversizedRuns(double cpu_bytes, double gpu_bytes);

  // These take a run that is leased.
  Index LeaseNumber(Index run) const { return runs_.at(run).record.lease_number; }
  v1::WeightsCutoff Cutoff(Index run) const;
  // A program that has saved nothing would have to start again.
  bool CanYield(Index run) const { return !IsProgram(record_.spec) || runs_.at(run).checkpoint; }
  Receipt Accept(const v1::RunReport& report, Instant now);
  // Puts the run back in the queue, at no cost to it.
  void Release(Index run);

  // All but what the scheduler knows: whether it is paused, and how many workers there are.
  v1::SweepState State() const;
  v1::Sweep Describe(const Pools& pools, Instant now) const;

 private:
  struct Run : OpenRun {
    Demand demand;
    double work = 0;  // From its first epoch to its last.
    double priority = 0;
    std::optional<Hyperband::Mark> mark;  // At the last rung that it passed.
    bool inherited = false;  // Its lease was read from the store, which may be an old backup.

    RunQueue::Entry entry() const;
    Lease lease() const;
    Index saved_samples() const { return checkpoint ? checkpoint->samples : 0; }
    double unsaved_work() const {
      return work - (static_cast<double>(saved_samples()) * demand.window_cost);
    }
  };

  std::optional<RunQueue::Entry> NextFor(const Room& room) const {
    return queue_.Next(room, Wanted());
  }
  void Load();
  void LoadRungs();
  Run& Adopt(OpenRun open, const v1::Point& point);
  Index Reopen(v1::TrialState state);
  void EndLease(Run& run);
  void Forget(const Run& run);

  // Keeps `unsaved_work_` true across a change to the run's checkpoint.
  template <typename Change>
  void ChangeCheckpoint(Run& run, const Change& change) {
    const double before = run.unsaved_work();
    change();
    unsaved_work_ += run.unsaved_work() - before;
  }

  // In sweep_points.cc.
  Index points() const { return record_.tally.runs / Repeats(record_.spec); }
  // What `undrawn` is unless the sweep has been cancelled.
  Index PointsToDraw() const;
  bool MayDrawFor(const Room& room) const;
  void LoadSearch();
  void Draw();
  void AddPoint(v1::Point point);
  std::vector<OpenTrial> AddTrials(Index first_run, std::span<const Index> epochs);
  void Lengthen(const PointRecord& point, std::span<const Index> old_epochs);
  void UndoStop();
  void SpareDoomedRuns();
  Demand DemandOf(const v1::Point& point) const;

  // In sweep_reports.cc.
  Index CountSamples(const Run& run, Index samples, Instant now);
  bool AcceptEpochs(Run& run, const v1::RunReport& report);
  void RecordEpoch(Run& run, const v1::EpochReport& epoch);
  void PruneIfLosing(Run& run);
  void AcceptCheckpoint(Run& run, const v1::RunReport& report);
  void AcceptMishap(Run& run, const v1::RunReport& report);
  void CountCrash(Run& run, const std::string& reason);

  // In sweep_trials.cc.
  double ScoreOf(const Metrics& metrics) const;
  void ScoreTrial(const Run& run, const OpenTrial& trial, const v1::EpochReport& epoch);
  bool AwaitsMean(const Run& run) const;
  void KeepWeights(const Run& run, const OpenTrial& trial, const v1::EpochReport& epoch);
  void RankWeights(const Run& run, const OpenTrial& trial, const Outcome& outcome);
  void EndTrial(const Run& run, const OpenTrial& trial, Outcome outcome);
  void EndAllTrials(Run& run, v1::TrialState state, const std::string& error);
  // For a state that further training could not change.
  void Doom(Run& run, v1::TrialState state, const std::string& error);
  void Conclude(const Run& run, const OpenTrial& trial, const Outcome& outcome);
  bool FirstTrialsFailed() const;

  // In sweep_description.cc.
  double WorkLeft() const;
  void DescribeEngines(const Pools& pools, v1::Sweep& sweep) const;
  void DescribeCounts(v1::Sweep& sweep) const;
  void DescribeProgress(Instant now, v1::Sweep& sweep) const;

  SweepRecord record_;
  Store& store_;
  Counts& counts_;
  EngineChoice engine_;
  std::vector<Index> trial_epochs_;
  Demand least_;
  Podium podium_;
  Hyperband hyperband_;
  std::optional<Tpe> search_;  // If points are drawn as slots fall free.
  std::string last_failure_;
  RunQueue queue_;
  std::unordered_map<Index, Run> runs_;
  // For each leased run, the windows visited so far; unknown just after a restart.
  std::map<Index, std::optional<Index>> samples_by_lease_;
  double unsaved_work_ = 0;  // Of the open runs, from their checkpoints to their ends.
  RateMeter sample_rate_;
  RateMeter work_rate_;
};

}  // namespace trawl::coordinator
