#include <ctime>
#include <functional>
#include <numeric>

#include "ingest/time/stamps.h"
#include "tests/ingest/reading.h"

namespace trawl::ingest {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Texts = std::vector<std::string>;

std::string Format(Index time, const char* format) {
  const std::time_t seconds = time / kSecond;
  std::tm parts{};
  gmtime_r(&seconds, &parts);
  std::string text(100, ' ');
  text.resize(std::strftime(text.data(), text.size(), format, &parts));
  return text;
}

std::string Iso(Index time) { return Format(time, time % kDay == 0 ? "%F" : "%F %R"); }

std::vector<Index> Stepping(Index step, Index first, int count) {
  std::vector<Index> times(count);
  for (int i = 0; i < count; ++i) times[i] = first + (i * step);
  return times;
}

std::vector<Index> Months(int year, int month, int count, int step = 1) {
  std::vector<Index> times;
  for (int m = month - 1; std::ssize(times) < count; m += step)
    times.push_back(Day(year + (m / 12), (m % 12) + 1, 1));
  return times;
}

Texts Spelt(const std::vector<Index>& times, const std::function<std::string(Index)>& spell) {
  Texts texts(times.size());
  std::ranges::transform(times, texts.begin(), spell);
  return texts;
}

Texts Spelt(const std::vector<Index>& times, const char* format) {
  return Spelt(times, [&](Index time) { return Format(time, format); });
}

// The rows have the values 1, 2, 3 and so on, from the first of `cells`.
std::string File(const std::string& header, const Texts& cells, bool newest_first = false) {
  std::string text = header + ";close\n";
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::size_t row = newest_first ? cells.size() - 1 - i : i;
    text += Concat(cells[row], ";", row + 1, "\n");
  }
  return text;
}

Texts IsoTimes(const std::string& header, const Texts& cells, const Dialect& dialect = {}) {
  return Spelt(ReadCsv(File(header, cells), {"close"}, dialect).times, Iso);
}

// Whichever way the file runs, the rows come out in the order of `cells` and with these times.
void ExpectRead(const std::string& header, const Texts& cells, const std::vector<Index>& times,
                const Dialect& dialect = {}) {
  SCOPED_TRACE(header + ": " + cells[0]);
  std::vector<double> values(cells.size());
  std::iota(values.begin(), values.end(), 1);
  for (const bool newest_first : {false, true}) {
    Table table;
    ASSERT_NO_THROW(table = ReadCsv(File(header, cells, newest_first), {"close"}, dialect));
    ASSERT_EQ(Spelt(table.times, Iso), Spelt(times, Iso));
    ASSERT_EQ(table.columns[0].values, values);
  }
}

struct Form {
  const char* first;
  const char* second;
};
using Forms = std::vector<Form>;

void ExpectForms(const std::vector<Index>& times, const Forms& forms) {
  for (const auto& [header, format] : forms) ExpectRead(header, Spelt(times, format), times);
}

void ExpectCells(const std::string& time, const Texts& cells) {
  for (const std::string& cell : cells) {
    const std::optional<Stamp> stamp = ParseStamp(cell);
    EXPECT_EQ(stamp ? Iso(stamp->Time(DateOrder::kDayFirst).value_or(0)) : "nothing", time) << cell;
  }
}

TEST(TimeForms, DaysAreReadInTheMajorLanguages) {
  ExpectCells("2024-08-05", {"5. August 2024",
                             "Mo., 5. Aug. 2024",
                             "lundi 5 août 2024",
                             "5 AOUT 2024",
                             "5 de agosto de 2024",
                             "5-ago-24",
                             "segunda-feira, 5 de agosto de 2024",
                             "5 augustus 2024",
                             "5 sierpnia 2024 r.",
                             "5 августа 2024 г.",
                             "5 авг. 2024",
                             "5 Ağustos 2024",
                             "2024年8月5日",
                             "２０２４年８月５日(月)",
                             "2024년 8월 5일",
                             "2024. 8. 5.",
                             "24年8月5日",
                             "5 Αυγούστου 2024",
                             "2024-W32-1",
                             "w/e 05/08/2024",
                             "Week ending 5 August 2024",
                             "W/C 05.08.24"});
  ExpectCells("2024-03-05", {"mar, 5 mar 2024", "5 MÄRZ 2024", "5 mrt 2024", "5 Mar 2024 (p)"});
  ExpectCells("2024-11-01",
              {"KASIM 2024", "listopad 2024", "ноябрь 2024", "2024年11月", "1er nov. 2024",
               "noviembre de 2024", "2024M11", "2024年十一月", "2024년 11월"});
}

TEST(TimeForms, TimesOfDayAreReadInTheMajorLanguages) {
  ExpectCells(
      "2024-08-05 14:30",
      {"5. August 2024 um 14:30 Uhr", "5 août 2024 à 14h30", "05/08/2024 2:30:00 p. m.",
       "2024年8月5日 14時30分", "2024-08-05 오후 2:30:00", "2024/8/5 下午2:30", "20240805T143000Z",
       "20240805 14:30", "Mon Aug  5 14:30:00 2024", "05/Aug/2024:14:30:00 +0000",
       "Mon Aug 05 2024 14:30:00 GMT+0200 (CEST)", "2024-08-05T14:30+02:00[Europe/Berlin]"});
  ExpectCells("2024-08-05 14:00", {"2024-08-05T14"});
  ExpectCells("2024-08-06", {"2024-08-05 24:00"});
}

TEST(TimeForms, APartOfAYearStandsForItsStart) {
  ExpectCells("2024-07-01", {"Q3 2024",
                             "2024-Q3",
                             "3Q24",
                             "24Q3",
                             "2024Q03",
                             "T3 2024",
                             "3. Quartal 2024",
                             "3e trimestre 2024",
                             "III kw. 2024",
                             "3 кв. 2024",
                             "2024年第3季度",
                             "2024年第三季度",
                             "2024년 3분기",
                             "2024-H2",
                             "2H24",
                             "2024-S2",
                             "2. Halbjahr 2024",
                             "2024-W27",
                             "2024W27",
                             "KW 27/2024",
                             "Week 27, 2024",
                             "Semana 27 de 2024",
                             "2024年第27周"});
}

TEST(TimeForms, ARangeStandsForItsStart) {
  ExpectCells("2023-12-25",
              {"25.12.2023 - 31.12.2023", "2023-12-25/2023-12-31", "25 Dec – 7 Jan 2024",
               "Dec 25 - Dec 31, 2023", "25.12.-31.12.2023", "2023-12-25 to 2023-12-31",
               "25/12/2023 00:00 (CET) - 25/12/2023 01:00 (CET)", "2023/12/25～2023/12/31"});
  ExpectCells("2024-01-01", {"Jan-Mar 2024", "Jan 2024 - Mar 2024", "2024/2025"});
  const auto hours = Stepping(kHour, Day(2022, 5, 1), 200);
  for (const auto& [dash, end] : Forms{{" - ", "%d.%m.%Y %R"}, {" - ", "%R"}, {"-", "%R"}}) {
    const auto range = [&](Index t) {
      return Format(t, "%d.%m.%Y %R") + dash + Format(t + kHour, end);
    };
    ExpectRead("Period", Spelt(hours, range), hours);
  }
}

TEST(TimeForms, LabelsAreNoDates) {
  for (const char* cell :
       {"10W40", "Store 12", "1254.11", "A-2024", "12 kg", "4.10K", "1.2.3.4", "Week 2 Jan 2024",
        "10-20", "2024a", "M5", "100 m", "5 - 10", "2024-01-01,east"})
    EXPECT_FALSE(ParseStamp(cell)) << cell;
}

TEST(TimeForms, MonthsAreReadAsNumbersAndInColumnsOfTheirOwn) {
  const auto months = Months(2018, 5, 40);
  ExpectForms(months, {{"date", "%m%Y"},
                       {"period", "%-m%Y"},
                       {"Monat", "%m.%Y"},
                       {"x", "%Y%m"},
                       {"Date", "%Y.%m"},
                       {"date", "%Y.%-m"},
                       {"month", "%y%m"},
                       {"x", "%b-%y"},
                       {"x", "%y-%b"},
                       {";", "%Y;%B"},
                       {";", "%Y;%-m"},
                       {"Jahr;Monat", "%Y;%m"},
                       {"mes;año", "%m;%Y"},
                       {"年;月", "%Y年;%-m月"},
                       {"Year;Period", "%Y;M%m"},
                       {"order_year;order_month", "%Y;%m-%b"},
                       {"Год;Месяц", "%y;%m"}});
  const auto old = Months(1871, 1, 30);
  const auto shiller = [](Index t) {
    return Format(t, Format(t, "%m") == "10" ? "%Y.1" : "%Y.%m");
  };
  ExpectRead("Date", Spelt(old, shiller), old);
  EXPECT_THAT(IsoTimes("date", {"12.2019", "1.202", "2.202"}),
              ElementsAre("2019-12-01", "2020-01-01", "2020-02-01"));
  EXPECT_THAT(IsoTimes("year", {"2023.917", "2024", "2024.083"}),
              ElementsAre("2023-12-01", "2024-01-01", "2024-02-01"));
  EXPECT_THAT(IsoTimes("Year;Month", {"2023;Nov", ";Dec", "2024;Jan", ";Feb"}),
              ElementsAre("2023-11-01", "2023-12-01", "2024-01-01", "2024-02-01"));
}

TEST(TimeForms, DaysAreReadAsNumbers) {
  ExpectForms(Stepping(kDay, Day(2023, 12, 1), 70), {{"date", "%d%m%Y"},
                                                     {"date", "%-d%m%Y"},
                                                     {"Datum", "%m%d%Y"},
                                                     {"date", "%y%m%d"},
                                                     {"date", "%d%m%y"},
                                                     {"DateKey", "%Y%m%d"},
                                                     {"x", "%Y%m%d"},
                                                     {"date", "%Y%j"},
                                                     {"year;doy", "%Y;%-j"},
                                                     {";;", "%Y;%-m;%-d"},
                                                     {"an;mois;jour", "%Y;%m;%d"}});
  EXPECT_THAT(IsoTimes("date", {"42005", "42006"}), ElementsAre("2015-01-01", "2015-01-02"));
  EXPECT_THAT(IsoTimes("date", {"2001", "2002"}), ElementsAre("2001-01-01", "2002-01-01"));
  EXPECT_THAT(Refusal(File("date", {"01012024", "01022024", "01032024"})),
              HasSubstr("--dates day-first"));
}

TEST(TimeForms, QuartersAreReadAsNumbersAndInColumnsOfTheirOwn) {
  const auto quarters = Months(2018, 4, 14, 3);
  for (const auto& [header, format] : Forms{{"period", "%Y"},
                                            {"date", "%Y."},
                                            {"quarter", "%Y0"},
                                            {"x", "%Y-"},
                                            {"year;quarter", "%Y;"},
                                            {";", "%Y;Q"},
                                            {"Anno;Trimestre", "%Y;T"}}) {
    const auto spell = [&](Index t) {
      return Concat(Format(t, format), (std::stoi(Format(t, "%m")) + 2) / 3);
    };
    ExpectRead(header, Spelt(quarters, spell), quarters);
  }
}

TEST(TimeForms, WeeksAreThoseOfIso8601) {
  const auto weeks = Stepping(7 * kDay, Day(2019, 10, 7), 140);
  ExpectForms(weeks, {{"week", "%G-W%V"},
                      {"period", "%G%V"},
                      {"date", "%V%G"},
                      {"KW", "%V.%G"},
                      {"x", "%G-%V"},
                      {"x", "%G-S%-V"},
                      {"x", "KW %-V %G"},
                      {"year;week", "%G;%-V"},
                      {"Jahr;Kalenderwoche", "%G;%V"},
                      {";", "%G;%-V"},
                      {"year;month;week_no", "%G;%m;%V"}});
  const Texts open{"202401", "202402"};
  EXPECT_EQ(IsoTimes("period", open)[1], "2024-02-01");
  EXPECT_EQ(IsoTimes("YearWeek", open)[1], "2024-01-08");
  const Dialect settled = ReadCsv(File("period", Spelt(weeks, "%G%V"))).dialect;
  EXPECT_EQ(IsoTimes("period", open, settled)[1], "2024-01-08");
}

TEST(TimeForms, ACalendarYearBesideAnIsoWeekIsMendedAtTheTurnOfTheYear) {
  const auto weeks = Stepping(7 * kDay, Day(2018, 10, 1), 340);
  ExpectForms(weeks, {{"year;week", "%Y;%V"}, {"week", "%Y-W%V"}});
  ExpectRead("year;week", Spelt(Stepping(7 * kDay, Day(2018, 10, 7), 340), "%Y;%V"), weeks);
}

TEST(TimeForms, AmericanWeeksKeepTheirOrder) {
  ExpectRead("year;week", {"2014;52", "2014;53", "2015;1"},
             Stepping(7 * kDay, Day(2014, 12, 21), 3));
  ExpectRead("MMWR Year;MMWR Week", {"2023;52", "2024;1"},
             Stepping(7 * kDay, Day(2023, 12, 24), 2));
  ExpectRead("year;week", {"2022;52", "2022;53", "2023;1", "2023;2"}, {});
  ExpectRead("week", {"2021-W51", "2021-W52", "2022-W00", "2022-W01"}, {});
}

TEST(TimeForms, AFiscalYearIsNotScrambled) {
  const auto months = Months(2020, 7, 36);
  const auto fiscal = [&](const char* year, const char* month) {
    return Spelt(months,
                 [&](Index t) { return Format(t + (185 * kDay), year) + Format(t, month); });
  };
  ExpectRead("year;month", fiscal("%Y", ";%b"), {});
  ExpectRead("fiscal_year;month", fiscal("FY%y", ";%m"), {});
  ExpectRead("year;month", {"2024;11", "2024;12", "2024;1", "2024;2"}, {});
  const auto both = [](Index t) {
    return Format(t - (181 * kDay), "%Y") + Format(t + (185 * kDay), "/%y") + Format(t, ";%b");
  };
  ExpectRead("Financial year;Month", Spelt(months, both), months);
  ExpectRead("quarter", {"FY23 Q4", "FY24 Q1", "FY24 Q2"}, {});
  EXPECT_THAT(Refusal(File("fiscal_year;month", Spelt(months, "%Y;%m"))),
              HasSubstr("--dates months"));
  ExpectRead("fiscal_year;month", Spelt(months, "%Y;%m"), months, {.dates = "months"});
  ExpectRead("year", {"2010/11", "2011/12", "2012/13"}, Months(2010, 1, 3, 12));
}

TEST(TimeForms, PeriodsOfAYearGiveAnOrderAndNoDates) {
  const auto months = Months(2020, 7, 30);
  for (const auto& [header, format] :
       Forms{{"period", "0%m.%Y"}, {"year;period", "%Y;%-m"}, {"x", "%Y-P%m"}}) {
    ExpectRead(header, Spelt(months, format), {});
    ExpectRead(header, Spelt(months, format), months, {.dates = "months"});
  }
  ExpectRead("year;month;week", {"2024;3;4", "2024;4;1", "2024;4;2"}, {});
}

TEST(TimeForms, ACountThatStartsAgainIsNeverInterleaved) {
  const auto weeks = Stepping(7 * kDay, Day(2022, 10, 3), 60);
  const std::string file = File("week", Spelt(weeks, "%V"));
  EXPECT_THAT(ReadCsv(file).time_columns, IsEmpty());
  EXPECT_THAT(RefusalOf([&] { ReadCsv(file, {"close"}, {.time = "week"}); }),
              HasSubstr("--time none"));
  EXPECT_THAT(Refusal(File("week", Spelt(weeks, "%V"), /*newest_first=*/true)),
              HasSubstr("starts again"));
  ExpectRead("year;week", Spelt(weeks, "%G;%V"), weeks, {.time = "week"});
  ExpectRead("a;b", Spelt(weeks, "%G;%V"), weeks, {.time = "a,b"});
  ExpectRead("week", {"1", "2", "3", "4"}, {});
}

TEST(TimeForms, YearsOfTwoDigitsStayInOneRun) {
  ExpectForms(Months(1955, 1, 800), {{"month", "%b-%y"}, {"date", "%d-%b-%y"}});
  ExpectForms(Stepping(kDay, Day(1968, 12, 1), 70), {{"date", "%m/%d/%y"}});
  EXPECT_THAT(Refusal(File("month", Spelt(Months(1910, 1, 1300), "%b-%y"))),
              HasSubstr("spans a century"));
}

TEST(TimeForms, DaysWithoutAYearAreNotTakenForMonths) {
  for (const char* format : {"%b-%d", "%d-%b"})
    EXPECT_THAT(Refusal(File("date", Spelt(Stepping(kDay, Day(2024, 1, 20), 30), format))),
                HasSubstr("no year"));
  EXPECT_THAT(IsoTimes("date", {"Dec-21", "Dec-22"}, {.dates = "months"}),
              ElementsAre("2021-12-01", "2022-12-01"));
}

TEST(TimeForms, AYearsTotalIsNoMonth) {
  const Table table =
      ReadCsv(File("year;period", {"2023;M11", "2023;M12", "2023;M13", "2024;M01"}));
  EXPECT_THAT(table.columns[0].values, ElementsAre(1, 2, 4));
  EXPECT_THAT(table.notes, Contains(Says(4, "as a total does")));
  EXPECT_THAT(Values(File("YYYYMM", {"202311", "202312", "202313", "202401"})),
              ElementsAre(1, 2, 4));
  EXPECT_THAT(Values(File("t", {"2023-11", "2023-12", "2023", "2024-01"})), ElementsAre(1, 2, 4));
}

TEST(TimeForms, TheHoursOfADayMayCountFromOne) {
  const auto hours = Stepping(kHour, Day(2024, 1, 30) + kHour, 72);
  for (const auto& [header, end] : Forms{
           {"date;Hour Ending", ""}, {"Fecha;Hora", ""}, {"date;HE", ":00"}, {"date;time", "00"}}) {
    const auto spell = [&](Index t) {
      return Concat(Format(t - kHour, "%F;"), ((t - kHour) % kDay / kHour) + 1, end);
    };
    ExpectRead(header, Spelt(hours, spell), hours);
  }
  ExpectRead("time",
             Spelt(hours, [](Index t) { return Format(t - kHour, "%F ") + Format(t, "%R"); }),
             hours);
  const auto halves = Stepping(30 * kMinute, Day(2024, 1, 30), 100);
  const auto slot = [](Index t) {
    return Concat(Format(t, "%F;"), (t % kDay / (30 * kMinute)) + 1);
  };
  ExpectRead("SETTLEMENT_DATE;SETTLEMENT_PERIOD", Spelt(halves, slot), halves);
  ExpectForms(halves, {{"date;time", "%F;%-H%M"},
                       {"date;hour;minute", "%F;%H;%M"},
                       {"Datum;von", "%F;%R - 23:59"},
                       {"YY;MM;DD;hh;mm", "%y;%m;%d;%H;%M"}});
}

TEST(TimeForms, TheHourThatTheClocksRepeatKeepsTheFilesOrder) {
  std::vector<Index> times = Stepping(15 * kMinute, Day(2024, 10, 27), 12);
  std::ranges::copy(Stepping(15 * kMinute, Day(2024, 10, 27) + (2 * kHour), 12),
                    std::back_inserter(times));
  for (const int rows : {24, 16, 13}) {
    times.resize(rows);
    ExpectForms(times, {{"time", "%F %R"}, {"date;time", "%F;%R"}});
  }
  EXPECT_THAT(Values(File("t", {"2024-06-05 12:00", "2024-06-05 12:45", "2024-06-05 12:15",
                                "2024-06-05 13:00"})),
              ElementsAre(1, 3, 2, 4));
}

TEST(TimeForms, OffsetsAreKept) {
  EXPECT_THAT(ReadCsv(File("t", {"2024-10-27T02:00+01:00", "2024-10-27T02:30+02:00"})).offsets,
              ElementsAre(2 * kHour, kHour));
  EXPECT_THAT(ReadCsv(File("t", {"2024-10-27T02:00Z"})).offsets, ElementsAre(0));
  EXPECT_THAT(ReadCsv(File("t", {"2024-10-27 02:00"})).offsets, IsEmpty());
}

TEST(TimeForms, TheRowsOwnDateWinsOverOthers) {
  const auto days = Stepping(kDay, Day(2024, 1, 1), 60);
  const auto beside = [&](const char* format) {
    return Spelt(days, [&](Index t) {
      return Format(Day(2023, 1, 1) + (t / kDay * 37 % 101 * kDay), "%F;") + Format(t, format);
    });
  };
  for (const char* header :
       {"created_at;date", "updated;Datum", "ship_date;order_date", "cohort;day", "other;date"})
    ExpectRead(header, beside("%F"), days);
  ExpectRead("other;date", beside("%Y%m%d"), days);
  ExpectRead("updated_at;year;month;day", beside("%Y;%m;%d"), days);
  ExpectForms(days, {{"month;order_date", "%Y-%m;%F"}, {"start;end", "%F;%F 23:59"}});
  EXPECT_THAT(Refusal(File("a;b", beside("%F"))), HasSubstr("--time COLUMN"));
  EXPECT_THAT(Refusal(File("updated;date", beside("%j of %Y!"))), HasSubstr("looks like time"));
}

TEST(TimeForms, WhatLooksLikeTimeAndCannotBeReadIsRefused) {
  for (const auto& [header, cells] : {std::pair("date", Texts{"令和6年1月", "令和6年2月"}),
                                      {"x", {"2024 xq 1", "2024 xq 2"}},
                                      {"date", {"7", "3", "9", "1", "5"}}}) {
    EXPECT_THAT(Refusal(File(header, cells)),
                AllOf(Says(2, "looks like time"), HasSubstr("--time none")));
    EXPECT_THAT(IsoTimes(header, cells, {.time = "none"}), IsEmpty());
  }
}

TEST(TimeForms, MonthsInAnUnknownLanguageAreNotPassedOver) {
  EXPECT_THAT(Refusal(File("year;month;day", {"2024;Ionawr;31", "2024;Chwefror;1"})),
              Says(2, "--time none"));
}

TEST(TimeForms, DaysAndMonthsThatASpreadsheetSwappedAreSwappedBack) {
  const std::vector<Index> days = Stepping(kDay, Day(2022, 11, 20), 500);
  const Texts cells = Spelt(days, [](Index day) {
    return Format(day, Format(day, "%d") <= "12" ? "%Y-%d-%m" : "%d/%m/%Y");
  });
  ExpectRead("date", cells, days);
  EXPECT_THAT(ReadCsv(File("date", cells)).notes, Contains(HasSubstr("swapped back")));

  Texts sorted_as_text = Spelt(Stepping(kDay, Day(2023, 1, 1), 365), "%d/%m/%Y");
  std::ranges::sort(sorted_as_text);
  EXPECT_THAT(ReadCsv(File("date", sorted_as_text)).notes, ElementsAre(HasSubstr("sorted")));
}

TEST(TimeForms, DatesAsNumbersAreFoundUnderAnyName) {
  const std::vector<Index> days = Stepping(kDay, Day(2022, 11, 20), 120);
  ExpectRead("sku;sold_on", Spelt(days, "7;%Y%m%d"), days);
  ExpectRead("sku;yrmo", Spelt(Months(2019, 1, 60), "7;%Y%m"), Months(2019, 1, 60));
  const std::vector<Index> hours = Stepping(kHour, Day(2023, 1, 1), 120);
  ExpectRead("x", Spelt(hours, "%Y%m%d%H"), hours);
  const Texts keys = Spelt(Stepping(7 * kDay, Day(2019, 1, 7), 40), "1%y%V");
  EXPECT_THAT(IsoTimes("wm_yr_wk", keys), IsEmpty());
}

TEST(TimeForms, HrIsAnHourUnlessItIsAHeartRate) {
  const std::vector<Index> hours = Stepping(kHour, Day(2023, 1, 1), 120);
  ExpectRead("YEAR;MO;DY;HR", Spelt(hours, "%Y;%m;%d;%H"), hours);
  ExpectRead("OPR_DT;OPR_HR", Spelt(hours, "%F;%H"), hours);
  const std::vector<Index> days = Stepping(kDay, Day(2023, 1, 1), 40);
  ExpectRead("year;month;day;HR", Spelt(days, "%Y;%m;%d;7%w"), days);
}

TEST(TimeForms, TheRepeatedHourOfHourlyRowsIsNoDuplicate) {
  const auto read = [](const char* day) {
    std::string text = "time,close\n";
    for (const int hour : {0, 1, 1, 2, 3, 4, 5}) text += Concat(day, " 0", hour, ":00,5\n");
    return ReadCsv(text);
  };
  EXPECT_EQ(read("2023-11-05").rows, 7);
  EXPECT_THAT(read("2023-11-05").notes, IsEmpty());
  EXPECT_EQ(read("2023-07-05").rows, 6);
}

TEST(TimeForms, TheFirstEditionReadsAsItDid) {
  const Dialect first{.edition = Edition::kFirst};
  EXPECT_THAT(IsoTimes("week", {"2023-W36", "2023-W35"}, first), IsEmpty());
  EXPECT_THAT(IsoTimes("date", {"2024 xq 1", "2024 xq 2"}, first), IsEmpty());
  EXPECT_THAT(IsoTimes("year;week", {"2023;1", "2023;2"}, first),
              ElementsAre("2023-01-01", "2023-01-01"));
  EXPECT_THAT(IsoTimes("month", {"Dec-68", "Jan-69"}, first),
              ElementsAre("1969-01-01", "2068-12-01"));
}

}  // namespace
}  // namespace trawl::ingest
