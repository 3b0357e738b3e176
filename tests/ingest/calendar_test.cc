#include <gmock/gmock.h>

#include <chrono>
#include <cmath>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "common/preprocessing/profile.h"
#include "ingest/calendar/dates.h"
#include "ingest/datasets/absent_rows.h"

namespace trawl::ingest {
namespace {

using namespace std::chrono_literals;
namespace chrono = std::chrono;
using chrono::sys_days;
using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Time = chrono::sys_time<chrono::milliseconds>;
using TimeList = std::vector<Time>;
using Filter = std::function<bool(Time)>;

constexpr chrono::days kOneDay(1);

constexpr Time On(chrono::year_month_day date) { return sys_days(date); }
// NOLINTNEXTLINE(bugprone-random-generator-seed): a test must draw the same numbers every time.
std::mt19937 FixedDraws() { return std::mt19937(1); }
chrono::weekday WeekdayOf(Time time) { return floor<chrono::days>(time); }
chrono::milliseconds ClockOf(Time time) { return time - floor<chrono::days>(time); }
bool IsWeekday(Time time) { return WeekdayOf(time).iso_encoding() <= 5; }

TimeList Every(chrono::milliseconds step, Time first, Time last, const Filter& wanted = nullptr) {
  TimeList times;
  for (Time time = first; time <= last; time += step) {
    if (!wanted || wanted(time)) times.push_back(time);
  }
  return times;
}

// Loses about `percent` of the times, but neither the first nor the last.
TimeList Losing(const TimeList& times, unsigned percent, unsigned seed) {
  std::mt19937 draws(seed);
  TimeList kept;
  for (const Time time : times) {
    if (time == times.front() || time == times.back() || draws() % 100 >= percent)
      kept.push_back(time);
  }
  return kept;
}

SeriesTable SeriesOf(const TimeList& times, const std::string& name = "") {
  SeriesTable series{.name = name, .table = {.file = "a.csv", .rows = std::ssize(times)}};
  series.table.columns.push_back({.name = "y", .values = std::vector<double>(times.size(), 1)});
  for (const Time time : times) series.table.times.push_back(time.time_since_epoch().count());
  return series;
}

// Some series after reading.
struct Filled {
  explicit Filled(std::vector<SeriesTable> series, const Dialect& dialect = {},
                  const Dataset* model = nullptr)
      : trained_on(model) {
    std::vector<SeriesTable*> pointers;
    for (SeriesTable& one : series) {
      pointers.push_back(&one);
      added -= one.table.rows;
    }
    FillAbsentRows(pointers, dialect, trained_on, "a.csv", notes);
    std::vector<std::int32_t> offsets;
    for (const SeriesTable& one : series) {
      const Table& table = one.table;
      added += table.rows;
      data.groups.push_back({.name = one.name,
                             .rows = {data.rows(), data.rows() + table.rows},
                             .split = {.train = table.rows}});
      for (const double value : table.columns[0].values)
        data.values.push_back(std::isnan(value) ? 1 : value);
      data.times.insert(data.times.end(), table.times.begin(), table.times.end());
      offsets.insert(offsets.end(), table.offsets.begin(), table.offsets.end());
    }
    data.reading = OffsetsLine(offsets);
  }
  explicit Filled(const TimeList& times, const Dialect& dialect = {},
                  const Dataset* model = nullptr)
      : Filled(std::vector{SeriesOf(times)}, dialect, model) {}

  std::vector<std::string> Next(Index count) const {
    return DatasetTimes(data).NextTexts(count, trained_on);
  }

  const Dataset* trained_on;
  Dataset data{.columns = {"y"}};
  std::vector<std::string> notes;
  Index added = 0;
};

std::vector<std::string> Next(const TimeList& times, Index count) {
  return Filled(times).Next(count);
}

TimeList Monthly(chrono::year_month first, int months,
                 const std::function<sys_days(chrono::year_month)>& day_in) {
  TimeList times;
  for (int month = 0; month < months; ++month)
    times.emplace_back(day_in(first + chrono::months(month)));
  return times;
}

sys_days WeekdayUpTo(sys_days day) {
  while (!IsWeekday(day)) day -= kOneDay;
  return day;
}

// Berlin's offset from 2023 to 2024.
chrono::hours BerlinOffset(Time instant) {
  const bool summer = (instant >= On(2023y / 3 / 26) + 1h && instant < On(2023y / 10 / 29) + 1h) ||
                      (instant >= On(2024y / 3 / 31) + 1h && instant < On(2024y / 10 / 27) + 1h);
  return summer ? 2h : 1h;
}

Filled InBerlin(TimeList instants, bool with_offsets) {
  std::vector<std::int32_t> offsets;
  for (Time& time : instants) {
    const chrono::milliseconds offset = BerlinOffset(time);
    time += offset;
    if (with_offsets) offsets.push_back(static_cast<std::int32_t>(offset.count()));
  }
  SeriesTable series = SeriesOf(instants);
  series.table.offsets = offsets;
  return Filled(std::vector{series});
}

TEST(Calendar, DaysGoOnThroughALeapDay) {
  EXPECT_THAT(Next(Every(kOneDay, On(2024y / 1 / 1), On(2024y / 2 / 28)), 4),
              ElementsAre("2024-02-29", "2024-03-01", "2024-03-02", "2024-03-03"));
}

TEST(Calendar, AHolidayAmongTradingDaysIsAGapAndAWeekendIsNot) {
  const auto is_open = [](Time time) { return IsWeekday(time) && time != On(2024y / 1 / 15); };
  const Filled filled(Every(kOneDay, On(2023y / 12 / 1), On(2024y / 1 / 18), is_open));
  EXPECT_EQ(filled.added, 1);
  EXPECT_THAT(filled.notes,
              ElementsAre(AllOf(HasSubstr("2024-01-15"), HasSubstr("--absent zero"))));
  EXPECT_EQ(SeasonOf(filled.data), 5);
  EXPECT_THAT(filled.Next(3), ElementsAre("2024-01-19", "2024-01-22", "2024-01-23"));
  EXPECT_THAT(Next(Every(kOneDay, On(2024y / 1 / 1), On(2024y / 1 / 12), IsWeekday), 1),
              ElementsAre("2024-01-15"));
}

TEST(Calendar, TradingHoursSkipNightsAndWeekends) {
  const auto is_open = [](Time time) {
    return IsWeekday(time) && ClockOf(time) > 9h && ClockOf(time) < 16h;
  };
  const Filled filled(Every(1h, On(2024y / 1 / 1) + 30min, On(2024y / 2 / 2) + 15h, is_open));
  EXPECT_THAT(filled.notes, IsEmpty());
  EXPECT_THAT(filled.Next(3),
              ElementsAre("2024-02-02 15:30:00", "2024-02-05 09:30:00", "2024-02-05 10:30:00"));
}

TEST(Calendar, AWeekdayMayHaveHoursOfItsOwn) {
  const auto is_open = [](Time time) {
    const auto closing = WeekdayOf(time) == chrono::Saturday ? 12h : 18h;
    return WeekdayOf(time) != chrono::Sunday && ClockOf(time) >= 9h && ClockOf(time) < closing;
  };
  const Filled filled(Every(1h, On(2024y / 1 / 1), On(2024y / 2 / 3) + 10h, is_open));
  EXPECT_EQ(filled.added, 0);
  EXPECT_THAT(filled.Next(2), ElementsAre("2024-02-03 11:00:00", "2024-02-05 09:00:00"));
}

TEST(Calendar, AShopIsOpenOnTheDaysThatItHasKeptLately) {
  const auto shop = [](bool began) {
    return Every(kOneDay, On(2023y / 1 / 2), On(2024y / 3 / 2), [began](Time time) {
      return WeekdayOf(time) != chrono::Sunday || (time > On(2024y / 1 / 20)) == began;
    });
  };
  EXPECT_THAT(Next(shop(true), 1), ElementsAre("2024-03-03"));
  EXPECT_EQ(SeasonOf(Filled(shop(true)).data), 7);
  EXPECT_THAT(Next(shop(false), 1), ElementsAre("2024-03-04"));
}

TEST(Calendar, AnOutageIsNoClosing) {
  for (int day = 5; day <= 11; ++day) {
    const Filled filled(Every(1h, On(2024y / 3 / 4), On(2024y / 3 / 12) + 23h, [day](Time time) {
      return floor<chrono::days>(time) != On(2024y / 3 / day);
    }));
    EXPECT_EQ(filled.added, 24) << day;
    EXPECT_EQ(filled.Next(168).back(), "2024-03-19 23:00:00") << day;
  }
}

TEST(Calendar, RowsLostAtRandomAreGapsAndKeepTheSeason) {
  const TimeList hours = Every(1h, On(2024y / 1 / 1), On(2024y / 1 / 28) + 23h);
  const TimeList days = Every(kOneDay, On(2024y / 1 / 1), On(2024y / 6 / 30));
  for (unsigned seed = 0; seed < 40; ++seed) {
    const unsigned percent = 5 + (10 * (seed % 4));
    const Filled hourly(Losing(hours, percent, seed));
    EXPECT_EQ(hourly.data.rows(), std::ssize(hours)) << seed;
    EXPECT_EQ(SeasonOf(hourly.data), 24) << seed;
    EXPECT_EQ(hourly.Next(168).back(), "2024-02-04 23:00:00") << seed;
    const Filled daily(Losing(days, percent, seed));
    EXPECT_EQ(daily.data.rows(), std::ssize(days)) << seed;
    EXPECT_EQ(daily.Next(14).back(), "2024-07-14") << seed;
  }
}

TEST(Calendar, MonthsQuartersAndYearsKeepTheirDay) {
  const auto on = [](auto... dates) { return TimeList{On(dates)...}; };
  EXPECT_THAT(Next(on(1960y / 9 / 1, 1960y / 10 / 1, 1960y / 11 / 1), 2),
              ElementsAre("1960-12-01", "1961-01-01"));
  EXPECT_THAT(Next(on(2023y / 12 / 31, 2024y / 1 / 31, 2024y / 2 / 29), 2),
              ElementsAre("2024-03-31", "2024-04-30"));
  EXPECT_THAT(Next(on(2023y / 6 / 30, 2023y / 9 / 30), 2), ElementsAre("2023-12-31", "2024-03-31"));
  EXPECT_THAT(Next(on(2020y / 7 / 15, 2021y / 7 / 15), 1), ElementsAre("2022-07-15"));
  const TimeList months = Monthly(2018y / 1, 72, [](auto month) { return month / 1; });
  const Filled filled(Losing(months, 15, 1));
  EXPECT_EQ(filled.data.rows(), 72);
  EXPECT_THAT(filled.Next(1), ElementsAre("2024-01-01"));
}

TEST(Calendar, MonthsKeepToTheirWeekdays) {
  const auto last_weekday = [](auto month) { return WeekdayUpTo(month / chrono::last); };
  EXPECT_THAT(Next(Monthly(2022y / 1, 26, last_weekday), 4),
              ElementsAre("2024-03-29", "2024-04-30", "2024-05-31", "2024-06-28"));
  const auto third_friday = [](auto month) { return sys_days(month / chrono::Friday[3]); };
  EXPECT_THAT(Next(Monthly(2022y / 1, 26, third_friday), 2),
              ElementsAre("2024-03-15", "2024-04-19"));
}

TEST(Calendar, TwiceAMonthIsNotAFortnight) {
  const auto is_payday = [](Time time) {
    const auto date = [](Time at) { return chrono::year_month_day(floor<chrono::days>(at)).day(); };
    return date(time) == 15d || date(time + kOneDay) == 1d;
  };
  const Filled paydays(Every(kOneDay, On(2021y / 1 / 1), On(2023y / 12 / 31), is_payday));
  EXPECT_EQ(SeasonOf(paydays.data), 24);
  EXPECT_THAT(paydays.Next(4), ElementsAre("2024-01-15", "2024-01-31", "2024-02-15", "2024-02-29"));
  for (const int rows : {3, 6, 8, 100}) {
    const Time last = On(2024y / 1 / 26);
    EXPECT_THAT(Next(Every(14 * kOneDay, last - (rows * 14 * kOneDay), last), 3),
                ElementsAre("2024-02-09", "2024-02-23", "2024-03-08"));
  }
}

TEST(Calendar, AWeekThatAHolidayMovesKeepsItsPlace) {
  TimeList fridays = Every(7 * kOneDay, On(2023y / 1 / 6), On(2024y / 3 / 29));
  fridays[13] -= kOneDay;
  fridays[30] -= 4 * kOneDay;
  fridays[50] += 3 * kOneDay;
  fridays.back() -= kOneDay;
  const Filled filled(fridays);
  EXPECT_EQ(filled.added, 0);
  EXPECT_THAT(filled.Next(2), ElementsAre("2024-04-05", "2024-04-12"));
}

TEST(Calendar, ReadingsMayComeAtUnevenHours) {
  const auto is_read = [](Time time) {
    return ClockOf(time) == 7h || ClockOf(time) == 14h || ClockOf(time) == 21h + 30min;
  };
  const Filled thrice(Every(30min, On(2024y / 1 / 1), On(2024y / 2 / 1) + 15h, is_read));
  EXPECT_EQ(thrice.added, 0);
  EXPECT_EQ(SeasonOf(thrice.data), 3);
  EXPECT_THAT(thrice.Next(2), ElementsAre("2024-02-01 21:30:00", "2024-02-02 07:00:00"));

  std::mt19937 draws = FixedDraws();
  TimeList mornings = Every(kOneDay, On(2024y / 1 / 1) + 6h, On(2024y / 3 / 1) + 6h);
  for (Time& time : mornings) time += chrono::minutes(draws() % 400);
  mornings.erase(mornings.begin() + 20);
  const Filled daily(mornings);
  EXPECT_EQ(daily.added, 1);
  EXPECT_THAT(daily.Next(2), ElementsAre(HasSubstr("2024-03-02 "), HasSubstr("2024-03-03 ")));
}

TEST(Calendar, ALoggerThatIsSecondsLateKeepsItsStep) {
  std::mt19937 draws = FixedDraws();
  TimeList times = Every(10min, On(2024y / 1 / 1), On(2024y / 1 / 5));
  for (Time& time : times) time += chrono::seconds(draws() % 8);
  times.erase(times.begin() + 100, times.begin() + 103);
  const Filled filled(times);
  EXPECT_EQ(filled.added, 3);
  EXPECT_THAT(filled.Next(1), ElementsAre("2024-01-05 00:10:00"));
}

TEST(Calendar, OtherStepsAreKeptAsTheyAre) {
  const Time start = On(2024y / 1 / 1);
  EXPECT_THAT(Next(Every(28 * kOneDay, start, start + (280 * kOneDay)), 1),
              ElementsAre("2024-11-04"));
  EXPECT_THAT(Next(Every(36h, start, start + 360h), 1), ElementsAre("2024-01-17 12:00:00"));
  EXPECT_THAT(Next(Every(250ms, start, start + 1s), 1), ElementsAre("2024-01-01 00:00:01.250"));
  EXPECT_THAT(Next({start, start}, 1), IsEmpty());
}

TEST(Clocks, TradingHoursInUtcFollowTheirExchange) {
  const auto is_open = [](Time time) {
    const bool summer = time > On(2024y / 3 / 10) && time < On(2024y / 11 / 3);
    const auto clock = ClockOf(time) - (summer ? 4h : 5h);
    return IsWeekday(time) && clock > 9h && clock < 16h;
  };
  const Time first = On(2024y / 1 / 8) + 30min;
  const Filled spring(Every(1h, first, On(2024y / 3 / 16), is_open));
  EXPECT_EQ(spring.added, 0);
  EXPECT_THAT(spring.Next(2), ElementsAre("2024-03-18 13:30:00", "2024-03-18 14:30:00"));
  EXPECT_THAT(Next(Every(1h, first, On(2024y / 11 / 2), is_open), 1),
              ElementsAre("2024-11-04 14:30:00"));
}

TEST(Clocks, OffsetsGoOnAndChangeWithTheirZone) {
  const Time last = On(2024y / 10 / 26) + 23h;
  const Filled year = InBerlin(Losing(Every(1h, On(2024y / 1 / 1), last), 5, 1), true);
  EXPECT_EQ(year.data.rows(), std::ssize(Every(1h, On(2024y / 1 / 1), last)));
  EXPECT_THAT(year.Next(2), ElementsAre("2024-10-27 02:00:00+02:00", "2024-10-27 02:00:00+01:00"));
  EXPECT_EQ(DatasetTimes(year.data).Text(0), "2024-01-01 01:00:00+01:00");
  // One offset names no zone.
  EXPECT_THAT(InBerlin(Every(1h, On(2024y / 10 / 1), last), true).Next(2),
              ElementsAre("2024-10-27 02:00:00+02:00", "2024-10-27 03:00:00+02:00"));

  const auto is_midnight = [](Time time) { return ClockOf(time + BerlinOffset(time)) == 0h; };
  EXPECT_THAT(InBerlin(Every(1h, On(2024y / 1 / 1), last, is_midnight), true).Next(1),
              ElementsAre("2024-10-28 00:00:00+01:00"));
  EXPECT_THAT(InBerlin(Every(6h, On(2024y / 1 / 1), last), true).Next(2),
              ElementsAre("2024-10-27 02:00:00+02:00", "2024-10-27 07:00:00+01:00"));
}

TEST(Clocks, ALocalClockSkipsAndRepeatsItsHour) {
  const Filled autumn = InBerlin(Every(30min, On(2023y / 9 / 1), On(2024y / 10 / 27)), false);
  EXPECT_THAT(autumn.notes, IsEmpty());
  EXPECT_THAT(autumn.Next(4), ElementsAre("2024-10-27 02:30:00", "2024-10-27 02:00:00",
                                          "2024-10-27 02:30:00", "2024-10-27 03:00:00"));
  EXPECT_THAT(InBerlin(Every(1h, On(2023y / 9 / 1), On(2024y / 3 / 31)), false).Next(1),
              ElementsAre("2024-03-31 03:00:00"));
}

TEST(Clocks, OneLostHourIsNotSummerTime) {
  for (const Time lost : {On(2024y / 3 / 17) + 2h, On(2024y / 3 / 29) + 2h, On(2024y / 4 / 26) + 0h,
                          On(2024y / 3 / 31) + 14h}) {
    const Filled filled(Every(1h, On(2024y / 3 / 1), On(2024y / 10 / 1),
                              [lost](Time time) { return time != lost; }));
    EXPECT_EQ(filled.added, 1);
    EXPECT_EQ(filled.Next(61 * 24).back(), "2024-12-01 00:00:00");
  }
}

TEST(AbsentRows, AreZerosOrAreSkippedOnRequest) {
  const TimeList all = Every(kOneDay, On(2024y / 1 / 1), On(2024y / 3 / 31));
  const TimeList sold = Losing(all, 25, 1);
  const Filled zeros(sold, {.absent = "zero"});
  EXPECT_EQ(zeros.data.rows(), std::ssize(all));
  EXPECT_EQ(std::ranges::count(zeros.data.values, 0), zeros.added);
  for (const Dialect& dialect : {Dialect{.absent = "skip"}, Dialect{.edition = Edition::kFirst}}) {
    const Filled skipped(sold, dialect);
    EXPECT_EQ(skipped.added, 0);
    EXPECT_THAT(skipped.notes, IsEmpty());
    EXPECT_THAT(skipped.Next(1), ElementsAre("2024-04-01"));
  }
}

TEST(AbsentRows, RareSalesAreFilledOnlyWithZerosAndThenRunToTheFilesLastDay) {
  const TimeList open = Every(kOneDay, On(2023y / 1 / 2), On(2023y / 12 / 30),
                              [](Time time) { return WeekdayOf(time) != chrono::Sunday; });
  std::vector<SeriesTable> products;
  for (unsigned seed = 0; seed < 30; ++seed) {
    TimeList sold = Losing(open, 69 + seed, seed);
    if (seed > 0) sold.pop_back();
    products.push_back(SeriesOf(sold, Concat("p", seed)));
  }
  const Filled plain(products);
  EXPECT_EQ(plain.added, 0);
  EXPECT_THAT(plain.notes, ElementsAre(HasSubstr("--absent zero")));
  const Filled zeros(products, {.absent = "zero"});
  for (const Group& group : zeros.data.groups)
    EXPECT_EQ(group.rows.size(), std::ssize(open)) << group.name;
  EXPECT_THAT(zeros.Next(1), testing::Each("2024-01-01"));
}

TEST(AbsentRows, WithZerosAProductThatSellsOnceAWeekStillHasEveryDay) {
  const Time first = On(2023y / 1 / 2);
  const Time last = On(2023y / 6 / 30);
  const Filled zeros({SeriesOf(Every(kOneDay, first, last), "bread"),
                      SeriesOf(Every(7 * kOneDay, first, last), "cake"),
                      SeriesOf(Every(14 * kOneDay, first, first + (14 * kOneDay)), "pie")},
                     {.absent = "zero"});
  for (const Group& group : zeros.data.groups) EXPECT_EQ(group.rows.size(), 180) << group.name;
  EXPECT_THAT(zeros.Next(1), testing::Each("2023-07-01"));
}

TEST(Calendar, RowsFromBeforeAChangeOfStepAreLeftOut) {
  const auto joined = [](chrono::minutes early, chrono::minutes late, int later_rows) {
    const Time change = On(2023y / 6 / 1);
    TimeList times = Every(early, change - (500 * early), change - early);
    for (int row = 0; row < later_rows; ++row) times.push_back(change + (row * late));
    return times;
  };
  const Filled finer(joined(1h, 15min, 480));
  EXPECT_EQ(finer.data.rows(), 480);
  EXPECT_THAT(finer.notes, ElementsAre(HasSubstr("changes at 2023-06-01 00:00:00, so the rows")));
  EXPECT_THAT(finer.Next(2), ElementsAre("2023-06-06 00:00:00", "2023-06-06 00:15:00"));
  EXPECT_EQ(Filled(joined(kOneDay, 7 * kOneDay, 120)).data.rows(), 120);
  EXPECT_EQ(Filled(joined(1h, 15min, 480), {.absent = "skip"}).added, 0);

  const Filled lately(joined(kOneDay, 7 * kOneDay, 40));
  EXPECT_EQ(lately.added, 0);
  EXPECT_THAT(lately.notes, ElementsAre(HasSubstr("bring the rows to one step")));
}

TEST(Calendar, ARowForThePeriodSoFarDoesNotStandForTheNext) {
  TimeList weeks = Every(7 * kOneDay, On(2018y / 1 / 1), On(2019y / 2 / 18));
  weeks.push_back(On(2019y / 2 / 22));
  EXPECT_THAT(Next(weeks, 2), ElementsAre("2019-02-25", "2019-03-04"));
  TimeList months = Monthly(2018y / 1, 60, [](auto month) { return sys_days(month / 1); });
  months.push_back(On(2022y / 12 / 19));
  EXPECT_THAT(Next(months, 2), ElementsAre("2023-01-01", "2023-02-01"));
}

TEST(Calendar, ARetailersMonthsGoOnInTheirPattern) {
  TimeList ends{On(2021y / 1 / 30)};
  for (int month = 0; month < 24; ++month)
    ends.push_back(ends.back() + chrono::weeks(month % 3 == 1 ? 5 : 4));
  EXPECT_THAT(Next(ends, 4), ElementsAre("2023-02-25", "2023-04-01", "2023-04-29", "2023-05-27"));
}

TEST(AbsentRows, IrregularEventsHaveNone) {
  for (const unsigned longest : {100U, 5'000U, 200'000U, 2'000'000U}) {
    std::mt19937 draws = FixedDraws();
    TimeList events = {On(2024y / 1 / 1)};
    while (events.size() < 300)
      events.push_back(events.back() + chrono::seconds(1 + (draws() % longest)));
    const Filled filled(events);
    EXPECT_EQ(filled.added, 0) << longest;
    EXPECT_THAT(filled.notes, ElementsAre(HasSubstr("each row counts as one step"))) << longest;
    EXPECT_EQ(filled.Next(2).size(), 2);
  }
}

TEST(AbsentRows, AMistypedYearIsLeftOut) {
  for (const char* absent : {"gap", "zero"}) {
    TimeList seconds = Every(1s, On(2024y / 1 / 1), On(2024y / 1 / 1) + 999s);
    seconds.insert(seconds.begin(), On(1024y / 1 / 1));
    seconds.push_back(On(2204y / 1 / 1));
    const Filled filled(seconds, {.absent = absent});
    EXPECT_EQ(filled.data.rows(), 1000);
    EXPECT_THAT(filled.notes, ElementsAre(HasSubstr("2 such rows are left out")));
  }
  TimeList days = Every(kOneDay, On(2021y / 1 / 1), On(2023y / 12 / 31));
  std::erase(days, On(2023y / 6 / 7));
  days.push_back(On(2024y / 6 / 7));
  EXPECT_THAT(Next(days, 1), ElementsAre("2024-01-01"));
}

TEST(AbsentRows, ALongBreakKeepsOnlyThePhaseOfTheWeek) {
  const auto is_kept = [](Time time) {
    return time < On(2020y / 6 / 1) || time >= On(2023y / 6 / 1);
  };
  const Filled filled(Every(kOneDay, On(2020y / 1 / 1), On(2023y / 12 / 31), is_kept));
  EXPECT_EQ(filled.added, 3);
  EXPECT_THAT(filled.notes, Contains(HasSubstr("no rows from 2020-05-31 to 2023-06-01")));

  TimeList seconds = Every(1s, On(2014y / 1 / 1), On(2014y / 1 / 1) + 99s);
  for (const Time time : Every(1s, On(2024y / 1 / 1), On(2024y / 1 / 1) + 99s))
    seconds.push_back(time);
  EXPECT_EQ(Filled(seconds).added, 0);
  EXPECT_THROW(Filled(seconds, {.absent = "zero"}), Error);
}

TEST(Calendars, EachSeriesHasItsOwnAndAShortOneBorrows) {
  const Time friday = On(2024y / 3 / 1);
  const Filled filled(std::vector{
      SeriesOf(Every(kOneDay, On(2023y / 9 / 1), friday, IsWeekday), "trading"),
      SeriesOf(Monthly(2022y / 1, 27, [](auto month) { return month / 1; }), "monthly"),
      SeriesOf(Every(7 * kOneDay, On(2023y / 9 / 1), friday), "weekly"),
      SeriesOf(Every(kOneDay, friday - (4 * kOneDay), friday), "new"), SeriesOf({friday}, "one")});
  EXPECT_EQ(filled.added, 0);
  EXPECT_THAT(filled.Next(1),
              ElementsAre("2024-03-04", "2024-04-01", "2024-03-08", "2024-03-04", "2024-03-04"));
}

TEST(Calendars, ANewerFileBorrowsTheModelsOrIsSaidToDiffer) {
  const Filled model(Every(kOneDay, On(2023y / 1 / 2), On(2023y / 12 / 29), IsWeekday));
  const Filled week(Every(kOneDay, On(2024y / 1 / 8), On(2024y / 1 / 12)), {}, &model.data);
  EXPECT_THAT(week.notes, IsEmpty());
  EXPECT_THAT(week.Next(1), ElementsAre("2024-01-15"));
  const Filled hours(Every(1h, On(2024y / 1 / 8), On(2024y / 1 / 12)), {}, &model.data);
  EXPECT_THAT(hours.notes, ElementsAre(AllOf(HasSubstr("has a row every hour"),
                                             HasSubstr("trained on 5 rows a week"))));
  EXPECT_THAT(hours.Next(1), ElementsAre("2024-01-12 01:00:00"));
}

}  // namespace
}  // namespace trawl::ingest
