#include <gmock/gmock.h>

#include <atomic>
#include <limits>
#include <thread>
#include <utility>

#include "common/base/error.h"
#include "common/model/layout.h"
#include "common/spec/recipes.h"
#include "tests/support/errors.h"
#include "tests/worker/runner/jobs.h"
#include "tests/worker/training/scripted_engine.h"
#include "worker/runner/run.h"
#include "worker/runner/timing.h"

namespace trawl::worker {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

// Data sets are delivered on another thread, as the agent delivers them.
class RunnerTest : public testing::Test {
 public:
  RunnerTest() {
    (*job.mutable_point()->mutable_values())["batch_size"] = IntegerValue(100);
    delivery.set_dataset(SawtoothDataset());
  }

  v1::RunReport Execute(const std::optional<CheckpointDelivery>& sent = std::nullopt) {
    run = MakeModelRun(job);
    if (sent) run->Receive(*sent);
    run->Execute({.data = data,
                  .pool = pool,
                  .launcher = launcher,
                  .make_engine = make_engine,
                  .checkpoint_interval = checkpoint_interval,
                  .send_news = [] {}});
    return run->TakeReport();
  }

  v1::RunReport YieldAfterStep(Index last) {
    script.on_step = [this, last](Index step) {
      v1::SyncResponse::Verdict verdict;
      verdict.set_yield(true);
      if (step == last) run->Obey(verdict);
    };
    v1::RunReport report = Execute();
    script.on_step = [](Index /*step*/) {};
    return report;
  }

  std::vector<Index> EpochsWithWeights() {
    std::vector<Index> epochs;
    for (const v1::RunReport report = Execute(); const v1::EpochReport& epoch : report.epochs()) {
      if (!epoch.weights().empty()) epochs.push_back(epoch.epoch());
    }
    return epochs;
  }

  v1::TrainingJob job = TinyJob(1, {2, 4, 5});
  Seconds checkpoint_interval = std::chrono::hours(1);
  Script script;
  std::atomic<int> engines_made = 0;
  EngineFactory make_engine = [this](v1::Engine, const Recipe& recipe, const TrainingData&,
                                     CorePool&) {
    ++engines_made;
    return std::make_unique<ScriptedEngine>(recipe, script);
  };
  CorePool pool{1};
  Launcher launcher;
  Delivery delivery;
  LoadedData data{[this](const std::string& hash) {
    delivery.set_hash(hash);
    senders.emplace_back([this, sent = delivery] { data.Receive(sent); });
  }};
  std::vector<std::jthread> senders;
  std::unique_ptr<worker::Run> run;
};

using RunTest = RunnerTest;
using LoadedDataTest = RunnerTest;
using TimingTest = RunnerTest;

TEST_F(RunTest, ReportsEveryEpochOnceAndTestsOnlyWhereATrialEnds) {
  const v1::RunReport report = Execute();
  ASSERT_THAT(EpochsOf(report), ElementsAre(1, 2, 3, 4, 5));
  for (const v1::EpochReport& epoch : report.epochs()) {
    EXPECT_TRUE(epoch.metrics().contains("val_loss"));
    EXPECT_EQ(epoch.metrics().contains("test_loss"), epoch.epoch() != 1 && epoch.epoch() != 3);
  }
  EXPECT_EQ(report.samples(), 5 * 36);
  EXPECT_EQ(report.mishap(), v1::RunReport::MISHAP_UNSPECIFIED);
  EXPECT_THAT(EpochsOf(run->TakeReport()), IsEmpty());
}

TEST_F(RunTest, SendsWeightsOnlyForATrialThatBeatsItsEarlierOnes) {
  script.losses = {9, 4, 1, 6, 3};
  EXPECT_THAT(EpochsWithWeights(), ElementsAre(2, 5));
  job.mutable_metric()->set_maximize(true);
  EXPECT_THAT(EpochsWithWeights(), ElementsAre(2, 4));
}

TEST_F(RunTest, SendsWeightsOnlyIfTheyPassTheLatestCutoff) {
  job.mutable_cutoff()->set_value(2);
  EXPECT_THAT(EpochsWithWeights(), ElementsAre(4, 5));
  script.on_step = [&](Index step) {
    if (step == 4) run->Obey({});
  };
  EXPECT_THAT(EpochsWithWeights(), ElementsAre(4));
}

TEST_F(RunTest, DivergesAtOnceAndKeepsTheEpochsBefore) {
  script.losses[2] = kInfinity;
  const v1::RunReport report = Execute();
  EXPECT_THAT(EpochsOf(report), ElementsAre(1, 2));
  EXPECT_EQ(report.mishap(), v1::RunReport::MISHAP_DIVERGED);
  EXPECT_THAT(report.error(), HasSubstr("epoch 3; lower learning_rate"));
}

TEST_F(RunTest, AMetricOrAWeightThatIsNotFiniteIsDivergenceToo) {
  script.weight = kInfinity;
  EXPECT_THAT(Execute().error(), HasSubstr("a weight stopped being finite in epoch 2"));
  script.forecast = kInfinity;
  EXPECT_THAT(Execute().error(), HasSubstr("val_loss stopped being finite in epoch 1"));
}

TEST_F(RunTest, RunningOutOfMemoryFailsItWithARemedy) {
  script.on_step = [](Index /*step*/) { throw std::bad_alloc(); };
  const v1::RunReport report = Execute();
  EXPECT_EQ(report.mishap(), v1::RunReport::MISHAP_FAILED);
  EXPECT_THAT(report.error(), HasSubstr("lower neurons"));
}

TEST_F(RunTest, StopsInMidEpochWithoutAnError) {
  v1::SyncResponse::Verdict stop;
  stop.set_stop(true);
  script.on_step = [&](Index step) {
    if (step == 1) run->Obey(stop);
  };
  const v1::RunReport report = Execute();
  EXPECT_THAT(EpochsOf(report), ElementsAre(1));
  EXPECT_EQ(report.mishap(), v1::RunReport::MISHAP_UNSPECIFIED);
}

TEST_F(RunTest, AShortRunMakesALastCheckpointOnlyIfAnythingIsKept) {
  EXPECT_TRUE(Execute().has_checkpoint());
  job.mutable_cutoff()->set_wanted(false);
  EXPECT_FALSE(Execute().has_checkpoint());
}

TEST_F(RunTest, CheckpointsInValidationAndTestToo) {
  (*job.mutable_point()->mutable_values())["batch_size"] = IntegerValue(4);
  job.mutable_trial_epochs()->Truncate(1);
  checkpoint_interval = Seconds::zero();
  std::vector<Index> steps;
  script.on_predict = [&] {
    steps.push_back(ReadCheckpointPosition(run->TakeReport().checkpoint().data()).steps);
  };
  Execute();
  EXPECT_THAT(steps, ElementsAre(9, 10, 11, 9, 10, 11, 12, 13, 14));
}

TEST_F(RunTest, YieldsInMidEpochWithACheckpointThatTheNextHolderGoesOnFrom) {
  (*job.mutable_point()->mutable_values())["batch_size"] = IntegerValue(10);
  const v1::RunReport undisturbed = Execute();
  const v1::RunReport first = YieldAfterStep(5);
  EXPECT_EQ(first.mishap(), v1::RunReport::MISHAP_YIELDED);
  EXPECT_THAT(EpochsOf(first), ElementsAre(1));
  EXPECT_EQ(first.checkpoint().hash(), Sha256(first.checkpoint().data()));
  EXPECT_EQ(first.checkpoint().epochs(), 1);
  EXPECT_EQ(first.checkpoint().samples(), 36 + 20);

  *job.mutable_checkpoint() = first.checkpoint();
  const v1::RunReport second = Execute();
  ASSERT_THAT(EpochsOf(second), ElementsAre(2, 3, 4, 5));
  EXPECT_EQ(second.epochs(0).metrics().at("train_loss"),
            undisturbed.epochs(1).metrics().at("train_loss"));
  EXPECT_EQ(second.samples(), undisturbed.samples());
}

TEST_F(RunTest, ItsSecondsGoOnFromTheCheckpoint) {
  const WeightsLayout layout(
      MakeRecipe(job.point(), data.Get(job.dataset_hash(), {})->shape(), 0).model);
  Checkpoint checkpoint = DecodeCheckpoint(layout, YieldAfterStep(0).checkpoint().data());
  EXPECT_GT(checkpoint.position.seconds, 0);
  checkpoint.position.seconds = 1e6;
  job.mutable_checkpoint()->set_data(EncodeCheckpoint(layout, checkpoint));
  job.mutable_checkpoint()->set_hash(Sha256(job.checkpoint().data()));
  EXPECT_GE(Execute().epochs().at(0).seconds(), 1e6);
}

TEST_F(RunTest, StartsFromEpochOneUnlessItsCheckpointIsSound) {
  const v1::Checkpoint sound = YieldAfterStep(1).checkpoint();
  job.mutable_checkpoint()->set_hash(sound.hash());
  CheckpointDelivery sent;
  sent.set_data(sound.data());
  EXPECT_THAT(EpochsOf(Execute(sent)), ElementsAre(2, 3, 4, 5));

  sent.mutable_data()->back() ^= 1;
  EXPECT_THAT(EpochsOf(Execute(sent)), ElementsAre(1, 2, 3, 4, 5));
  sent.set_error("gone");
  EXPECT_THAT(EpochsOf(Execute(sent)), ElementsAre(1, 2, 3, 4, 5));
  sent.set_data("no checkpoint");
  job.mutable_checkpoint()->set_hash(Sha256(sent.data()));
  EXPECT_THAT(EpochsOf(Execute(sent)), ElementsAre(1, 2, 3, 4, 5));
}

TEST_F(RunTest, ShowsLifeWhileItWaitsAndThenOnlyIfItAdvances) {
  EXPECT_TRUE(MakeModelRun(job)->TakeSignOfLife());
  Index checks = 0;
  const auto expect_one_sign = [&] {
    ++checks;
    EXPECT_TRUE(run->TakeSignOfLife());
    EXPECT_FALSE(run->TakeSignOfLife());
  };
  script.on_step = [&](Index /*step*/) { expect_one_sign(); };
  script.on_predict = expect_one_sign;
  Execute();
  EXPECT_GT(checks, 5);
  EXPECT_TRUE(run->ended());
}

TEST_F(LoadedDataTest, RunsShareASeriesUntilItIsUnusedAndSuperseded) {
  std::shared_ptr<const TrainingData> used = data.Get("a", {});
  const std::weak_ptr<const TrainingData> unused = data.Get("b", {});
  data.Get("c", {});
  EXPECT_TRUE(unused.expired());
  EXPECT_EQ(data.Get("a", {}), used);
  EXPECT_EQ(senders.size(), 3);
}

TEST_F(LoadedDataTest, ASeriesIsFreedOnceLongUnused) {
  const std::weak_ptr<const TrainingData> series = data.Get("a", {});
  const Clock::time_point start;
  data.EvictIdle(start);
  data.EvictIdle(After(start, LoadedData::kIdleLifetime / 2));
  EXPECT_FALSE(series.expired());
  data.EvictIdle(After(start, LoadedData::kIdleLifetime));
  EXPECT_TRUE(series.expired());
}

TEST_F(LoadedDataTest, AFailedDeliveryIsOrderedAgain) {
  delivery.set_error("lost");
  EXPECT_THAT([&] { data.Get("a", {}); }, ThrowsFailure("lost"));
  delivery.set_dataset(SawtoothDataset());
  EXPECT_NE(data.Get("a", {}), nullptr);
}

v1::TimingJob TimingOf(const v1::Point& point) {
  v1::TimingJob job;
  *job.mutable_shape() = ToProto({.split = {.train = 200'000, .validation = 100}});
  *job.add_points() = point;
  return job;
}

TEST_F(TimingTest, TimesAPointOnEveryCore) {
  const v1::TimingReport report =
      TimeJob(TimingOf(job.point()), {.cores = 3, .memory_bytes = 1'000'000'000}, make_engine);
  EXPECT_EQ(engines_made, 1 + 3);
  EXPECT_GT(report.timings().at(0).train_seconds_per_window(), 0);
  EXPECT_GT(report.timings().at(0).predict_seconds_per_window(), 0);
}

TEST_F(TimingTest, ShortensACostlyWindowButNeverOverrunsMemory) {
  (*job.mutable_point()->mutable_values())["window"] = IntegerValue(100'000);
  Index longest = 0;
  const EngineFactory spy = [&](v1::Engine kind, const Recipe& recipe, const TrainingData& series,
                                CorePool& cores) {
    longest = std::max(longest, recipe.window);
    return make_engine(kind, recipe, series, cores);
  };
  const v1::TimingJob timing = TimingOf(job.point());
  TimeJob(timing, {.memory_bytes = 1'000'000'000}, spy);
  EXPECT_LT(longest, 10'000);
  EXPECT_THAT([&] { TimeJob(timing, {.memory_bytes = 1000}, spy); }, ThrowsFailure("does not fit"));
}

}  // namespace
}  // namespace trawl::worker
