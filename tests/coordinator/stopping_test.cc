// Sweeps that stop early, repeat, draw as they go, grow, or run programs.

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "tests/coordinator/scheduler_fixture.h"
#include "tests/support/errors.h"

namespace trawl::coordinator {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

v1::Spec WithHyperband(v1::Spec spec) {
  spec.mutable_hyperband()->set_min_iter(1);
  spec.mutable_hyperband()->set_eta(3);
  return spec;
}

class StoppingTest : public SchedulerTest {
 protected:
  std::vector<v1::TrainingJob> TakeAll() {
    const v1::SyncResponse response = Sync(wide);
    return {response.training_jobs().begin(), response.training_jobs().end()};
  }

  std::string SubmitProgram(Index points, const v1::Program& program = {}) {
    v1::Spec spec = DefaultSpec();
    spec.set_name("program");
    *spec.mutable_program() = program;
    AddRange(spec, "x", v1::Range::DISTRIBUTION_INT_UNIFORM, 1, static_cast<double>(points));
    return Submit(ProgramRequest(spec));
  }

  void FailWhateverStarts() {
    for (v1::SyncResponse response = Sync(Allowing(a)); !response.training_jobs().empty();) {
      const v1::RunReport report = Heartbeat(response.training_jobs(0));
      response = Sync(Allowing(a), {Mishap(report, v1::RunReport::MISHAP_FAILED)});
    }
  }
};

TEST_F(StoppingTest, ALoserKeepsTheTrialsThatItPassedAndARestartForgetsNoRung) {
  const std::string id = Submit(WithHyperband(Grid({8, 9}, {1, 8})));
  const std::vector<v1::TrainingJob> jobs = TakeAll();
  EXPECT_FALSE(Sync(wide, {Epochs(jobs[0], {0.1}), Heartbeat(jobs[1])}).verdicts(0).stop());
  Restart();
  const v1::SyncResponse response = Sync(wide, {Heartbeat(jobs[0]), Epochs(jobs[1], {0.2, 0.01})});
  EXPECT_FALSE(response.verdicts(0).stop());
  EXPECT_TRUE(response.verdicts(1).stop());
  const v1::Sweep sweep = scheduler->Describe(id);
  EXPECT_EQ(sweep.trials().completed(), 2);
  EXPECT_EQ(sweep.trials().pruned(), 1);
  EXPECT_EQ(sweep.epochs_trained(), 2);
}

TEST_F(StoppingTest, AnEarlyLeaderIsStoppedOnceBetterRunsReachItsRung) {
  Submit(WithHyperband(Grid({8, 9}, {8})));
  const std::vector<v1::TrainingJob> jobs = TakeAll();
  Sync(wide, {Epochs(jobs[0], {0.5}), Epochs(jobs[1], {0.1})});
  v1::RunReport second = Epochs(jobs[0], {0.5, 0.5});
  second.mutable_epochs()->DeleteSubrange(0, 1);
  EXPECT_TRUE(Sync(wide, {second, Heartbeat(jobs[1])}).verdicts(0).stop());
}

TEST_F(StoppingTest, RepeatsRankByTheirMeanSoALuckySeedDoesNotWin) {
  v1::Spec spec = Grid({8, 9}, {1});
  spec.set_repeats(2);
  spec.set_keep(1);
  const std::string id = Submit(spec);
  std::vector<v1::TrainingJob> jobs = TakeAll();
  std::ranges::sort(jobs, {}, [](const auto& job) { return job.lease().run(); });
  EXPECT_NE(jobs[0].seed(), jobs[1].seed());
  Sync(wide,
       {Epochs(jobs[0], {0.1}), Heartbeat(jobs[1]), Epochs(jobs[2], {0.3}), Heartbeat(jobs[3])});
  Restart();
  EXPECT_THAT(States(id), ElementsAre("s1-1 RUNNING", "s1-2 RUNNING"));
  Sync(wide, {Epochs(jobs[1], {0.9}), Epochs(jobs[3], {0.5})});
  const v1::Trial best = scheduler->Describe(id).best();
  EXPECT_EQ(best.id(), "s1-2");
  EXPECT_DOUBLE_EQ(best.metrics().at("val_loss"), 0.4);
  EXPECT_DOUBLE_EQ(best.spread().at("val_loss"), std::sqrt(0.02));
  EXPECT_TRUE(best.weights_kept());
  EXPECT_FALSE(Trials(id).at(1).weights_kept());
}

TEST_F(StoppingTest, EqualRepeatsHaveTheirOwnValueAndNoSpread) {
  v1::Spec spec = Grid({8}, {1});
  spec.set_repeats(3);
  const std::string id = Submit(spec);
  std::vector<v1::RunReport> reports;
  for (const v1::TrainingJob& job : TakeAll()) reports.push_back(Epochs(job, {0.9}));
  Sync(wide, reports);
  const v1::Trial best = scheduler->Describe(id).best();
  EXPECT_EQ(best.metrics().at("val_loss"), 0.9);
  EXPECT_EQ(best.spread().at("val_loss"), 0);
}

TEST_F(StoppingTest, AFirstRepeatSendsItsWeightsHoweverItScores) {
  v1::Spec spec = Grid({8, 9}, {1});
  spec.set_repeats(2);
  spec.set_keep(1);
  Submit(spec);
  const v1::TrainingJob second = Take(a, {Epochs(Take(a), {0.1})});
  const v1::TrainingJob first_of_next = Take(a, {Epochs(second, {0.1})});
  EXPECT_TRUE(first_of_next.cutoff().wanted());
  EXPECT_FALSE(first_of_next.cutoff().has_value());
}

TEST_F(StoppingTest, RetryingACancelledTrialRunsTheRepeatThatHadFailedToo) {
  v1::Spec spec = Grid({8}, {1});
  spec.set_repeats(2);
  const std::string id = Submit(spec);
  const std::vector<v1::TrainingJob> jobs = TakeAll();
  Sync(wide, {Mishap(Heartbeat(jobs[0]), v1::RunReport::MISHAP_FAILED), Heartbeat(jobs[1])});
  scheduler->Cancel(id);
  EXPECT_EQ(Retry(id), 1);
  EXPECT_EQ(TakeAll().size(), 2);
}

TEST_F(StoppingTest, RetryingATrialRunsOnlyTheRepeatThatFailed) {
  v1::Spec spec = Grid({8}, {1});
  spec.set_repeats(2);
  const std::string id = Submit(spec);
  const std::vector<v1::TrainingJob> jobs = TakeAll();
  Sync(wide, {Epochs(jobs[0], {0.1}), Mishap(Heartbeat(jobs[1]), v1::RunReport::MISHAP_FAILED)});
  EXPECT_THAT(States(id), ElementsAre("s1-1 FAILED"));
  EXPECT_EQ(Retry(id), 1);
  const v1::TrainingJob again = Take(wide);
  EXPECT_EQ(again.lease().run(), jobs[1].lease().run());
  Sync(wide, {Epochs(again, {0.3})});
  EXPECT_DOUBLE_EQ(Trials(id).at(0).metrics().at("val_loss"), 0.2);
  scheduler->Delete(id);
  store->Commit();
  EXPECT_EQ(CountRows("repeats") + CountRows("blobs"), 0);
}

TEST_F(StoppingTest, ATargetEndsTheSweepAsCompleted) {
  v1::Spec spec = Grid({8, 9, 10}, {1});
  spec.mutable_metric()->set_target(0.2);
  const std::string id = Submit(spec);
  const v1::TrainingJob second = Take(a, {Epochs(Take(a), {0.3})});
  EXPECT_THAT(Sync(a, {Epochs(second, {0.2})}).training_jobs(), IsEmpty());
  Restart();
  EXPECT_EQ(State(id), v1::SWEEP_STATE_COMPLETED);
  EXPECT_THAT(scheduler->Describe(id).stop_reason(), HasSubstr("reached the target of 0.2"));
  EXPECT_EQ(scheduler->Describe(id).trials().cancelled(), 1);
}

TEST_F(StoppingTest, MaxDurationCountsOnlyTimeWithARunUnderWayAndOutlastsARestart) {
  v1::Spec spec = Grid({8}, {1, 9});
  spec.set_max_duration_seconds(35);
  const std::string id = Submit(spec);
  Pass(Seconds(1000));
  const v1::TrainingJob job = Take(a);
  Sync(a, {Epochs(job, {0.1})});
  Pass(Seconds(20));
  Restart();
  EXPECT_EQ(State(id), v1::SWEEP_STATE_RUNNING);
  Pass(Seconds(20));
  EXPECT_EQ(State(id), v1::SWEEP_STATE_COMPLETED);
  EXPECT_TRUE(Sync(a, {Heartbeat(job)}).verdicts(0).stop());
}

v1::Spec WithFinalForecastIn5Seconds(v1::Spec spec) {
  spec.set_ensemble(1);
  spec.set_max_duration_seconds(5);
  return spec;
}

TEST_F(StoppingTest, MaxDurationWaitsForTheFirstEpochThatAFinalForecastNeeds) {
  const std::string id = Submit(WithFinalForecastIn5Seconds(Grid({8, 9}, {1, 9})));
  const v1::TrainingJob job = Take(a);
  Pass(Seconds(10));
  Restart();
  Pass(Seconds(10));
  EXPECT_EQ(State(id), v1::SWEEP_STATE_RUNNING);
  EXPECT_FALSE(scheduler->Describe(id).has_seconds_left());
  EXPECT_LT(scheduler->Describe(id).progress(), 1);
  Sync(a, {Epochs(job, {0.1})});
  Pass(Seconds(1));
  EXPECT_EQ(State(id), v1::SWEEP_STATE_COMPLETED);
  EXPECT_EQ(scheduler->Describe(id).progress(), 1);
  EXPECT_EQ(scheduler->Describe(id).trials().completed(), 1);
  EXPECT_THAT(scheduler->Describe(id).stop_reason(), HasSubstr("max_duration"));
}

TEST_F(StoppingTest, MaxDurationWaitsForNoOtherTrial) {
  const v1::Spec waiting = WithFinalForecastIn5Seconds(Grid({8}, {1, 9}));
  v1::Spec no_final_forecast = waiting;
  no_final_forecast.clear_ensemble();
  v1::Spec repeated = waiting;
  repeated.set_repeats(2);
  for (const v1::Spec& spec :
       {no_final_forecast, repeated, WithFinalForecastIn5Seconds(Grid({8}, {2, 9}))}) {
    const std::string id = Submit(spec);
    Take(a);
    Pass(Seconds(6));
    EXPECT_EQ(State(id), v1::SWEEP_STATE_FAILED);
  }
}

TEST_F(StoppingTest, MaxDurationStopsWaitingAfterFourRunsHaveDiverged) {
  const std::string id = Submit(WithFinalForecastIn5Seconds(Grid({1, 2, 3, 4, 5, 6}, {1, 9})));
  v1::TrainingJob job = Take(a);
  for (int lost = 0; lost < 4; ++lost) {
    Pass(Seconds(6));
    ASSERT_EQ(State(id), v1::SWEEP_STATE_RUNNING);
    job = Take(a, {Mishap(Heartbeat(job), v1::RunReport::MISHAP_DIVERGED)});
  }
  Pass(Seconds(1));
  EXPECT_EQ(State(id), v1::SWEEP_STATE_FAILED);
}

TEST_F(StoppingTest, AWideWorkerFillsUpWithBayesOverSeveralCalls) {
  v1::Spec spec = Grid({1, 2, 3, 4, 5, 6, 7, 8, 9, 10}, {1});
  spec.set_method(v1::METHOD_BAYES);
  Submit(spec);
  const v1::WorkerProfile worker = Profile("worker", 10);
  std::vector<v1::RunReport> reports;
  for (const v1::SyncResponse first = Sync(worker); const auto& job : first.training_jobs())
    reports.push_back(Heartbeat(job));
  EXPECT_EQ(reports.size(), 8);
  EXPECT_TRUE(scheduler->HasWorkFor("worker"));
  EXPECT_EQ(Sync(worker, reports).training_jobs_size(), 2);
}

TEST_F(StoppingTest, BayesTriesEachPointOnceAndARestartChangesNoChoice) {
  v1::Spec spec = Grid({1, 2, 3, 4, 5, 6, 7, 8}, {1});
  AddChoices(spec, "dense", {0, 1, 2});
  spec.set_method(v1::METHOD_BAYES);
  const auto choices = [&](bool restarting) {
    const std::string id = Submit(spec);
    EXPECT_EQ(scheduler->Describe(id).trials().queued(), 24);
    std::vector<std::pair<Index, Index>> points;
    for (v1::SyncResponse response = Sync(a); !response.training_jobs().empty();) {
      const v1::TrainingJob job = response.training_jobs(0);
      points.emplace_back(Neurons(job.point()), job.point().values().at("dense").integer());
      if (restarting) Restart();
      response = Sync(a, {Epochs(job, {static_cast<double>(points.back().first)})});
    }
    EXPECT_EQ(State(id), v1::SWEEP_STATE_COMPLETED);
    return points;
  };
  const auto points = choices(false);
  EXPECT_EQ(points.size(), 24);
  EXPECT_EQ(std::set(points.begin(), points.end()).size(), 24);
  EXPECT_EQ(choices(true), points);
}

TEST_F(StoppingTest, StartPointsGoFirstAndOnceUnderEveryMethodAndThroughRestarts) {
  for (const v1::Method method : {v1::METHOD_GRID, v1::METHOD_RANDOM, v1::METHOD_BAYES}) {
    for (v1::Spec spec : {Grid({1, 2, 30, 40}, {1}), WithHyperband(Grid({1, 2, 30, 40}, {1}))}) {
      spec.set_method(method);
      StartWith(spec, 1);
      StartWith(spec, 7);
      const std::string id = Submit(spec);
      const auto finish = [&] {
        std::vector<Index> neurons;
        for (v1::SyncResponse response = Sync(a); !response.training_jobs().empty();) {
          neurons.push_back(Neurons(response.training_jobs(0).point()));
          Restart();
          response = Sync(a, {Epochs(response.training_jobs(0), {0.1})});
        }
        return neurons;
      };
      const std::vector<Index> neurons = finish();
      ASSERT_THAT(neurons, testing::UnorderedElementsAre(1, 7, 2, 30, 40));
      EXPECT_THAT(std::vector(neurons.begin(), neurons.begin() + 2), ElementsAre(1, 7));

      *spec.mutable_parameters(0)->mutable_choices()->add_values() = IntegerValue(50);
      StartWith(spec, 30);
      StartWith(spec, 3);
      EXPECT_EQ(Extend(id, spec), 2);
      EXPECT_THAT(finish(), ElementsAre(3, 50));
    }
  }
}

TEST_F(StoppingTest, AnExtensionTellsAPointWithTheCalendarFromOneWithout) {
  v1::Spec spec = Grid({8}, {1});
  const std::string id = Submit(spec);
  Sync(a, {Epochs(Take(a), {0.1})});
  v1::Parameter& calendar = *spec.add_parameters();
  calendar.set_name("calendar");
  for (const bool flag : {true, false}) *calendar.mutable_choices()->add_values() = FlagValue(flag);
  EXPECT_EQ(Extend(id, spec), 1);
  EXPECT_TRUE(Take(a).point().values().at("calendar").flag());
}

TEST_F(StoppingTest, ASearchThatWasCancelledBetweenPointsGoesOnWhenRetried) {
  v1::Spec spec = Grid({8, 9}, {1});
  spec.set_method(v1::METHOD_BAYES);
  const std::string id = Submit(spec);
  scheduler->Cancel(id);
  EXPECT_EQ(State(id), v1::SWEEP_STATE_CANCELLED);
  scheduler->Retry(id);
  EXPECT_EQ(TakeAll().size(), 2);
}

TEST_F(StoppingTest, AnExtensionSparesWhatWasPrunedAndIsHarmlessToRepeat) {
  const std::string id = Submit(WithHyperband(Grid({8, 9}, {2})));
  const std::vector<v1::TrainingJob> jobs = TakeAll();
  Sync(wide, {Epochs(jobs[0], {0.1, 0.1}), Epochs(jobs[1], {0.2})});
  const v1::Spec wider = WithHyperband(Grid({8, 9}, {2, 4}));
  EXPECT_EQ(Extend(id, wider), 2);
  EXPECT_EQ(Extend(id, wider), 0);
  EXPECT_EQ(Take(wide).lease().run(), jobs[0].lease().run());
  EXPECT_EQ(scheduler->Describe(id).trials().pruned(), 2);
}

TEST_F(StoppingTest, AnExtensionThatDropsOrChangesAnythingIsRefused) {
  const std::string id = Submit(Grid({8, 9}, {1, 2}));
  v1::Spec reseeded = Grid({8, 9}, {1, 2});
  reseeded.set_seed(1);
  EXPECT_THAT([&] { Extend(id, Grid({8, 10}, {1, 2})); }, ThrowsBadInput("leaves out neurons 9"));
  EXPECT_THAT([&] { Extend(id, Grid({8, 9}, {2, 3})); }, ThrowsBadInput("leaves out epochs 1"));
  EXPECT_THAT([&] { Extend(id, reseeded); }, ThrowsBadInput("'seed'"));
  EXPECT_EQ(Trials(id).size(), 4);
}

TEST_F(StoppingTest, AProgramGoesOnlyWhereItIsAllowedAndTakesItsCores) {
  v1::Program program;
  program.add_labels("big");
  program.set_cores(3);
  const std::string id = SubmitProgram(9, program);
  v1::WorkerProfile labelled = Profile("labelled", 7);
  labelled.add_labels("big");
  EXPECT_THAT(Sync(labelled).training_jobs(), IsEmpty());
  EXPECT_THAT(Sync(Allowing(wide)).training_jobs(), IsEmpty());
  EXPECT_EQ(scheduler->Describe(id).workers(), 0);
  EXPECT_EQ(Sync(Allowing(labelled)).training_jobs_size(), 2);
}

TEST_F(StoppingTest, AProgramWithNoCheckpointIsNotAskedToYield) {
  SubmitProgram(1);
  const v1::TrainingJob job = Take(Allowing(a));
  Submit(Grid({8}, {1}));
  for (int round = 0; round < 9; ++round) {
    Pass(Seconds(20));
    EXPECT_FALSE(Sync(Allowing(a), {Heartbeat(job)}).verdicts(0).yield());
  }
}

TEST_F(StoppingTest, FirstFailuresStopASweepUnlessAnotherRunShowsLife) {
  const std::string id = SubmitProgram(20);
  const v1::WorkerProfile worker = Allowing(Profile("two", 2));
  v1::SyncResponse response = Sync(worker);
  const v1::TrainingJob slow = response.training_jobs(0);
  const auto fail = [&](const v1::TrainingJob& job) {
    return Sync(worker, {Heartbeat(slow), Mishap(Heartbeat(job), v1::RunReport::MISHAP_FAILED)});
  };
  while (!response.training_jobs().empty()) response = fail(*response.training_jobs().rbegin());
  EXPECT_EQ(scheduler->Describe(id).trials().failed(), kMostFirstFailures);

  v1::RunReport alive = Heartbeat(slow);
  alive.add_epochs()->set_epoch(1);
  fail(Take(worker, {alive}));
  EXPECT_EQ(State(id), v1::SWEEP_STATE_RUNNING);

  Pass(kLease);
  EXPECT_EQ(State(id), v1::SWEEP_STATE_RUNNING) << "the sign of life outlasts its worker";
}

TEST_F(StoppingTest, TheLastFailureOutlastsAnExtensionAndARetry) {
  const std::string id = SubmitProgram(20);
  const v1::WorkerProfile worker = Allowing(Profile("two", 2));
  v1::SyncResponse response = Sync(worker);
  const v1::TrainingJob slow = response.training_jobs(0);
  while (!response.training_jobs().empty()) {
    const v1::RunReport last = Heartbeat(*response.training_jobs().rbegin());
    response = Sync(worker, {Heartbeat(slow), Mishap(last, v1::RunReport::MISHAP_FAILED)});
  }
  EXPECT_EQ(Extend(id, scheduler->RecordOf(id).spec), 0);
  Sync(worker, {Mishap(Heartbeat(slow), v1::RunReport::MISHAP_YIELDED)});
  FinishBacklog();
  EXPECT_EQ(scheduler->Describe(id).stop_reason(), "its first 5 trials all failed: the reason");

  EXPECT_EQ(Retry(id), 20);
  EXPECT_EQ(scheduler->RecordOf(id).last_failure, "the reason");
}

TEST_F(StoppingTest, ExtendingASweepWhoseFirstTrialsFailedTriesThemAgain) {
  for (const Index points : {kMostFirstFailures, kMostFirstFailures + 2}) {
    const std::string id = SubmitProgram(points);
    FailWhateverStarts();
    v1::Spec wider = scheduler->RecordOf(id).spec;
    EXPECT_EQ(Extend(id, wider), 0);
    EXPECT_EQ(State(id), v1::SWEEP_STATE_FAILED);

    wider.mutable_parameters(0)->mutable_range()->set_max(9);
    Extend(id, wider);
    EXPECT_EQ(scheduler->Describe(id).trials().queued(), 9);
    FailWhateverStarts();
    EXPECT_EQ(State(id), v1::SWEEP_STATE_FAILED);
  }
}

TEST_F(StoppingTest, ExtendingASweepThatReachedItsTargetTakesUpWhatWasLeft) {
  v1::Spec spec = Grid({8, 9}, {1});
  spec.mutable_metric()->set_target(0.2);
  const std::string id = Submit(spec);
  Sync(a, {Epochs(Take(a), {0.1})});
  EXPECT_EQ(Extend(id, Grid({8, 9, 10}, {1})), 1);
  Sync(a, {Epochs(Take(a, {Epochs(Take(a), {0.3})}), {0.3})});
  EXPECT_EQ(State(id), v1::SWEEP_STATE_COMPLETED);
  EXPECT_EQ(scheduler->Describe(id).trials().completed(), 3);
}

}  // namespace
}  // namespace trawl::coordinator
