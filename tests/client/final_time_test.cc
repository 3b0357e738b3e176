#include "client/models/final_time.h"

#include <gmock/gmock.h>

namespace trawl::client {
namespace {

using testing::ElementsAre;

// Its final forecast has 60 seconds.
v1::Spec TimedSearch() {
  v1::Spec spec;
  spec.set_method(v1::METHOD_RANDOM);
  spec.set_max_duration_seconds(100);
  spec.set_ensemble(24);
  return spec;
}

// Returns the epochs of the final forecast's members, of trials that took `seconds` for 10 epochs.
std::vector<double> FinalEpochs(const v1::Spec& spec, double searched,
                                const std::vector<double>& seconds) {
  std::vector<v1::Trial> trials(seconds.size());
  for (std::size_t i = 0; i < trials.size(); ++i) {
    trials[i].set_seconds(seconds[i]);
    (*trials[i].mutable_metrics())["best_epoch"] = 10;
  }
  const FinalTime time(spec, Seconds(searched));
  const std::vector<v1::Trial> members = time.Shorten(time.Select(trials));
  std::vector<double> epochs;
  epochs.reserve(members.size());
  for (const v1::Trial& member : members) epochs.push_back(member.metrics().at("best_epoch"));
  return epochs;
}

TEST(FinalTime, TakesAsManyMembersAsTheSearchsSlotsCanTrain) {
  const std::vector<double> seconds(20, 29);
  EXPECT_THAT(FinalEpochs(TimedSearch(), 101, seconds), ElementsAre(10, 10));
  EXPECT_THAT(FinalEpochs(TimedSearch(), 180, seconds), ElementsAre(10, 10, 10, 10));
  EXPECT_EQ(FinalEpochs(TimedSearch(), 780, seconds).size(), 16);
}

TEST(FinalTime, ShortensMembersThatNearlyFit) {
  EXPECT_THAT(FinalEpochs(TimedSearch(), 190, {37, 37, 37, 37, 37}), ElementsAre(8, 8, 8, 8));
}

TEST(FinalTime, OnASlowMachineEachSlotStillTrainsAMember) {
  EXPECT_THAT(FinalEpochs(TimedSearch(), 160, {100, 50}), ElementsAre(6, 10));
  EXPECT_THAT(FinalEpochs(TimedSearch(), 0, {5000, 1}), ElementsAre(1));
}

TEST(FinalTime, CountsOnlyTheEpochsUpToTheBest) {
  v1::Trial trial;
  trial.set_seconds(60);
  (*trial.mutable_metrics())["best_epoch"] = 1;
  (*trial.mutable_parameters())["epochs"].set_integer(30);
  (*trial.mutable_parameters())["patience"].set_integer(4);
  EXPECT_EQ(FinalTime(TimedSearch(), Seconds(100)).Select(std::vector(9, trial)).size(), 3);
}

TEST(FinalTime, AGridOrASearchWithNoTimeLimitKeepsEveryMember) {
  v1::Spec grid = TimedSearch();
  grid.set_method(v1::METHOD_GRID);
  v1::Spec untimed = TimedSearch();
  untimed.clear_max_duration_seconds();
  for (const v1::Spec& spec : {grid, untimed})
    EXPECT_THAT(FinalEpochs(spec, 270, {90, 90, 90}), ElementsAre(10, 10, 10));
}

}  // namespace
}  // namespace trawl::client
