#include <gmock/gmock.h>

#include <fstream>
#include <functional>
#include <string>
#include <vector>

#include "ingest/time/stamps.h"
#include "tests/ingest/reading.h"

namespace trawl::ingest {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;
using testing::SizeIs;

Table ReadAs(const std::string& text, TableRequest request = {.columns = {""}},
             const char* name = "a.csv") {
  const ScratchFolder folder;
  request.path = folder.path() / name;
  std::ofstream(request.path) << text;
  return ReadTable(request);
}

std::string RefusalAs(const std::string& text, const TableRequest& request = {.columns = {""}},
                      const char* name = "a.csv") {
  return RefusalOf([&] { ReadAs(text, request, name); });
}

std::vector<std::string> Names(const Table& table) {
  return table.groups.words ? *table.groups.words : std::vector<std::string>();
}

template <typename T>
std::vector<T> RowsOfSeries(const Table& table, const std::string& name,
                            const std::vector<T>& all) {
  std::vector<T> own;
  for (Index row = 0; row < table.rows; ++row) {
    if (table.groups.words->at(table.groups.places[row]) == name) own.push_back(all[row]);
  }
  return own;
}

std::vector<double> ValuesOf(const Table& table, const std::string& name, std::size_t column = 0) {
  return RowsOfSeries(table, name, table.columns.at(column).values);
}

// Days of March 2024, each with a row for every entry of `labels`, and then a number.
std::string Panel(const std::string& header, const std::vector<std::string>& labels, int first = 10,
                  int last = 29) {
  std::string text = header + "\n";
  for (int day = first; day <= last; ++day) {
    for (Index row = 0; row < std::ssize(labels); ++row)
      text += Concat("2024-03-", day, ",", labels[row], ",", (100 * row) + day, "\n");
  }
  return text;
}

std::string TwoKeys() {
  return Panel("date,shop,product,units", {"1,tea", "1,milk", "2,tea", "2,milk"});
}

TEST(Groups, SeveralColumnsNameASeriesTogether) {
  for (const std::vector<std::string>& groups :
       {std::vector<std::string>{"shop", "product"}, {"shop,product"}}) {
    const Table table = ReadAs(TwoKeys(), {.columns = {"units"}, .groups = groups});
    EXPECT_THAT(Names(table), ElementsAre("1/tea", "1/milk", "2/tea", "2/milk"));
    EXPECT_EQ(ValuesOf(table, "2/tea").front(), 210);
    EXPECT_THAT(table.notes, IsEmpty());
  }
}

TEST(Groups, AColumnWithACommaInItsNameIsNoList) {
  const Table table = ReadAs(Panel(R"(date,"shop, town","units, net")", {"a", "b"}),
                             {.columns = {"units, net"}, .groups = {"shop, town"}});
  EXPECT_THAT(Names(table), ElementsAre("a", "b"));
}

TEST(Groups, TwoSeriesNeverShareAName) {
  EXPECT_THAT(
      RefusalAs(Panel("date,a,b,y", {"x/y,z", "x,y/z"}), {.columns = {"y"}, .groups = {"a", "b"}}),
      HasSubstr("would both be named 'x/y/z'"));
}

TEST(Repeats, AreRefusedWithTheColumnsThatTellThemApart) {
  EXPECT_THAT(Refusal(TwoKeys(), {"units"}),
              HasSubstr("a.csv: each date appears 4 times, once for each 'shop' and 'product'; add "
                        "--group shop --group product"));
  EXPECT_THAT(RefusalAs(TwoKeys(), {.columns = {"units"}, .groups = {"shop"}}),
              AllOf(HasSubstr("once for each 'product'; add --group product"),
                    HasSubstr("['shop', 'product']")));
  EXPECT_THAT(Refusal(Panel("date,Owner's town,y", {"a", "b"}), {"y"}),
              HasSubstr(R"(--group 'Owner'\''s town')"));
  EXPECT_THAT(RefusalAs(TwoKeys(), {.columns = {"*"}}),
              HasSubstr("add --group shop --group product"));
}

TEST(Repeats, NamesAndIdsComeBeforeMeasurementsAndThenTheFewest) {
  EXPECT_THAT(Refusal(Panel("date,area,price,shop,product,y",
                            {"900,1.5,1,tea", "350,2.5,1,milk", "70,3.5,2,tea", "20,4.5,2,milk"}),
                      {"y"}),
              HasSubstr("add --group shop --group product ("));
  EXPECT_THAT(Refusal(Panel("date,kind,town,Filiale,y", {"a,x,1", "a,y,2", "b,x,3"}), {"y"}),
              HasSubstr("add --group Filiale ("));
  EXPECT_THAT(Refusal(Panel("date,latitude,y", {"1.5", "2.5"}), {"y"}),
              HasSubstr("add --group latitude ("));
  EXPECT_THAT(Refusal(Panel("date,a,b,c,d,e,y",
                            {"p,p,p,p,p", "q,p,p,p,q", "p,q,p,p,p", "p,p,q,p,p", "p,p,p,q,p"}),
                      {"y"}),
              HasSubstr("add --group a --group b --group c --group d ("));
}

TEST(Repeats, ASeriesThatJoinsLateIsFoundInALongFile) {
  std::string text = "time,item,y\n";
  for (int step = 0; step < 400; ++step) {
    text += Concat(1'700'000'000 + (3600 * step), ",old,", step, "\n");
    if (step >= 390) text += Concat(1'700'000'000 + (3600 * step), ",new,5\n");
  }
  EXPECT_THAT(Refusal(text, {"y"}),
              HasSubstr("a time appears up to 2 times, once for each 'item'"));
}

TEST(Repeats, ASlipDoesNotHideTheColumnAndIsNotedInAGroup) {
  const std::string text = TwoKeys() + "2024-03-12,1,tea,7\n";
  EXPECT_THAT(Refusal(text, {"units"}), HasSubstr("add --group shop --group product"));
  EXPECT_THAT(ReadAs(text, {.columns = {"units"}, .groups = {"shop", "product"}}).notes,
              Contains(Says(82, "repeated in 1 row")));
}

TEST(Repeats, ExactDuplicatesAreReadOnce) {
  const std::string text =
      Panel("date,shop,y", {"a", "b"}, 10, 22) + Panel("date,shop,y", {"a", "b"}, 18, 29);
  const Table table = ReadAs(text, {.columns = {"y"}, .groups = {"shop"}});
  EXPECT_THAT(ValuesOf(table, "b"), SizeIs(20));
  EXPECT_THAT(table.notes,
              Contains(HasSubstr("skipped 10 rows, first here, that are exact duplicates")));
}

TEST(Repeats, RowsThatDifferOnlyInAColumnThatIsNotUsedAreNoDuplicates) {
  std::string text = "date,y,shop\n";
  for (int day = 10; day < 30; ++day)
    text += Concat("2024-03-", day, ",0,a\n2024-03-", day, ",0,b\n");
  EXPECT_THAT(Refusal(text, {"y"}), HasSubstr("add --group shop"));
}

TEST(Repeats, ALogOfTransactionsIsRefusedWithAdviceThatWorks) {
  std::string text = "date,order_id,channel,amount\n";
  for (int order = 0; order < 100; ++order)
    text += Concat("2024-03-", 10 + (order / 5), ",A", order, order % 3 == 0 ? ",web," : ",till,",
                   order * 7 % 31, "\n");
  EXPECT_THAT(Refusal(text, {"amount"}),
              AllOf(HasSubstr("no columns tell those rows apart"), HasSubstr("--time none")));
  EXPECT_EQ(ReadCsv(text, {"amount"}, {.time = "none"}).rows, 100);
}

TEST(Repeats, AreNoErrorForClassesForTheFirstEditionOrInASurvey) {
  EXPECT_EQ(
      ReadAs(TwoKeys(), {.columns = {"units"}, .classes = "product", .forecasts = false}).rows, 80);
  EXPECT_EQ(ReadCsv(TwoKeys(), {"units"}, {.edition = Edition::kFirst}).rows, 80);
  EXPECT_THAT(ReadCsv(TwoKeys(), {}).notes,
              Contains(HasSubstr("add --group shop --group product")));
}

TEST(Turns, SeriesThatShareNoTimesArePointedOut) {
  const auto notes = [](const std::string& name, const std::function<std::string(int)>& rest) {
    std::string text = Concat("time,", name, ",y\n");
    for (int row = 0; row < 140; ++row)
      text += Concat(1'700'000'000 + (86'400 * row), ",", rest(row), "\n");
    return ReadCsv(text, {"y"}).notes;
  };
  EXPECT_THAT(notes("probe", [](int row) { return Concat(row % 2 == 0 ? "a," : "b,", row); }),
              Contains(HasSubstr("add --group probe")));
  EXPECT_THAT(notes("room", [](int row) { return row * row % 11 < 4 ? "hall,20" : "cellar,8"; }),
              Contains(HasSubstr("add --group room")));
  EXPECT_THAT(notes("store", [](int row) { return Concat(row / 70, ",", row); }),
              Contains(HasSubstr("add --group store")));
  EXPECT_THAT(
      notes("sky", [](int row) { return Concat(row * row % 11 < 4 ? "sun," : "rain,", row); }),
      IsEmpty());
  EXPECT_THAT(notes("rota", [](int row) { return Concat("shift", row % 7, ",", row % 7); }),
              IsEmpty());
}

constexpr const char* kColumns =
    ",date,year,north,note,south,late,heat\n"
    "0,2024-03-10,2024,1,a,10,,5\n"
    "1,2024-03-11,2024,2,b,20,,6\n"
    "2,2024-03-12,2024,4,c,40,,7\n";

TEST(Targets, EachIsASeriesNamedByItsColumn) {
  const Table table = ReadAs(kColumns, {.columns = {"SOUTH", "heat"}, .further_targets = {"4"}});
  EXPECT_THAT(Names(table), ElementsAre("south", "north"));
  EXPECT_EQ(table.columns[0].name, "value");
  EXPECT_THAT(ValuesOf(table, "north"), ElementsAre(1, 2, 4));
  EXPECT_THAT(ValuesOf(table, "north", 1), ElementsAre(5, 6, 7));
  EXPECT_EQ(RowsOfSeries(table, "north", table.times).back(), Day(2024, 3, 12));
  EXPECT_THAT(RefusalAs(kColumns, {.columns = {"north"}, .further_targets = {"north"}}),
              HasSubstr("chosen twice"));
}

TEST(Targets, AStarLeavesOutTimesInputsRowNumbersAndWords) {
  const Table table = ReadAs(kColumns, {.columns = {"*", "heat"}});
  EXPECT_THAT(Names(table), ElementsAre("north", "south"));
  EXPECT_THAT(table.notes, ElementsAre(HasSubstr("left out 'late'")));
}

TEST(Targets, AStarFindsASeriesThatBeginsLate) {
  std::string text = "time,a,b\n";
  for (int row = 0; row < 1200; ++row)
    text += Concat(1'700'000'000 + row, ",", row % 9, ",", row < 1100 ? "" : "3", "\n");
  EXPECT_THAT(Names(ReadAs(text, {.columns = {"*"}})), ElementsAre("a", "b"));
}

TEST(Targets, GoWithGroups) {
  const Table table =
      ReadAs(Panel("date,shop,tea,milk", {"1,5", "2,6"}), {.columns = {"*"}, .groups = {"shop"}});
  EXPECT_THAT(Names(table), ElementsAre("1/tea", "1/milk", "2/tea", "2/milk"));
  EXPECT_EQ(ValuesOf(table, "2/tea").front(), 6);
  EXPECT_EQ(ValuesOf(table, "2/milk").back(), 129);
}

TEST(Targets, ANewerFileMayLackSome) {
  const Table table =
      ReadAs(kColumns, {.columns = {"east"}, .further_targets = {"north"}, .lenient = true});
  EXPECT_THAT(Names(table), ElementsAre("north"));
  EXPECT_THAT(table.notes, Contains(HasSubstr("lacks 'east'")));
}

TEST(Targets, NotesStayFewHoweverManyThereAre) {
  std::string text = "date";
  for (int column = 0; column < 300; ++column) text += Concat(",s", column);
  for (int day = 10; day < 20; ++day) {
    text += Concat("\n2024-03-", day);
    for (int column = 0; column < 300; ++column) text += day == 15 ? ",NA" : ",1";
  }
  const Table table = ReadAs(text, {.columns = {"*"}});
  EXPECT_THAT(Names(table), SizeIs(300));
  EXPECT_THAT(table.notes, AllOf(SizeIs(7), Contains(HasSubstr("294 more notes"))));
}

TEST(Targets, AHeadingThatColumnsShareIsASeriesForEach) {
  const std::string rows = "2024-03-10,1,2,30,40\n2024-03-11,3,4,50,60\n";
  for (const char* header : {"Price,Close,Close,Volume,Volume\nTicker,A,B,A,B\nDate,,,,\n",
                             "Ticker,A,B,A,B\nPrice,Close,Close,Volume,Volume\nDate,,,,\n",
                             ",Close,,Volume,\nDate,A,B,A,B\n"}) {
    SCOPED_TRACE(header);
    const Table table = ReadAs(header + rows, {.columns = {"close", "Volume"}});
    EXPECT_THAT(Names(table), ElementsAre("A", "B"));
    EXPECT_EQ(table.columns[0].name, "Close");
    EXPECT_THAT(ValuesOf(table, "B"), ElementsAre(2, 4));
    EXPECT_THAT(ValuesOf(table, "B", 1), ElementsAre(40, 60));
    EXPECT_THAT(Names(ReadAs(header + rows, {.columns = {"*"}})), SizeIs(4));
  }
  const Table one = ReadAs(",Close,,Volume,\nDate,A,B,A,B\n" + rows, {.columns = {"Volume/A"}});
  EXPECT_THAT(ValuesOf(one, "Volume/A"), ElementsAre(30, 50));
}

TEST(TimesAcross, TheWorldBanksLayoutsAreRead) {
  for (const char* text :
       {"\"Data Source\",\"Indicators\",\n\n\"Last Updated Date\",\"2024-06-28\",\n\n"
        "Country Name,Country Code,Indicator Name,1990,1991,1992,1993,1994,\n"
        "Aland,ALA,Output,,2,,4,,\nBland,BLA,Output,,,,,,\nCland,CLA,Output,5,6,7,8,,\n",
        "Series Name,Country Name,Country Code,1990 [YR1990],1991 [YR1991],1992 [YR1992],1993 "
        "[YR1993]\n"
        "Output,Aland,ALA,..,2,..,4\nOutput,Cland,CLA,5,6,7,8\n,,,,,,\nData from database: "
        "Indicators,,,,,,\n"}) {
    const Table table = ReadAs(text);
    EXPECT_THAT(Names(table), ElementsAre("Aland", "Cland"));
    EXPECT_THAT(table.group_columns, ElementsAre("Country Name"));
    EXPECT_EQ(table.columns[0].name, "value");
    EXPECT_THAT(ValuesOf(table, "Aland"), ElementsAre(2, IsNan(), 4));
    EXPECT_THAT(RowsOfSeries(table, "Aland", table.times),
                ElementsAre(Day(1991), Day(1992), Day(1993)));
  }
}

TEST(TimesAcross, EurostatsFlagsAndNewestFirstAreRead) {
  const Table table = ReadAs(
      "unit,geo\\time\t2021M04 \t2021M03 \t2021M02 \t2021M01 \n"
      "EUR,AT\t4.5 p\t: c\t2e\t1 \nEUR,BE\t: \t-7 bep\t6 \t5 \n");
  EXPECT_THAT(ValuesOf(table, "EUR,AT"), ElementsAre(1, 2, IsNan(), 4.5));
  EXPECT_THAT(ValuesOf(table, "EUR,BE"), ElementsAre(5, 6, -7));
  EXPECT_EQ(table.times.front(), Day(2021));
  EXPECT_THAT(table.notes, Contains(HasSubstr("the flag after 3 values")));
}

TEST(TimesAcross, TotalsAreLeftOutAndAPivotTablesLabelsFilledIn) {
  const Table table = ReadAs(
      "Region;Product;Nov 2023;Dec 2023;2023;Jan 2024;Total\n"
      "North;tea;1,5;2;3,5;3;6,5\n;milk;4;5;9;6;15\nSouth;tea;7;8;15;9;24\n;milk;1;1;2;1;3\n");
  EXPECT_THAT(Names(table), ElementsAre("North/tea", "North/milk", "South/tea", "South/milk"));
  EXPECT_THAT(ValuesOf(table, "North/tea"), ElementsAre(1.5, 2, 3));
  EXPECT_THAT(table.notes, ElementsAre(HasSubstr("left out '2023', 'Total'")));
}

TEST(TimesAcross, YearsMayStandAboveTheirQuarters) {
  const Table table =
      ReadAs(",2022,,2023,,,,2024\nShop,Q3,Q4,Q1,Q2,Q3,Q4,Q1\na,1,2,3,4,5,6,7\nb,1,1,1,1,1,1,1\n");
  EXPECT_THAT(ValuesOf(table, "a"), SizeIs(7));
  EXPECT_EQ(table.times[3], Day(2023, 4));
}

TEST(TimesAcross, TheGroupsMayBeChosenIfTheyAreEnough) {
  const std::string text =
      "name,code,kind,2020,2021,2022\nAland,A,x,1,2,3\nAland,A,y,4,5,6\nBland,B,x,7,8,9\n";
  EXPECT_THAT(Names(ReadAs(text, {.columns = {""}, .groups = {"code", "kind"}})),
              ElementsAre("A/x", "A/y", "B/x"));
  EXPECT_THAT(RefusalAs(text, {.columns = {""}, .groups = {"code"}}),
              HasSubstr("--group name --group kind"));
}

TEST(TimesAcross, WhatWouldBeMisreadIsRefused) {
  const std::string text = "name,2020,2021,2022\na,1,2,3\nb,4,5,6\n";
  EXPECT_THAT(Refusal(text, {"2021"}), HasSubstr("leave out the target"));
  EXPECT_THAT(Refusal(text, {"3"}), HasSubstr("leave out the target"));
  EXPECT_THAT(RefusalAs(text + "a,7,8,9\n"), HasSubstr("the same labels"));
  EXPECT_THAT(RefusalAs(text + "name,2010,2011,2012\nc,1,2,3\n"), Says(4, "another table"));
  EXPECT_THAT(RefusalAs(text + "c,1 kg,2 kg,3 kg\nd,1 t,2 t,3 t\n"), Says(4, "is not a number"));
  EXPECT_THAT(RefusalAs(text + "c,d,1,2,3\n"), Says(4, "5 cells"));
  EXPECT_THAT(RefusalAs("name,2020,2020,2021,2021,2022,2022\na,1,2,3,4,5,6\n"),
              HasSubstr("'2020' twice"));
  EXPECT_THAT(
      RefusalAs("name,2020,,2021,,2022,\n,in,out,in,out,in,out\na,1,2,3,4,5,6\nb,1,2,3,4,5,6\n"),
      HasSubstr("column 3"));
}

TEST(TimesAcross, OrdinaryTablesThatResembleThemAreReadDownTheRows) {
  EXPECT_THAT(Values("2001,2002,2003\n2004,2001,2010\n", "2"), ElementsAre(2002, 2001));
  EXPECT_THAT(Values("2024-03-01,2001,2002,2003\n2024-03-02,2004,2001,2010\n", "2"),
              ElementsAre(2001, 2004));
  EXPECT_THAT(Values("id,a,b,close\nx,2001,2002,2003\ny,5,6,7\n"), ElementsAre(2003, 7));
  EXPECT_THAT(Values("close,2020,2021,2022\n5,1,0,0\n6,0,1,0\n"), ElementsAre(5, 6));
  EXPECT_THAT(Values("date,2021,2022,2023\n2024-03-01,1,2,3\n2024-03-02,4,5,6\n", "2022"),
              ElementsAre(2, 5));
  EXPECT_THAT(Values("Sales 2020 2021 2022\nt a b close\n1 2 3 4\n2 3 4 5\n"), ElementsAre(4, 5));
  EXPECT_THAT(RefusalAs("date,close\n2024-03-01,1\n"), HasSubstr("name the column to forecast"));
  EXPECT_THAT(
      ReadCsv("name,2020,2021,2022\na,1,2,3\nb,4,5,6\n", {"3"}, {.edition = Edition::kFirst})
          .columns[0]
          .values,
      ElementsAre(2021, 2, 5));
}

std::string Tsf(const std::string& frequency, const std::string& series) {
  return Concat(
      "# A comment\n@relation r\n@attribute series_name string\n@attribute start_timestamp date\n",
      frequency, "@data\n", series);
}

TEST(YearsDownTheRows, AreJoinedIntoOneSeries) {
  const std::string text =
      "Year,Jan,Feb,Mar,Apr,May,Jun,Jul,Aug,Sep,Oct,Nov,Dec,Annual,HALF1\n"
      "2024,13,14,,,,,,,,,,,,\n2023,1,2,3,4,5,6,7,8,9,10,11,12,78,21\n"
      "2022,,,,,,,,,,,,0,0,\nMean,7,8,3,4,5,6,7,8,9,10,11,6,39,21\n";
  for (const char* target : {"", "*"}) {
    const Table table = ReadAs(text, {.columns = {target}});
    EXPECT_THAT(table.columns[0].values,
                ElementsAre(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14));
    EXPECT_EQ(table.times.front(), Day(2022, 12));
    EXPECT_EQ(table.times.back(), Day(2024, 2));
  }
  EXPECT_THAT(ReadAs(text, {.columns = {"Dec"}}).times,
              ElementsAre(Day(2022), Day(2023), Day(2024)));
}

TEST(YearsDownTheRows, MakeASeriesForEachLabel) {
  const std::string text =
      "shop,year,Q1,Q2,Q3,Q4\na,2022,1,2,3,4\nb,2022,0,0,0,9\na,2023,5,6,7,8\n";
  const Table table = ReadAs(text);
  EXPECT_THAT(ValuesOf(table, "a"), ElementsAre(1, 2, 3, 4, 5, 6, 7, 8));
  EXPECT_EQ(RowsOfSeries(table, "b", table.times).back(), Day(2022, 10));
  EXPECT_THAT(RefusalAs(text + "a,2023,1,1,1,1\n"), Says(5, "2023 comes again"));
}

TEST(TimesInTheHeader, MayBeSpeltAsRSpellsThem) {
  EXPECT_THAT(ReadAs("sku,X2019.01.01,X2019.02.01,X2019.03.01\na,1,2,3\n").times,
              ElementsAre(Day(2019, 1), Day(2019, 2), Day(2019, 3)));
}

TEST(GroupNames, ThatDifferOnlyInCaseAreNoted) {
  const Table table =
      ReadAs(Panel("date,item,y", {"Tea", "tea"}), {.columns = {"y"}, .groups = {"item"}});
  EXPECT_THAT(table.notes, Contains(HasSubstr("'Tea' and 'tea' differ only in case")));
}

TEST(Tsf, EachLineIsASeriesFromItsOwnStart) {
  const auto read = [](const std::string& frequency) {
    return ReadAs(Tsf(Concat("@frequency ", frequency, "\r\n"),
                      "A:2020-01-31 00-00-00:1,?,3\r\nB:2021-06-01 12-30-00:4,5"),
                  {.columns = {""}}, "a.tsf");
  };
  const Table table = read("monthly");
  EXPECT_THAT(ValuesOf(table, "A"), ElementsAre(1, IsNan(), 3));
  EXPECT_THAT(RowsOfSeries(table, "A", table.times),
              ElementsAre(Day(2020, 1, 31), Day(2020, 2, 29), Day(2020, 3, 31)));
  EXPECT_EQ(read("10_minutes").times.back(), Day(2021, 6) + (12 * kHour) + (40 * kMinute));
  EXPECT_EQ(read("half_hourly").times.back(), Day(2021, 6) + (13 * kHour));
}

TEST(Tsf, SeriesWithoutAStartHaveNoTimes) {
  const Table table =
      ReadAs("@attribute series_name string\n@frequency weekly\n@data\nA:1,2\nB:3,4\n",
             {.columns = {""}}, "a.tsf");
  EXPECT_THAT(ValuesOf(table, "B"), ElementsAre(3, 4));
  EXPECT_THAT(table.times, IsEmpty());
}

TEST(Tsf, MistakesAreRefusedByTheirLine) {
  const auto refusal = [](const std::string& text) {
    return RefusalAs(text, {.columns = {""}}, "a.tsf");
  };
  EXPECT_THAT(refusal(Tsf("", "A:2020-01-01 00-00-00:1\n")),
              HasSubstr(":5: the series have starts, but no '@frequency'"));
  EXPECT_THAT(refusal(Tsf("@frequency daily\n", "A:1,2\n")),
              HasSubstr(":7: a series needs 2 attributes"));
  EXPECT_THAT(refusal(Tsf("@frequency daily\n", "A:soon:1,2\n")),
              HasSubstr(":7: 'soon' is not a time"));
  EXPECT_THAT(refusal(Tsf("@frequency 60000_years\n", "A:2020-01-01 00-00-00:1,2\n")),
              HasSubstr("thousands of years"));
  EXPECT_THAT(refusal(Tsf("@frequency daily\n", "")), HasSubstr("no series"));
}

}  // namespace
}  // namespace trawl::ingest
