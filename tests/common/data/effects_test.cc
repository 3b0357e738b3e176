#include "common/preprocessing/effects/effects.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>
#include <functional>
#include <numbers>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "common/base/random.h"
#include "common/preprocessing/series.h"
#include "common/scoring/metrics.h"

namespace trawl {
namespace {

constexpr Index kOneDay = 86'400'000;
constexpr Index kHeldOut = 28;

struct Row {
  double target = 0;
  double known = 0;
};

// Daily series from a Thursday, with one known column. The last rows of each are held out.
Dataset Panel(Index series, Index rows, const std::function<Row(Index, Index)>& row_of) {
  Dataset dataset{.columns = {"sales"}, .season = 7, .known = {.columns = {{.name = "known"}}}};
  for (Index s = 0; s < series; ++s) {
    for (Index day = 0; day < rows; ++day) {
      const Row row = row_of(s, day);
      dataset.values.push_back(row.target);
      dataset.known.values.push_back(row.known);
      dataset.times.push_back(day * kOneDay);
    }
    dataset.groups.push_back({.name = std::to_string(s),
                              .rows = {s * rows, (s + 1) * rows},
                              .split = {.train = rows - kHeldOut, .validation = kHeldOut}});
    dataset.split.train += rows - kHeldOut;
    dataset.split.validation += kHeldOut;
    dataset.known.future.push_back(0);
  }
  return dataset;
}

double Promotion(Index series, Index day) {
  return Random(1).Fork(series).Uniform(day) < 0.15 ? 1 : 0;
}

double DailyNoise(Index series, Index day) { return Random(2).Fork(series).Bell(day); }

// It grows and has a week's pattern, and each series is three times the one before.
double Usual(Index series, Index day) {
  const auto t = static_cast<double>(day);
  return 20 * std::pow(3, series) * (1 + (t / 300)) *
         (1 + (0.3 * std::sin(t * 2 * std::numbers::pi / 7))) *
         (1 + (0.08 * DailyNoise(series, day)));
}

Row Lifted(Index series, Index day) {
  const double promotion = Promotion(series, day);
  return {Usual(series, day) * (1 + (0.8 * promotion)), promotion};
}

Effects Fit(const Dataset& dataset, bool with_calendar = false) {
  return {dataset, DatasetProfile(dataset), with_calendar};
}

Effect EffectOf(const Effects& effects, const Dataset& dataset, Index series, double known,
                Index day = 0) {
  std::vector<double> inputs;
  ReadInputs({&known, 1}, day * kOneDay, inputs);
  return effects.At(effects.ResponseOf(series, dataset, dataset.groups[series].rows), inputs);
}

double Factor(const Dataset& dataset, Index series, double known = 1, double usual = 0) {
  const Effects effects = Fit(dataset);
  return EffectOf(effects, dataset, series, known).factor /
         EffectOf(effects, dataset, series, usual).factor;
}

TEST(Effects, AProportionalLiftIsAFactor) {
  const Dataset dataset = Panel(3, 400, Lifted);
  for (Index s = 0; s < 3; ++s) EXPECT_NEAR(Factor(dataset, s), 1.8, 0.05);
}

TEST(Effects, AFixedLiftIsAShiftWhateverTheSeriesSize) {
  const Dataset dataset = Panel(2, 400, [](Index s, Index day) {
    return Row{Usual(s, day) + (40 * Promotion(s, day)), Promotion(s, day)};
  });
  for (Index s = 0; s < 2; ++s) EXPECT_NEAR(EffectOf(Fit(dataset), dataset, s, 1).shift, 40, 3);
}

TEST(Effects, ZerosAndANegativeCellLeaveItAFactor) {
  const Dataset dataset = Panel(3, 400, [](Index s, Index day) {
    Row row = Lifted(s, day);
    if (s == 0 && day == 50) row.target = -30;
    if (s == 1 && (day < 100 || day % 41 == 0)) row.target = 0;
    return row;
  });
  for (Index s = 0; s < 3; ++s) EXPECT_NEAR(Factor(dataset, s), 1.8, 0.12);
}

TEST(Effects, ASeriesThatIsOftenNegativeIsShiftedAlone) {
  const Dataset dataset = Panel(3, 400, [](Index s, Index day) {
    return s > 0 ? Lifted(s, day)
                 : Row{DailyNoise(s, day) + (5 * Promotion(s, day)), Promotion(s, day)};
  });
  EXPECT_NEAR(EffectOf(Fit(dataset), dataset, 0, 1).shift, 5, 0.4);
  EXPECT_NEAR(Factor(dataset, 1), 1.8, 0.05);
}

TEST(Effects, SmallCountsGiveTheLiftOfTheirMean) {
  const Dataset dataset = Panel(20, 400, [](Index s, Index day) {
    double count = 0;
    for (Index customer = 0; customer < 20; ++customer) {
      const double draw = Random(3).Fork(s).Fork(day).Uniform(customer);
      count += draw < 0.06 * (1 + (2 * Promotion(s, day))) ? 1 : 0;
    }
    return Row{count, Promotion(s, day)};
  });
  EXPECT_NEAR(Factor(dataset, 0), 3, 0.25);
}

TEST(Effects, EachSeriesHasItsOwnLiftAndAFirstCampaignThePools) {
  const Dataset dataset = Panel(6, 400, [](Index s, Index day) {
    const double promotion = s == 0 ? 0 : Promotion(s, day);
    return Row{Usual(s, day) * (1 + (0.2 * static_cast<double>(s) * promotion)), promotion};
  });
  EXPECT_NEAR(Factor(dataset, 1), 1.2, 0.05);
  EXPECT_NEAR(Factor(dataset, 5), 2, 0.08);
  EXPECT_NEAR(Factor(dataset, 0), 1.57, 0.08);
}

TEST(Effects, ANewSeriesGetsThePooledShiftAtItsOwnSize) {
  const Dataset dataset = Panel(3, 400, [](Index s, Index day) {
    return Row{Usual(s, day) + (20 * std::pow(3, s) * Promotion(s, day)), Promotion(s, day)};
  });
  const Effects effects = Fit(dataset);
  const Dataset kiosk{.columns = {"sales"},
                      .values = {2, 2, 2},
                      .known = {.columns = dataset.known.columns, .values = {0, 0, 0}}};
  std::vector<double> inputs;
  ReadInputs(std::vector{1.0}, 0, inputs);
  EXPECT_NEAR(effects.At(effects.ResponseOf({}, kiosk, {0, 3}), inputs).shift, 1.13, 0.1);
}

TEST(Effects, ATrendIsNotTakenForAPricesEffect) {
  for (const Index rises_every : {1, 60}) {
    const Dataset dataset = Panel(1, 600, [&](Index s, Index day) {
      return Row{Usual(s, day), 10 + (static_cast<double>(day - (day % rises_every)) / 200)};
    });
    const Effects effects = Fit(dataset);
    const auto at = [&](double price) {
      return effects.empty() ? 40 : EffectOf(effects, dataset, 0, price).AppliedTo(40);
    };
    // Sales triple while the price goes from the one to the other.
    EXPECT_NEAR(at(13) / at(10), 1, 0.15) << rises_every;
  }
}

// Under two years of a yearly wave, in weekly rows. Every series peaks shortly before the last
// training row, and no column says so.
Dataset Stores(Index series, const std::function<double(Index, Index)>& known_of,
               double effect = 0) {
  Dataset dataset = Panel(series, 100 + kHeldOut, [&](Index s, Index week) {
    const double wave = std::cos(static_cast<double>(week - 46) * 2 * std::numbers::pi / 52);
    const double known = known_of(s, week);
    return Row{1000 * (1 + (0.08 * wave)) * (week % 52 == 46 ? 1.5 : 1) *
                   std::exp((0.03 * DailyNoise(s, week)) + (effect * known)),
               known};
  });
  dataset.season = 52;
  return dataset;
}

double LateMarkdown(Index series, Index week) {
  return week < 92 ? 0 : Random(5).Fork(series).Uniform(week);
}

TEST(Effects, AnIndexThatDriftsGetsNoCreditForTheSeason) {
  for (const double wobble : {0.0, 0.5}) {
    const Dataset dataset = Stores(45, [&](Index s, Index week) {
      const auto t = static_cast<double>(week);
      return 130 + static_cast<double>(s) + (0.07 * t) + (wobble * std::sin(t / 9));
    });
    EXPECT_TRUE(Fit(dataset).empty()) << wobble;
  }
}

TEST(Effects, ANumberGetsNoCreditForAShockThatTheSeriesShare) {
  for (const Index series : {5, 45}) EXPECT_TRUE(Fit(Stores(series, LateMarkdown)).empty());
}

TEST(Effects, ANumberOfAFewWeeksKeepsAClearEffect) {
  const Dataset dataset = Stores(45, LateMarkdown, 0.5);
  // The peak falls within those eight weeks, so a little of it counts as the markdown's.
  EXPECT_NEAR(EffectOf(Fit(dataset), dataset, 0, 0.8).AppliedTo(1000), 1490, 200);
}

TEST(Effects, APriceThatJumpsAFewTimesKeepsItsEffect) {
  const Dataset dataset = Panel(1, 600, [](Index s, Index day) {
    const double price = std::pow(1.2, (day + 70) / 200);
    return Row{Usual(s, day) / price, price};
  });
  EXPECT_NEAR(Factor(dataset, 0, 1.44, 1.2), 1 / 1.2, 0.06);
}

TEST(Effects, OneWrongPriceSpoilsNoCurve) {
  for (const double wrong : {0, 2200}) {
    const Dataset dataset = Panel(3, 400, [&](Index s, Index day) {
      const double share = 0.9 + (0.2 * Random(4).Fork(s).Uniform(day / 3));
      return Row{Usual(s, day) / share / share,
                 s == 0 && day == 100 ? wrong : share * std::pow(10, s)};
    });
    for (Index s = 0; s < 3; ++s) {
      const double list = std::pow(10, s);
      EXPECT_NEAR(Factor(dataset, s, 0.9 * list, 1.1 * list), 1.49, 0.08) << wrong << " in " << s;
    }
  }
}

TEST(Effects, OneDeepDiscountIsNoStray) {
  const Dataset dataset = Panel(1, 400, [](Index s, Index day) {
    const double price = day == 100 ? 0.5 : 0.95 + (0.1 * Random(4).Uniform(day));
    return Row{Usual(s, day) / price / price, price};
  });
  EXPECT_NEAR(Factor(dataset, 0, 0.5, 1), 4, 1);
}

TEST(Effects, AHolidayClosesOnlyTheShopsThatCloseOnIt) {
  const Dataset dataset = Panel(3, 400, [](Index s, Index day) {
    const double holiday = day % 20 == 1 ? 1 : 0;
    return Row{Usual(s, day) * (s < 2 ? 1 - holiday : 1), holiday};
  });
  EXPECT_EQ(Factor(dataset, 0), 0);
  EXPECT_NEAR(Factor(dataset, 2), 1, 0.05);
}

TEST(Effects, APricesCurveIsSharedByProductsOfAnyPrice) {
  const Dataset dataset = Panel(4, 400, [](Index s, Index day) {
    const double share = s == 0 ? 1 : 0.6 + (0.8 * Random(4).Fork(s).Uniform(day / 3));
    return Row{Usual(s, day) / share / share, share * std::pow(10, s)};
  });
  EXPECT_NEAR(Factor(dataset, 2, 70, 100), 1 / 0.49, 0.1);
  EXPECT_NEAR(Factor(dataset, 2, 130, 100), 1 / 1.69, 0.04);
  EXPECT_NEAR(Factor(dataset, 0, 0.7, 1), 1 / 0.49, 0.15);
}

TEST(Effects, PromotionsThatFavourTheBestDaysGetNoCreditForThem) {
  const Dataset dataset = Panel(1, 600, [](Index s, Index day) {
    const double promotion = day % 7 == 2 ? Promotion(s, day / 2) : 0;
    return Row{Usual(s, day) * (1 + (0.5 * promotion)), promotion};
  });
  EXPECT_NEAR(Factor(dataset, 0), 1.5, 0.06);
}

TEST(Effects, APromotionThatSetsTheSeasonIsStillCredited) {
  const Dataset dataset = Panel(1, 400, [](Index s, Index day) {
    const double promotion = day % 7 == 0 ? 1 : 0;
    return Row{100 + (3 * DailyNoise(s, day)) + (50 * promotion), promotion};
  });
  EXPECT_NEAR(EffectOf(Fit(dataset), dataset, 0, 1).AppliedTo(100), 150, 3);
}

TEST(Effects, AnExactRelationIsFound) {
  const Dataset dataset = Panel(1, 200, [](Index s, Index day) {
    return Row{10 + (5 * Promotion(s, day)), Promotion(s, day)};
  });
  EXPECT_NEAR(EffectOf(Fit(dataset), dataset, 0, 1).AppliedTo(10), 15, 0.01);
}

TEST(Effects, AClosedShopSellsNothing) {
  const Dataset dataset = Panel(2, 300, [](Index s, Index day) {
    return Row{Usual(s, day) * (1 - Promotion(s, day)), 1 - Promotion(s, day)};
  });
  EXPECT_EQ(EffectOf(Fit(dataset), dataset, 1, 0).AppliedTo(100), 0);
  EXPECT_EQ(EffectOf(Fit(dataset), dataset, 1, 1).AppliedTo(100), 100);
}

TEST(Effects, ACategoryThatTrainingLacksIsTheUsualOne) {
  Dataset dataset = Panel(1, 400, [](Index s, Index day) {
    const Row row = Lifted(s, day);
    return day > 390 ? Row{1000, 2} : Row{row.target, 1 - row.known};
  });
  dataset.known.columns[0].categories = {"flyer", "none", "television"};
  EXPECT_NEAR(Factor(dataset, 0, 0, 1), 1.8, 0.06);
  EXPECT_EQ(Factor(dataset, 0, 2, 1), 1);
}

TEST(Effects, TheCalendarCountsOnlyWhereTheSeasonDoesNotCoverIt) {
  std::vector<double> inputs;
  Dataset dataset = Panel(1, 1200, [&](Index s, Index day) {
    ReadInputs({}, day * kOneDay, inputs);
    return Row{Usual(s, day) * (inputs[2] == 12 ? 1.5 : 1), 0};
  });
  const Effects effects = Fit(dataset, true);
  EXPECT_NEAR(
      EffectOf(effects, dataset, 0, 0, 350).factor / EffectOf(effects, dataset, 0, 0, 320).factor,
      1.5, 0.08);
  EXPECT_TRUE(Fit(dataset, false).empty());

  dataset = Panel(1, 1200, [](Index s, Index day) { return Row{Usual(s, day), 0}; });
  EXPECT_TRUE(Fit(dataset, true).empty());
  dataset.season = 1;
  EXPECT_TRUE(Fit(dataset, true).uses_calendar());
}

TEST(Effects, NoHeldOutRowChangesWhatIsTrainedOn) {
  const Dataset dataset = Panel(1, 300, Lifted);
  Dataset changed = dataset;
  for (Index row = dataset.split.train; row < dataset.rows(); ++row) {
    changed.values[row] *= 7;
    changed.known.values[row] = 5;
  }
  const auto training_values = [](const Dataset& rows) {
    std::vector<float> values = Series(rows, false, true).values();
    values.resize(rows.split.train);
    return values;
  };
  EXPECT_EQ(training_values(changed), training_values(dataset));
}

TEST(Effects, BaselinesAreOfTheTrueValues) {
  const Dataset dataset = Panel(2, 300, Lifted);
  Dataset without = dataset;
  without.known = {};
  const std::vector<Baseline> baselines = ScoreBaselines(Series(without));
  for (std::size_t b = 0; b < baselines.size(); ++b)
    EXPECT_EQ(ScoreBaselines(Series(dataset))[b].metrics, baselines[b].metrics);
}

TEST(Effects, KnownColumnsAreStoredAndChecked) {
  Dataset dataset = Panel(2, 40, Lifted);
  dataset.known.columns[0] = {.name = "kind", .categories = {"", "flyer"}, .fallback = 0.0};
  dataset.known.future[1] = NAN;
  const std::string bytes = EncodeDataset(dataset);
  EXPECT_EQ(EncodeDataset(DecodeDataset(bytes)), bytes);
  dataset.known.values[3] = 2;
  EXPECT_THROW(DecodeDataset(EncodeDataset(dataset)), Error);
}

}  // namespace
}  // namespace trawl
