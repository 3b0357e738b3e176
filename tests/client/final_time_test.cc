#include "client/models/final_time.h"

#include <gmock/gmock.h>

#include "client/models/shortcuts.h"

namespace trawl::client {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Its final forecast has 60 seconds.
v1::Spec TimedSearch() {
  v1::Spec spec;
  spec.set_method(v1::METHOD_RANDOM);
  spec.set_max_duration_seconds(100);
  spec.set_ensemble(24);
  return spec;
}

// Returns the epochs of the final forecast's members, of trials that took `seconds` for 10 epochs.
// The search's runs took `searched` seconds in all.
std::vector<Index> FinalEpochs(int searched, const std::vector<double>& seconds,
                               const std::set<Index>& shortcuts = {1, 2, 3, 4, 5, 6, 7, 8, 9}) {
  std::vector<FinalCandidate> candidates(seconds.size(), {.epochs = 10, .shortcuts = shortcuts});
  for (std::size_t i = 0; i < seconds.size(); ++i)
    candidates[i].epoch_time = Seconds(seconds[i] / 11);
  return FinalTime(TimedSearch(), std::vector(searched, Seconds(1))).Fit(candidates);
}

TEST(FinalTime, TakesAsManyMembersAsTheSearchsSlotsCanTrain) {
  const std::vector<double> seconds(20, 29);
  EXPECT_THAT(FinalEpochs(101, seconds), ElementsAre(10, 10));
  EXPECT_THAT(FinalEpochs(180, seconds), ElementsAre(10, 10, 10, 10));
  EXPECT_EQ(FinalEpochs(780, seconds).size(), 16);
}

TEST(FinalTime, ShortensMembersThatNearlyFit) {
  EXPECT_THAT(FinalEpochs(190, {37, 37, 37, 37, 37}), ElementsAre(8, 8, 8, 8));
}

TEST(FinalTime, LeavesOutMembersIfTheyCannotBeShortenedEnough) {
  EXPECT_THAT(FinalEpochs(190, {37, 37, 37, 37, 37}, {9}), ElementsAre(10, 10));
}

TEST(FinalTime, OnASlowMachineEachSlotStillTrainsAMember) {
  EXPECT_THAT(FinalEpochs(160, {100, 50}), ElementsAre(6, 10));
  EXPECT_THAT(FinalEpochs(0, {5000, 1}), ElementsAre(1));
}

TEST(FinalTime, IsLateRatherThanWorseThanTheTrialsThatWereScored) {
  EXPECT_THAT(FinalEpochs(160, {100, 50}, {2, 8}), ElementsAre(8, 10));
  EXPECT_THAT(FinalEpochs(160, {100, 50}, {}), ElementsAre(10, 10));
}

TEST(FinalTime, ASearchThatEndedLateHadNoMoreSlotsForThat) {
  const std::vector<FinalCandidate> candidates(9, {.epochs = 1, .epoch_time = Seconds(250)});
  EXPECT_THAT(FinalTime(TimedSearch(), std::vector(2, Seconds(500))).Fit(candidates),
              ElementsAre(1, 1));
}

TEST(FinalTime, CountsOnlyTheEpochsUpToTheBest) {
  v1::Trial trial;
  trial.set_seconds(60);
  (*trial.mutable_metrics())["best_epoch"] = 1;
  (*trial.mutable_parameters())["epochs"].set_integer(30);
  (*trial.mutable_parameters())["patience"].set_integer(4);
  const FinalTime time(TimedSearch(), std::vector{Seconds(100)});
  EXPECT_THAT(time.Fit(std::vector(9, FinalCandidate::Of(trial))), ElementsAre(1, 1, 1));
}

TEST(FinalTime, AGridOrASearchWithNoTimeLimitKeepsEveryMember) {
  v1::Spec grid = TimedSearch();
  grid.set_method(v1::METHOD_GRID);
  v1::Spec untimed = TimedSearch();
  untimed.clear_max_duration_seconds();
  EXPECT_TRUE(LimitsFinalTime(TimedSearch()));
  EXPECT_FALSE(LimitsFinalTime(grid));
  EXPECT_FALSE(LimitsFinalTime(untimed));
}

std::vector<v1::Epoch> CurveOf(const std::vector<double>& mase, const std::vector<double>& loss) {
  std::vector<v1::Epoch> curve(mase.size());
  for (Index i = 0; i < std::ssize(curve); ++i) {
    curve[i].set_epoch(i + 1);
    (*curve[i].mutable_metrics())["val_mase"] = mase[i];
    (*curve[i].mutable_metrics())["val_loss"] = loss[i];
  }
  return curve;
}

TEST(Shortcuts, AreTheEarlierEpochsThatScoredNearlyAsWell) {
  const std::vector<double> scores{1.3, 1.04, 1.06, 1.01, 1, 1.02};
  EXPECT_THAT(FindShortcuts(CurveOf(scores, scores), 5, "val_loss", nullptr), ElementsAre(2, 4));
  EXPECT_THAT(FindShortcuts(CurveOf({1, 1}, {1.2, 1}), 2, "val_loss", nullptr), IsEmpty());
  EXPECT_THAT(FindShortcuts(CurveOf({1.2, 1}, {1, 1}), 2, "val_loss", nullptr), IsEmpty());
  EXPECT_THAT(FindShortcuts({}, 5, "val_loss", nullptr), IsEmpty());
}

TEST(Shortcuts, KeepMostOfANarrowLeadOverTheBaseline) {
  const std::vector<double> scores{1.04, 1.02, 1.005, 1};
  v1::Baseline baseline;
  (*baseline.mutable_metrics())["val_mase"] = 1.03;
  EXPECT_THAT(FindShortcuts(CurveOf(scores, scores), 4, "val_mase", &baseline), ElementsAre(3));
}

}  // namespace
}  // namespace trawl::client
