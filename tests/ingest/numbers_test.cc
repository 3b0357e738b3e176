#include "ingest/cells/amounts.h"
#include "tests/ingest/reading.h"

namespace trawl::ingest {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;

// Rows from 10 to 29, with `cell` on line 12 and `times` - 1 more after it.
std::string Around(const std::string& cell, int times = 1) {
  std::string text = "n;close\n";
  for (int row = 0; row < 20; ++row) {
    for (int i = 0; row == 10 && i < times; ++i) text += Concat("0;", cell, "\n");
    text += Concat("0;", 10 + row, "\n");
  }
  return text;
}

TEST(Amounts, AreReadAsPeopleWriteThem) {
  for (const auto& [cell, value] :
       std::vector<std::pair<std::string, double>>{{"$1,234.50", 1234.5},
                                                   {"-$3", -3},
                                                   {"$-3", -3},
                                                   {"(1,200)", -1200},
                                                   {"\u22125", -5},
                                                   {"0.26%", 0.26},
                                                   {"175.64K", 175'640},
                                                   {"1.1M", 1'100'000},
                                                   {"$2B", 2e9},
                                                   {"1'234.5", 1234.5},
                                                   {"12,34,567", 1'234'567},
                                                   {"USD 12", 12},
                                                   {".5", 0.5},
                                                   {"1e-3", 0.001}}) {
    EXPECT_EQ(ParseAmount(cell, '.'), value) << cell;
  }
  for (const auto& [cell, value] :
       std::vector<std::pair<std::string, double>>{{"1.234,5", 1234.5},
                                                   {"1\u00A0234,5\u00A0€", 1234.5},
                                                   {"-1,61 %", -1.61},
                                                   {"1,5E+03", 1500}}) {
    EXPECT_EQ(ParseAmount(cell, ','), value) << cell;
  }
}

TEST(Amounts, NothingElseIsOne) {
  for (const char* cell :
       {"", "-", "$", "K", "inf", "nan", "1e999", "12abc", "?0.2", "1,23,4", "1.2.3", "12 5", "5m",
        "300 K", "--5", "0x10", "2020-01-01", "10:30", "1,,000"}) {
    EXPECT_FALSE(IsAmount(cell)) << cell;
  }
  EXPECT_FALSE(ParseAmount("0,123", '.'));
  EXPECT_FALSE(ParseAmount("1234,567", '.'));
}

TEST(NumberColumns, OneCellSettlesTheDecimalMarkOfAll) {
  EXPECT_THAT(Values("n;close\n1;1,234\n2;2,5\n"), ElementsAre(1.234, 2.5));
  EXPECT_THAT(Values("n;close\n1;1,234\n2;2,500,000\n"), ElementsAre(1234, 2'500'000));
  EXPECT_THAT(Values("n;close\n1;1.234\n2;2.500,5\n"), ElementsAre(1234, 2500.5));
  EXPECT_THAT(Values("a;close\n1,5;35.83K\n2,5;4.10K\n"), ElementsAre(35'830, 4100));
}

TEST(NumberColumns, AMarkThatIsLeftOpenIsRefusedWithTheOptionThatSettlesIt) {
  const std::string open = "n;close\n1;987\n2;1,234\n";
  EXPECT_THAT(Refusal(open), Says(3, "--decimal comma"));
  EXPECT_THAT(Values(open, "close", {.decimal = "comma"}), ElementsAre(987, 1.234));
  EXPECT_THAT(Values(open, "close", {.decimal = "point"}), ElementsAre(987, 1234));
  EXPECT_THAT(Refusal("n;close\n1;987\n2;1.234\n"), Says(3, "--decimal"));
  EXPECT_THAT(Refusal("a;b;close\n1,5;1.5;1.234\n"), Says(2, "--decimal"));
  EXPECT_THAT(Values("n;close\n1;4.216\n2;5.360\n"), ElementsAre(4.216, 5.36));
}

TEST(NumberColumns, OtherColumnsThatAgreeSettleItToo) {
  const Table table = ReadCsv("a;close\n1,5;1.234\n");
  EXPECT_THAT(table.columns[0].values, ElementsAre(1234));
  EXPECT_THAT(table.notes, ElementsAre(Says(2, "decimal comma, as other columns")));
  EXPECT_EQ(table.dialect.decimal, "comma");
}

TEST(NumberColumns, AGapIsMissingAndSaidToBe) {
  for (const char* cell : {"", "null", "NA", "n/a", "NaN", ".", "?", "#N/A"}) {
    const Table table = ReadCsv(Around(cell));
    EXPECT_THAT(table.columns[0].values[10], IsNan()) << cell;
    EXPECT_THAT(table.notes, ElementsAre(Says(12, "missing in 1 row"))) << cell;
  }
  EXPECT_THAT(Refusal("n,close\n1,\n2,NA\n"), HasSubstr("has no values"));
}

TEST(NumberColumns, AFewStraysAreMissingAndManyAreRefused) {
  for (const char* cell : {"?0.2", "#DIV/0!", "inf", "approx 12"}) {
    const Table table = ReadCsv(Around(cell));
    EXPECT_THAT(table.columns[0].values[10], IsNan()) << cell;
    EXPECT_THAT(table.notes,
                Contains(Says(12, Concat("'", cell, "' in column 'close' is not a number"))));
    EXPECT_THAT(Refusal(Around(cell, 4)), Says(12, "--missing"));
    EXPECT_THAT(Values(Around(cell, 4), "close", {.missing = {cell}})[13], IsNan());
  }
}

TEST(NumberColumns, AMarkerIsANumberWithAWarningUntilItIsNamed) {
  const Table table = ReadCsv(Around("-200,0", 2));
  EXPECT_EQ(table.columns[0].values[10], -200);
  EXPECT_THAT(table.notes, ElementsAre(Says(12, "--missing=-200")));
  EXPECT_THAT(Values(Around("-200,0", 2), "close", {.missing = {"-200"}})[10], IsNan());
  EXPECT_THAT(ReadCsv(Around("9999")).notes, ElementsAre(Says(12, "--missing 9999")));
  EXPECT_THAT(ReadCsv(Around("9", 5)).notes, IsEmpty());
  EXPECT_THAT(ReadCsv("close\n-1\n0\n1\n-1\n1\n").notes, IsEmpty());
}

TEST(NumberColumns, AWildOutlierIsKeptAndPointedOut) {
  const Table table = ReadCsv(Around("2050"));
  EXPECT_EQ(table.columns[0].values[10], 2050);
  EXPECT_THAT(table.notes, ElementsAre(Says(12, "2050 in column 'close' is an outlier")));
  EXPECT_THAT(ReadCsv(Around("45")).notes, IsEmpty());
}

TEST(NumberColumns, WithNoTargetEveryOneThatCanBeReadIs) {
  const Table table = ReadCsv("date;name;a;b\n2020-01-01;x;1,234;5\n2020-01-02;y;2,345;6\n", {});
  ASSERT_EQ(table.columns.size(), 1);
  EXPECT_EQ(table.columns[0].name, "b");
  EXPECT_THAT(table.notes, ElementsAre(Says(2, "--decimal")));
}

}  // namespace
}  // namespace trawl::ingest
