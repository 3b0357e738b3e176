#include "worker/training/training_loop.h"

#include <gmock/gmock.h>

#include "tests/support/errors.h"
#include "tests/support/series.h"
#include "tests/worker/training/scripted_engine.h"
#include "worker/engines/native/native_engine.h"

namespace trawl {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::Pair;

TEST(EarlyStopping, StopsOncePatienceEpochsHaveNotImprovedOnTheBest) {
  EarlyStopping stopping(2, "loss", /*maximize=*/false);
  EXPECT_TRUE(stopping.Improves({{"loss", 9}}));
  stopping.Keep(3, {{"loss", 5}}, "weights");
  EXPECT_TRUE(stopping.Improves({{"loss", 4}}));
  EXPECT_FALSE(stopping.Improves({{"loss", 5}}));
  EXPECT_FALSE(stopping.ShouldStopAfter(4));
  EXPECT_TRUE(stopping.ShouldStopAfter(5));
  EXPECT_THAT(stopping.best().metrics, ElementsAre(Pair("best_epoch", 3), Pair("loss", 5)));
}

TEST(EarlyStopping, WithNoPatienceKeepsTheBestAndNeverStops) {
  EarlyStopping stopping(0, "loss", /*maximize=*/false);
  stopping.Keep(1, {{"loss", 5}}, "weights");
  EXPECT_FALSE(stopping.ShouldStopAfter(1));
  EXPECT_FALSE(stopping.ShouldStopAfter(1000));
}

TEST(EarlyStopping, MayMaximize) {
  EarlyStopping stopping(2, "accuracy", /*maximize=*/true);
  stopping.Keep(1, {{"accuracy", 0.5}}, "");
  EXPECT_TRUE(stopping.Improves({{"accuracy", 0.6}}));
  EXPECT_FALSE(stopping.Improves({{"accuracy", 0.4}}));
}

// An epoch is one batch of training and one of validation, and perhaps one of testing.
class TrainingLoopTest : public ::testing::Test {
 protected:
  TrainingLoop MakeLoop() {
    return {recipe, series, std::make_unique<ScriptedEngine>(recipe, script), schedule, timer};
  }

  // Returns the epochs that ended, and stops after `most` of them.
  std::vector<Index> Train(TrainingLoop& loop, Index most = 100) {
    std::vector<Index> epochs;
    loop.Train({.proceed = [&] { return std::ssize(epochs) < most; },
                .on_checkpoint =
                    [&](const EncodedCheckpoint& saved) { checkpoints.push_back(saved.epochs); },
                .on_epoch =
                    [&](EpochResult result) {
                      epochs.push_back(result.epoch);
                      if (result.weights) trials.push_back(result.epoch);
                      last = std::move(result);
                    }});
    return epochs;
  }

  Series series = testing::Waves(1, 1);
  Recipe recipe{.model = {.body = {.layers = {{2}}}}, .window = 4, .batch_size = 1000};
  Script script;
  TrainingSchedule schedule{.trial_epochs = {2, 5}, .checkpoint_interval = std::chrono::hours(1)};
  ActivityTimer timer;
  std::vector<Index> checkpoints;
  std::vector<Index> trials;
  EpochResult last;
};

TEST_F(TrainingLoopTest, TrainsToTheLastTrialAndOffersWeightsWhereOneEnds) {
  TrainingLoop loop = MakeLoop();
  EXPECT_THAT(Train(loop), ElementsAre(1, 2, 3, 4, 5));
  EXPECT_THAT(trials, ElementsAre(2, 5));
  EXPECT_TRUE(last.is_last);
  EXPECT_FALSE(last.stops_early);
  EXPECT_TRUE(last.metrics.contains("test_loss"));
  EXPECT_THAT(checkpoints, IsEmpty());
}

TEST_F(TrainingLoopTest, MakesACheckpointWhenOneIsDueAndOnlyIfItHasMoved) {
  schedule.trial_epochs = {2};
  schedule.checkpoint_interval = Seconds::zero();
  TrainingLoop loop = MakeLoop();
  Train(loop);
  // There is none before the first step, and one before each of the other four.
  EXPECT_THAT(checkpoints, ElementsAre(0, 1, 1, 1));
  EXPECT_TRUE(loop.Save());
  EXPECT_FALSE(loop.Save());
}

TEST_F(TrainingLoopTest, RemembersItsBestEpochThroughACheckpointAndStopsEarly) {
  script.losses = {5, 1, 3, 2, 0};
  schedule.trial_epochs = {5};
  schedule.early_stopping.emplace(2, "train_loss", /*maximize=*/false);
  TrainingLoop first = MakeLoop();
  EXPECT_THAT(Train(first, 3), ElementsAre(1, 2, 3));

  TrainingLoop second = MakeLoop();
  second.Resume(first.Save().value_or(EncodedCheckpoint()).bytes);
  EXPECT_THAT(Train(second), ElementsAre(4));
  EXPECT_TRUE(last.stops_early);
  EXPECT_THAT(last.best_metrics, Contains(Pair("best_epoch", 2)));
  EXPECT_THAT(trials, ElementsAre(4));
}

TEST_F(TrainingLoopTest, TestsItsBestEpochOnceAndOnlyWhereATrialEnds) {
  script.losses = {5, 4, 1, 2, 3};
  schedule.trial_epochs = {4, 5};
  schedule.early_stopping.emplace(0, "train_loss", /*maximize=*/false);
  Index predictions = 0;
  script.on_predict = [&] { ++predictions; };
  TrainingLoop loop = MakeLoop();
  Train(loop);
  EXPECT_EQ(predictions, 5 + 1);
  EXPECT_THAT(last.best_metrics, Contains(Pair("best_epoch", 3)));
  EXPECT_TRUE(last.best_metrics.contains("test_loss"));
}

TEST_F(TrainingLoopTest, TestingAnEarlierEpochChangesNoBitEvenIfItIsInterrupted) {
  recipe.batch_size = 8;
  recipe.averaging = 0.9;
  CorePool pool(1);
  const auto make_loop = [&] {
    return TrainingLoop(recipe, series, MakeNativeEngine(recipe, series, pool), schedule, timer);
  };
  const auto train_to = [&](Index epochs) {
    schedule.trial_epochs = {epochs};
    TrainingLoop loop = make_loop();
    Train(loop);
    return last.metrics;
  };
  Metrics first = train_to(1);
  first["best_epoch"] = 1;
  const double third_loss = train_to(3).at("val_loss");

  // The first epoch has the highest loss, so it stays the best.
  schedule.early_stopping.emplace(0, "train_loss", /*maximize=*/true);
  schedule.trial_epochs = {2, 3};
  schedule.checkpoint_interval = Seconds::zero();
  std::vector<std::string> saved;
  make_loop().Train(
      {.proceed = [] { return true; },
       .on_checkpoint = [&](const EncodedCheckpoint& one) { saved.push_back(one.bytes); },
       .on_epoch = [&](EpochResult result) { last = std::move(result); }});
  EXPECT_EQ(last.best_metrics, first);
  EXPECT_EQ(last.metrics.at("val_loss"), third_loss);

  // The last checkpoint of the second epoch is in the middle of its test.
  std::erase_if(saved, [](const auto& bytes) { return ReadCheckpointPosition(bytes).epochs != 1; });
  TrainingLoop resumed = make_loop();
  resumed.Resume(saved.back());
  Train(resumed);
  EXPECT_EQ(last.best_metrics, first);
  EXPECT_EQ(last.metrics.at("val_loss"), third_loss);
}

TEST_F(TrainingLoopTest, RefusesACheckpointThatIsPastAnOpenTrial) {
  TrainingLoop first = MakeLoop();
  Train(first, 3);
  const std::string checkpoint = first.Save().value_or(EncodedCheckpoint()).bytes;
  EXPECT_THAT([&] { MakeLoop().Resume(checkpoint); }, ThrowsBadInput("past a trial"));
}

}  // namespace
}  // namespace trawl
