#include "coordinator/scheduler/lookahead.h"

#include <gmock/gmock.h>

#include "tests/coordinator/scheduler_fixture.h"

namespace trawl::coordinator {
namespace {

constexpr Seconds kShort = Lookahead::kMostWork / 10.5;

// Returns a sweep of one-epoch runs that all cost the same.
v1::Spec RunsOfOneEpoch(Index runs) {
  v1::Spec spec = Grid({8}, {1});
  AddRange(spec, "patience", v1::Range::DISTRIBUTION_INT_UNIFORM, 1, static_cast<double>(runs));
  return spec;
}

v1::RunReport Completed(const v1::TrainingJob& job, Seconds time) {
  v1::RunReport report = Epochs(job, {0.5});
  report.mutable_epochs(0)->set_seconds(time.count());
  return report;
}

class LookaheadTest : public SchedulerTest {
 protected:
  Index GrantsAfterOneRun(const v1::Spec& spec, Seconds time) {
    const std::string id = Submit(spec);
    const Index grants = Sync(a, {Completed(Take(a), time)}).training_jobs_size();
    scheduler->Cancel(id);
    FinishBacklog();
    return grants;
  }
};

TEST_F(LookaheadTest, TheShorterTheRunsTheMoreAreGrantedUpToALimit) {
  EXPECT_EQ(GrantsAfterOneRun(RunsOfOneEpoch(200), Lookahead::kMostWork * 0.6), 1);
  EXPECT_EQ(GrantsAfterOneRun(RunsOfOneEpoch(200), kShort), 10);
  EXPECT_EQ(GrantsAfterOneRun(RunsOfOneEpoch(200), Seconds(1e-9)), 1 + Lookahead::kMostWaitingRuns);
}

TEST_F(LookaheadTest, AWorkerIsNoBusierThanItsSlotsAndLeavesTheLastRunsToOthers) {
  Submit(RunsOfOneEpoch(6));
  EXPECT_EQ(Sync(a, {Completed(Take(a), kShort)}).training_jobs_size(), 4);
  EXPECT_EQ(scheduler->ListWorkers().workers(0).busy_slots(), 1);
  EXPECT_EQ(Sync(b).training_jobs_size(), 1);
}

TEST_F(LookaheadTest, RunsThatWaitAreNotSaidToHoldASlot) {
  const std::string id = Submit(RunsOfOneEpoch(50));
  Sync(a, {Completed(Take(a), kShort)});
  EXPECT_THAT(scheduler->Describe(id).waiting(), testing::HasSubstr("held by 1 run of its own"));
}

TEST_F(LookaheadTest, NoRunIsGrantedAheadOfAResultThatCouldSpareIt) {
  v1::Spec spec = RunsOfOneEpoch(20);
  spec.mutable_metric()->set_target(0);
  EXPECT_EQ(GrantsAfterOneRun(spec, kShort), 1);
  spec = RunsOfOneEpoch(20);
  spec.mutable_hyperband()->set_min_iter(1);
  spec.mutable_hyperband()->set_eta(3);
  EXPECT_EQ(GrantsAfterOneRun(spec, kShort), 1);
  spec = RunsOfOneEpoch(20);
  spec.set_method(v1::METHOD_BAYES);
  spec.set_run_cap(20);
  EXPECT_EQ(GrantsAfterOneRun(spec, kShort), 1);
}

TEST_F(LookaheadTest, RunsThatWaitCountTowardsMaxParallelAndMemory) {
  v1::Spec spec = RunsOfOneEpoch(20);
  spec.set_max_parallel(4);
  EXPECT_THAT(GrantsAfterOneRun(spec, kShort), testing::AllOf(testing::Gt(1), testing::Le(4)));

  Submit(RunsOfOneEpoch(20));
  const v1::TrainingJob job = Take(a);
  const Demand demand = MakeWorkload(RunsOfOneEpoch(20), kShape)->DemandOf(job.point());
  v1::WorkerProfile small = a;
  small.set_memory_bytes(static_cast<Index>(3.5 * demand.needs.cpu_bytes));
  EXPECT_EQ(Sync(small, {Completed(job, kShort)}).training_jobs_size(), 3);
}

TEST_F(LookaheadTest, NothingIsGrantedAheadWhileAnotherSweepWantsASlot) {
  Submit(RunsOfOneEpoch(50));
  const v1::SyncResponse first = Sync(a, {Completed(Take(a), kShort)});
  const std::string other = Submit(Grid({9, 10}, {1}));
  std::vector<v1::RunReport> reports;
  for (const v1::TrainingJob& job : first.training_jobs())
    reports.push_back(Completed(job, kShort));
  EXPECT_EQ(Take(a, reports).lease().sweep(), other);
}

TEST_F(LookaheadTest, AWorkerThatFailsARunGetsOneAtATime) {
  Submit(RunsOfOneEpoch(20));
  const v1::RunReport failure = Mishap(Heartbeat(Take(a)), v1::RunReport::MISHAP_FAILED);
  EXPECT_EQ(Sync(a, {failure}).training_jobs_size(), 1);
}

}  // namespace
}  // namespace trawl::coordinator
