#include "common/data/season.h"

#include <gtest/gtest.h>

#include <chrono>
#include <cmath>
#include <functional>
#include <limits>
#include <numbers>

#include "common/base/random.h"

namespace trawl {
namespace {

constexpr Index kMinute = 60'000;
constexpr Index kHour = 60 * kMinute;
constexpr Index kDay = 24 * kHour;

template <typename Function>
auto Tabulate(Index rows, Function function) {
  std::vector<decltype(function(rows))> values(rows);
  for (Index row = 0; row < rows; ++row) values[row] = function(row);
  return values;
}

std::vector<double> Noise(Index rows, int seed = 0) {
  return Tabulate(rows, [random = Random(seed)](Index row) { return random.Bell(row); });
}

std::vector<double> Walk(Index rows, int seed = 0) {
  double level = 0;
  return Tabulate(rows,
                  [&, random = Random(seed)](Index row) { return level += random.Bell(row); });
}

std::vector<double> Sine(Index rows, double period, double noise = 0, int seed = 0) {
  return Tabulate(rows, [&](Index row) {
    return std::sin(2 * std::numbers::pi * row / period) + (noise * Random(seed).Bell(row));
  });
}

// Times at a fixed step from the start of 1970, less those at which the source is closed.
std::vector<Index> Every(Index step, Index rows, const std::function<bool(Index)>& open = {}) {
  std::vector<Index> times;
  for (Index time = 0; std::ssize(times) < rows; time += step) {
    if (!open || open(time)) times.push_back(time);
  }
  return times;
}

// The first days of months, starting before 1970.
std::vector<Index> EveryMonths(int step, Index rows) {
  return Tabulate(rows, [&](Index row) -> Index {
    const auto date = (std::chrono::year(1965) / 1 / 1) + std::chrono::months(row * step);
    return std::chrono::sys_days(date).time_since_epoch().count() * kDay;
  });
}

// 1 January 1970 was a Thursday.
bool IsWeekday(Index time) { return ((time / kDay) + 3) % 7 < 5; }

Index SeasonIn(std::vector<double> values, std::span<const Index> times = {}) {
  return FindSeason(std::vector<SeriesRows>{{std::move(values), times}});
}

Index SeasonOfWalkAt(const std::vector<Index>& times) {
  return SeasonIn(Walk(std::ssize(times)), times);
}

TEST(Season, IsTheCalendarsEvenIfTheValuesDoNotRepeat) {
  EXPECT_EQ(SeasonOfWalkAt(EveryMonths(1, 60)), 12);
  EXPECT_EQ(SeasonOfWalkAt(EveryMonths(3, 20)), 4);
  EXPECT_EQ(SeasonOfWalkAt(Every(7 * kDay, 100)), 52);
  EXPECT_EQ(SeasonOfWalkAt(Every(14 * kDay, 100)), 26);
  EXPECT_EQ(SeasonOfWalkAt(Every(kDay, 100)), 7);
  EXPECT_EQ(SeasonOfWalkAt(Every(kHour, 100)), 24);
  EXPECT_EQ(SeasonOfWalkAt(Every(15 * kMinute, 500)), 96);
  EXPECT_EQ(SeasonOfWalkAt(Every(1000, 200'000)), 86'400);
}

TEST(Season, CountsOnlyTheRowsOfOpenDaysAndHours) {
  const auto works = [](Index time) { return IsWeekday(time) && time / kDay % 37 != 0; };
  EXPECT_EQ(SeasonOfWalkAt(Every(kDay, 300, works)), 5);
  // These seven hours span midnight, as a distant market's do.
  const auto trades = [](Index time) { return IsWeekday(time) && ((time / kHour) + 3) % 24 < 7; };
  EXPECT_EQ(SeasonOfWalkAt(Every(kHour, 300, trades)), 7);
}

TEST(Season, IsNoneForStepsThatTheCalendarDoesNotRepeat) {
  EXPECT_EQ(SeasonOfWalkAt(EveryMonths(12, 50)), 1);
  EXPECT_EQ(SeasonOfWalkAt(Every(7 * kHour, 200)), 1);
  EXPECT_EQ(SeasonOfWalkAt(std::vector<Index>(50, kDay)), 1);
}

TEST(Season, NeedsOneAndAHalfOfTheCalendars) {
  EXPECT_EQ(SeasonOfWalkAt(EveryMonths(1, 17)), 1);
  EXPECT_EQ(SeasonOfWalkAt(EveryMonths(1, 18)), 12);
  EXPECT_EQ(SeasonIn(Sine(60, 4), Every(7 * kDay, 60)), 4);
}

TEST(Season, IsDecidedByTheLongerSeries) {
  const std::vector<Index> times = EveryMonths(1, 48);
  std::vector<SeriesRows> series;
  for (const Index rows : {0, 1, 48, 3, 40, 30})
    series.push_back({Noise(rows), std::span(times).first(rows)});
  EXPECT_EQ(FindSeason(series), 12);
}

TEST(Season, FollowsValuesThatClearlyRepeatAtAnotherPeriod) {
  EXPECT_EQ(SeasonIn(Sine(600, 10, 0.2), Every(kDay, 600)), 10);
  EXPECT_EQ(SeasonIn(Sine(2000, 60, 0.2), Every(kHour, 2000)), 60);
}

TEST(Season, IsAYearIfDailyValuesRepeatAtNearlyThat) {
  EXPECT_EQ(SeasonIn(Sine(2000, 355, 0.05), Every(kDay, 2000)), 365);
  EXPECT_EQ(SeasonIn(Sine(2000, 255, 0.05), Every(kDay, 2000, IsWeekday)), 261);
}

TEST(Season, StaysTheCalendarsIfTheValuesRepeatAtItToo) {
  EXPECT_EQ(SeasonIn(Sine(600, 12, 0.2), Every(kHour, 600)), 24);
}

TEST(Season, OfAnUndatedSineIsItsPeriod) {
  for (const Index period : {4, 7, 12, 24, 100}) {
    EXPECT_EQ(SeasonIn(Sine(5 * period / 2, period)), period);
    EXPECT_EQ(SeasonIn(Sine(2000, period)), period);
    EXPECT_EQ(SeasonIn(Sine(2000, period, 0.5)), period);
  }
}

TEST(Season, ShowsThroughATrendAnOutlierAndMissingValuesAtAnyMagnitude) {
  for (const double unit : {1e-200, 1.0, 1e200}) {
    std::vector<double> values = Sine(500, 24, 0.2);
    for (Index row = 0; row < 500; ++row) values[row] = unit * (values[row] + (0.01 * row));
    values[200] = unit * 1e6;
    values[0] = values[300] = std::numeric_limits<double>::quiet_NaN();
    EXPECT_EQ(SeasonIn(values), 24);
  }
}

TEST(Season, TooFaintForOneSeriesIsFoundInMany) {
  std::vector<SeriesRows> series(100);
  for (int seed = 0; seed < 100; ++seed) series[seed].values = Sine(72, 12, 2, seed);
  EXPECT_EQ(FindSeason(std::span(series).first(1)), 1);
  EXPECT_EQ(FindSeason(series), 12);
}

TEST(Season, IsNoneForUndatedNoiseAndRandomWalks) {
  for (int seed = 0; seed < 20; ++seed) {
    for (const Index rows : {30, 200, 1000}) {
      EXPECT_EQ(SeasonIn(Noise(rows, seed)), 1);
      EXPECT_EQ(SeasonIn(Walk(rows, seed)), 1);
    }
  }
}

TEST(Season, IsNoneForTrendsConstantsAndNoRows) {
  EXPECT_EQ(SeasonIn(Tabulate(300, [](Index row) { return 0.1 * row; })), 1);
  EXPECT_EQ(SeasonIn(Tabulate(300, [](Index row) { return std::exp(0.02 * row); })), 1);
  EXPECT_EQ(SeasonIn(std::vector<double>(300, 5)), 1);
  EXPECT_EQ(SeasonIn({}), 1);
  EXPECT_EQ(FindSeason({}), 1);
}

TEST(Season, OfAVeryLongSeriesIsThatOfItsLatestRows) {
  std::vector<double> values = Sine(500'000, 10);
  std::ranges::copy(Sine(10'000, 24), values.end() - 10'000);
  EXPECT_EQ(SeasonIn(values), 24);
}

}  // namespace
}  // namespace trawl
