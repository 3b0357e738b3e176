// Data sets of several series: their scales, patterns, windows, scores and folds.

#include "common/preprocessing/series.h"

#include <gmock/gmock.h>

#include <cmath>
#include <vector>

#include "common/preprocessing/fold.h"
#include "common/scoring/metrics.h"

namespace trawl {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;

using Values = std::vector<double>;

// Each series' last two rows are for validation.
Dataset PanelOf(const std::vector<Values>& all, Index season = 1) {
  Dataset dataset{.columns = {"y"}, .season = season};
  for (const Values& values : all) {
    const Index begin = dataset.rows();
    dataset.values.insert(dataset.values.end(), values.begin(), values.end());
    const Split split{.train = std::ssize(values) - 2, .validation = 2};
    dataset.groups.push_back(
        {.name = std::to_string(begin), .rows = {begin, dataset.rows()}, .split = split});
    dataset.split.train += split.train;
    dataset.split.validation += split.validation;
  }
  return dataset;
}

// Their training rows have means of 10 and 3,000, deviations of 2 and 1,000, and naive errors of
// twice those. Repeating the last value errs by 1 and 3, and by 4,000 and 0.
Dataset KioskAndMall() {
  return PanelOf({{8, 12, 8, 12, 8, 12, 8, 12, /**/ 13, 10},
                  {2000, 4000, 2000, 4000, 2000, 4000, 2000, 4000, /**/ 8000, 8000}});
}

TEST(Series, AreEachScaledByTheirOwnTrainingRows) {
  const Series series(KioskAndMall());
  EXPECT_EQ(series.target(8), 1.5);
  EXPECT_EQ(series.target(18), 5);
}

TEST(Series, CountEquallyInTheLossAndInMaseHoweverTheyAreScaled) {
  for (const bool common_scale : {false, true}) {
    const Metrics last = ScoreBaselines(Series(KioskAndMall(), common_scale)).front().metrics;
    EXPECT_NEAR(last.at("val_loss"), (((0.25 + 2.25) / 2) + (16.0 / 2)) / 2, 1e-3);
    EXPECT_NEAR(last.at("val_mase"), ((2.0 / 4) + (2000.0 / 2000)) / 2, 1e-4);
    EXPECT_NEAR(last.at("val_mae"), 4004.0 / 4, 1e-3);
    EXPECT_NEAR(last.at("val_rmse"), std::sqrt((1 + 9 + 16e6) / 4), 1e-3);
    EXPECT_NEAR(last.at("val_wape"), 4004.0 / 16'023, 1e-6);
  }
}

TEST(Series, ShareOneScaleAndOneScoreIfPooled) {
  Dataset dataset = KioskAndMall();
  dataset.pooled = true;
  const Series series(DecodeDataset(EncodeDataset(dataset)));
  const double variance = (1495.0 * 1495) + ((4 + 1e6) / 2);
  EXPECT_NEAR(series.target(18), (8000 - 1505) / std::sqrt(variance), 1e-6);
  EXPECT_NEAR(ScoreBaselines(series).front().metrics.at("val_loss"), (10 + 16e6) / 4 / variance,
              1e-6);
}

TEST(Series, HaveTheBaselineThatDoesBestOnTheValidationPart) {
  const auto best = [](const Values& values) {
    const std::vector<Baseline> baselines = ScoreBaselines(Series(PanelOf({values}, /*season=*/2)));
    return baselines[BestBaseline(Task::kForecast, baselines)].name;
  };
  EXPECT_EQ(best({1, 2, 3, 4, 5, 6, 7, 8, /**/ 9, 10}), "last");
  EXPECT_EQ(best({1, 9, 2, 8, 1, 9, 2, 8, /**/ 2, 8}), "seasonal");
  EXPECT_EQ(best({1, 9, 2, 8, 1, 9, 2, 8, /**/ 5, 5}), "mean");
}

TEST(Series, ScoreAForecastBelowZeroAsZeroUnlessTheyHaveBeenNegative) {
  const auto error = [](double first) {
    const Series series(PanelOf({{first, 2, 1, 2, 1, 2, 1, 2, /**/ 1, 2}}));
    const Scale scale = series.profile().scales[0];
    ScoreSums sums = series.EmptySums(Part::kValidation);
    const auto minus_five = static_cast<float>((-5 - scale.mean) / scale.deviation);
    series.Score(Part::kValidation, {.origin = 8}, {&minus_five, 1}, sums);
    return PartMetrics(series, Part::kValidation, sums).at("val_mae");
  };
  EXPECT_NEAR(error(0), 1, 1e-5);
  EXPECT_NEAR(error(-1), 6, 1e-5);
}

TEST(Series, ThatAreShortConstantOrIntermittentAreLeftOutOfTrainingAndScores) {
  const Series series(PanelOf({{1, 2, 3, 4, 5, 6, 7, 8, /**/ 9, 10},
                               {1, 2, 3, /**/ 4, 5},
                               {7, 7, 7, 7, 7, 7, 7, 7, /**/ 7, 9},
                               {0, 5, 0, 0, 0, 3, 0, 0, /**/ 0, 4}}));
  std::vector<Pattern> patterns;
  for (const SeriesProfile& one : series.profile().series) patterns.push_back(one.pattern);
  EXPECT_THAT(patterns, ElementsAre(Pattern::kRegular, Pattern::kShort, Pattern::kConstant,
                                    Pattern::kIntermittent));
  std::vector<Index> origins;
  series.List(Part::kTrain, 6, origins);
  EXPECT_THAT(origins, ElementsAre(6, 7));
  series.List(Part::kValidation, 6, origins);
  EXPECT_THAT(origins, ElementsAre(8, 9));
}

TEST(Series, WithZerosThatTheSeasonForetellsAreNotIntermittent) {
  EXPECT_EQ(PatternOf(Values{0, 0, 9, 0, 0, 8, 0, 0, 9, 0, 0, 7}, /*season=*/3, 8),
            Pattern::kRegular);
}

TEST(Series, PadAWindowThatStartsBeforeThemWithTheirFirstSeason) {
  const Series series(PanelOf({Values(10, 1), {1, 2, 3, 4, 5, 6, 7, 8, 9, 10}}, /*season=*/3));
  const auto rows = [&](Index origin) {
    std::vector<Index> read(8);
    for (Index t = 0; t < 8; ++t) read[t] = series.WindowOf(origin, 8).RowAt(t);
    return read;
  };
  EXPECT_THAT(rows(14), ElementsAre(12, 10, 11, 12, 10, 11, 12, 13));
  EXPECT_THAT(rows(12), ElementsAre(10, 10, 10, 10, 10, 10, 10, 11));
  EXPECT_THAT(rows(20), ElementsAre(12, 13, 14, 15, 16, 17, 18, 19));
}

TEST(Folds, EndSeriesWithTimesOnOneDate) {
  Dataset dataset = PanelOf({{1, 2, 3, 4, 5}, {1, 2, 3, 4}, {1, 2}});
  EXPECT_THAT(EndsBefore(dataset, 3), ElementsAre(2, 6, 9));
  dataset.times = {1, 2, 3, 4, 5, /**/ 4, 5, 6, 7, /**/ 6, 7};
  EXPECT_THAT(EndsBefore(dataset, 3), ElementsAre(4, 6, 9));
  EXPECT_THAT(InFold(dataset, {.trains_on_all = true, .periods_left_out = 3}).split,
              FieldsAre(5, 0, 0));
  EXPECT_THAT(InFold(dataset, {.trains_on_all = true}).split, FieldsAre(11, 0, 0));
}

}  // namespace
}  // namespace trawl
