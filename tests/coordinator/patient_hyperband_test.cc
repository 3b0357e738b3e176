#include <gtest/gtest.h>

#include <initializer_list>
#include <memory>

#include "coordinator/search/stopping_rule.h"
#include "tests/coordinator/specs.h"

namespace trawl::coordinator {
namespace {

class PatientHyperbandTest : public testing::Test {
 protected:
  void Start(std::initializer_list<Index> patiences, Index min_iter) {
    v1::Spec spec = Grid({8}, {50});
    AddChoices(spec, "patience", patiences);
    spec.mutable_hyperband()->set_min_iter(min_iter);
    spec.mutable_hyperband()->set_eta(3);
    rule = MakeStoppingRule(spec);
  }

  // Tells the rule a run's scores from its first epoch on, and returns where it has lost.
  std::optional<Index> Train(Index run, std::initializer_list<double> scores) const {
    Index epoch = 0;
    for (const double score : scores) rule->Tell(run, ++epoch, score);
    return rule->RungLost(run);
  }

  // Lets a run pass the first rung, whatever its score there.
  void AddPoorRuns() const {
    for (Index run = 100; run < 120; ++run) Train(run, {99});
  }

  std::unique_ptr<StoppingRule> rule;
};

TEST_F(PatientHyperbandTest, RunsAreRankedByTheirBestEpochsOnlyIfAllHavePatience) {
  Start({5}, /*min_iter=*/3);
  Train(1, {3, 3, 2});
  EXPECT_EQ(Train(2, {4, 1, 9}), std::nullopt);
  EXPECT_EQ(rule->RungLost(1), 3);

  Start({0, 5}, /*min_iter=*/3);
  Train(1, {3, 3, 2});
  EXPECT_EQ(Train(2, {4, 1, 9}), 3);
}

TEST_F(PatientHyperbandTest, ARunThatLevelsOffStopsOnceABetterOneHasFinished) {
  Start({3}, /*min_iter=*/1);
  AddPoorRuns();
  Train(1, {1, 5, 5});
  EXPECT_EQ(Train(2, {2, 2.05}), std::nullopt);
  EXPECT_EQ(Train(1, {1, 5, 5, 5}), std::nullopt);
  EXPECT_EQ(rule->RungLost(2), 2);
  EXPECT_EQ(Train(3, {3, 2}), std::nullopt);
  EXPECT_EQ(Train(4, {0.5, 0.51}), std::nullopt);
}

TEST_F(PatientHyperbandTest, ARunWhoseScoresSwingHasNotLevelledOff) {
  Start({5}, /*min_iter=*/1);
  AddPoorRuns();
  for (Index run = 200; run < 212; ++run) Train(run, {98, 98, 98});
  Train(1, {-9, 5, 5, 5, 5, 5});
  EXPECT_EQ(Train(2, {2, 3, 2.05}), std::nullopt);
  EXPECT_EQ(Train(3, {-2, -1.5}), std::nullopt);
  EXPECT_EQ(Train(4, {-2, -1.95}), 2);
  // Only the epochs since its best count.
  EXPECT_EQ(Train(5, {9, 1, 1.01, 1.02}), 4);
}

TEST_F(PatientHyperbandTest, ASlowRunThatStillImprovesOutlastsAFastOneThatHasFinished) {
  Start({3}, /*min_iter=*/1);
  AddPoorRuns();
  for (Index run = 200; run < 206; ++run) Train(run, {98, 98, 98});
  Train(1, {1, 5, 5, 5});
  EXPECT_EQ(Train(2, {5, 4, 3, 2, 1.8, 1.6, 1.4, 1.5}), std::nullopt);
}

TEST_F(PatientHyperbandTest, TheLeaderIsNotStoppedForItsPlaceAtAnEarlierRung) {
  Start({5}, /*min_iter=*/3);
  Train(1, {9, 8, 7, 1});
  Train(2, {4, 3, 2});
  EXPECT_EQ(rule->RungLost(1), std::nullopt);
  Train(2, {4, 3, 2, 0.5});
  EXPECT_EQ(rule->RungLost(1), 3);
}

TEST_F(PatientHyperbandTest, NoRunStopsBeforeTheFirstRung) {
  Start({3}, /*min_iter=*/9);
  Train(1, {1, 5, 5, 5});
  EXPECT_EQ(Train(2, {2, 2, 2}), std::nullopt);
}

}  // namespace
}  // namespace trawl::coordinator
