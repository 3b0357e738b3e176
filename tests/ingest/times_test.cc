#include "ingest/calendar/dates.h"
#include "tests/ingest/reading.h"

namespace trawl::ingest {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Texts = std::vector<std::string>;

// The rows have the values 1, 2, 3 and so on.
std::string Rows(const std::string& header, const Texts& times) {
  std::string text = header + ";close\n";
  for (std::size_t row = 0; row < times.size(); ++row)
    text += Concat(times[row], ";", row + 1, "\n");
  return text;
}

Texts ShownTimes(const std::string& header, const Texts& times, const Dialect& dialect = {}) {
  const Table table = ReadCsv(Rows(header, times), {"close"}, dialect);
  Texts texts(table.times.size());
  std::ranges::transform(table.times, texts.begin(), TimeFormat(table.times));
  return texts;
}

TEST(Times, DaysAreReadInTheUsualSpellings) {
  for (const char* day :
       {"2024-03-31", "2024.03.31", "2024/3/31", "31.03.2024", "3/31/2024", "31-Mar-24",
        "31 March 2024", "Sun, Mar 31st, 2024", "31MAR2024", "20240331", "45382", "1711843200",
        "1711843200000", "1711843200000000000", "2024-03-31T00:00:00Z"}) {
    EXPECT_THAT(ShownTimes("date", {day}), ElementsAre("2024-03-31")) << day;
  }
  for (const char* month :
       {"2024-04", "4/2024", "Apr 2024", "Apr-24", "2024Q2", "Q2 2024", "2024M04", "202404"}) {
    EXPECT_THAT(ShownTimes("date", {month}), ElementsAre("2024-04-01")) << month;
  }
  EXPECT_THAT(ShownTimes("year", {"1999", "2000"}), ElementsAre("1999-01-01", "2000-01-01"));
  EXPECT_THAT(ShownTimes("time", {"-630927000"}), ElementsAre("1950-01-03 14:30:00"));
}

TEST(Times, TheTimeOfDayMayShareTheCellOrHaveColumnsOfItsOwn) {
  for (const auto& [header, first, second] : std::vector<std::array<std::string, 3>>{
           {"t", "2024-03-31 00:30", "2024-03-31T14:30:00.000+07:00"},
           {"t", "3/31/2024 12:30 AM", "3/31/2024 2:30:00 PM EST"},
           {"Date;Time", "31/03/2024;00.30.00", "31/03/2024;14.30.00"},
           {"a;b", "2024.03.31;00:30", "2024.03.31;14:30"},
           {"<DATE>;<TIME>", "20240331;003000", "20240331;143000"},
           {"year;month;day;hour;minute", "2024;3;31;0;30", "2024;Mar;31;14;30"}}) {
    EXPECT_THAT(ShownTimes(header, {first, second}),
                ElementsAre("2024-03-31 00:30:00", "2024-03-31 14:30:00"))
        << second;
  }
}

TEST(Times, TheWholeColumnSettlesWhetherTheDayComesFirst) {
  EXPECT_EQ(ShownTimes("date", {"01/02/2024", "13/02/2024"})[0], "2024-02-01");
  EXPECT_EQ(ShownTimes("date", {"01/02/2024", "01/13/2024"})[0], "2024-01-02");
  EXPECT_EQ(ShownTimes("date", {"01/11/2023", "01/12/2023", "01/01/2024", "01/02/2024"})[0],
            "2023-11-01");
  EXPECT_EQ(ShownTimes("date", {"24-01-30", "24-01-31", "24-02-01", "24-02-02"})[0], "2024-01-30");
  EXPECT_EQ(ShownTimes("date", {"30/01/24", "31/01/24", "01/02/24"})[0], "2024-01-30");
  EXPECT_EQ(ReadCsv(Rows("date", {"01/02/2024", "13/02/2024"})).dialect.dates, "day-first");
}

TEST(Times, WhatItLeavesOpenIsRefusedWithTheOptionThatSettlesIt) {
  const Texts open{"01/01/2024", "01/02/2024", "01/03/2024"};
  EXPECT_THAT(Refusal(Rows("date", open)), Says(3, "--dates day-first"));
  EXPECT_EQ(ShownTimes("date", open, {.dates = "day-first"})[1], "2024-02-01");
  EXPECT_EQ(ShownTimes("date", open, {.dates = "month-first"})[1], "2024-01-02");
  EXPECT_THAT(ShownTimes("date", open, {.time = "none"}), IsEmpty());
}

TEST(Times, RowsArePutOldestFirstAndThatIsSaid) {
  for (const Texts& times : {Texts{"2020-01-03", "2020-01-02", "2020-01-01"}, {"30", "20", "10"}}) {
    const Table table = ReadCsv(Rows("time", times));
    EXPECT_THAT(table.columns[0].values, ElementsAre(3, 2, 1));
    EXPECT_THAT(table.notes, ElementsAre(HasSubstr("newest first")));
  }
  const Table table = ReadCsv(Rows("day", {"2020-01-02", "2020-01-03", "2020-01-01"}));
  EXPECT_THAT(table.columns[0].values, ElementsAre(3, 1, 2));
  EXPECT_THAT(table.notes, ElementsAre(Says(4, "sorted")));
  EXPECT_THAT(Values(Rows("step", {"2", "1"}), "close", {.time = "step"}), ElementsAre(2, 1));
}

TEST(Times, ZonesKeepTheHourThatIsLivedTwiceInOrder) {
  const Table table = ReadCsv(
      Rows("t", {"2024-10-27 02:00+02:00", "2024-10-27 02:30+02:00", "2024-10-27 02:00+01:00"}));
  EXPECT_THAT(table.columns[0].values, ElementsAre(1, 2, 3));
  EXPECT_THAT(table.notes, IsEmpty());
}

TEST(Times, MeasurementsAreNotTakenForThem) {
  for (const auto& [name, cells] : {std::pair("open", Texts{"1254.11", "1253.10", "1252.09"}),
                                    {"time", {"30", "50", "10", "40"}},
                                    {"time_left", {"30", "20", "10"}}}) {
    EXPECT_THAT(ReadCsv(Rows(name, cells)).time_columns, IsEmpty()) << name;
  }
}

TEST(Times, RepeatsLongGapsAndRowsWithoutOneArePointedOut) {
  const auto notes = [](const std::string& third) {
    return ReadCsv(Rows("date", {"2020-01-01", "2020-01-02", third, "2020-01-04", "2020-02-04"}),
                   {"close"}, {.absent = "skip"})
        .notes;
  };
  EXPECT_THAT(notes("2020-01-03"), ElementsAre(Says(6, "a gap of 31 days")));
  EXPECT_THAT(notes("2020-01-02"), Contains(Says(4, "repeated in 1 row")));
  EXPECT_THAT(notes("2020-02-30"),
              Contains(Says(4, "'2020-02-30' in column 'date' is not a time")));
  Texts many(10, "2020-01-01");
  many.insert(many.begin() + 5, 4, "soon");
  EXPECT_THAT(Refusal(Rows("date", many)), Says(7, "--time none"));
}

}  // namespace
}  // namespace trawl::ingest
