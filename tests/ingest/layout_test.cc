#include <filesystem>

#include "tests/ingest/reading.h"

namespace trawl::ingest {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::IsNan;

std::string Utf16(const std::u16string& text, bool big_endian) {
  std::string bytes;
  for (const char16_t unit : text) {
    for (const bool high : {big_endian, !big_endian})
      bytes += static_cast<char>(high ? unit >> 8 : unit);
  }
  return bytes;
}

TEST(TableLayout, TheValuesAreTheSameHoweverTheFileWasSaved) {
  for (const char* text :
       {"close,n\n1.5,0\n-2,0\n", "close\n+1.5\n-2e0", "close,n\r1.5,0\r-2,0\r",
        "close\n1,5\n-2,0\n", "\xEF\xBB\xBF\"Close\";\"a, b\"\r\n\"1,5\";1,1\r\n-2;2,2\r\n",
        "n|close\n1|1.5\n2|-2\n", "\n n \t CLOSE \n\n0\t 1.5 \n  \n0\t-2\n\t\n",
        "note,close\n\"two\nlines\",1.5\n\"a;5\",-2\n", "n, close\n1, \"1.5\"\n2, \"-2\"\n",
        "n,close\n1,1.5,\n2,-2,\n", "n;close;;\n1;1.5;;\n2;-2;;\n;;;\n",
        "n,close,note\n1,1.5\n2,-2,late\n", "# close,n\n1.5,0\n-2,0\n", "id,close\n#1,1.5\n#2,-2\n",
        "<N>\t<CLOSE>\n1\t1.5\n2\t-2\n", "\"close\",\"n\"\n\"7\",1.5,0\n\"9\",-2,0\n"}) {
    EXPECT_THAT(Values(text), ElementsAre(1.5, -2)) << text;
  }
}

TEST(TableLayout, LinesAroundAndAmongTheRowsAreSkippedAndSaidToBe) {
  const std::string header = "date,close,n\n";
  const std::string first = "2020-01-01,1.5,7\n";
  const std::string second = "2020-01-02,-2,8\n";
  for (const char* above :
       {"Prices, 2020\n\n", "sep=,\n", "Prices,,\n,,\n", "# one, two, three\n#\n",
        "Exported,2024-01-01,\nRows,2,\n", ",Silver,Silver\n", "https://example.com\n"}) {
    const Table table = ReadCsv(Concat(above, header, first, second));
    EXPECT_THAT(table.columns[0].values, ElementsAre(1.5, -2)) << above;
    EXPECT_THAT(table.notes, ElementsAre(Says(1, "above the header"))) << above;
    EXPECT_THAT(ReadCsv(Concat(above, header, first, second), {}).header,
                ElementsAre("date", "close", "n"))
        << above;
  }
  for (const char* between : {",USD,lots\n", "Ticker,SI=F,SI=F\nDate,,\n", "16:00,3,9\n"}) {
    const Table table = ReadCsv(Concat(header, between, first, second));
    EXPECT_THAT(table.columns[0].values, ElementsAre(1.5, -2)) << between;
    EXPECT_THAT(table.notes, ElementsAre(Says(2, "between the header and the data"))) << between;
  }
  for (const std::string& among :
       std::vector<std::string>{header, "# restarted, at, 5\n", "Page 2\n"}) {
    const Table table = ReadCsv(Concat(header, first, among, second));
    EXPECT_THAT(table.columns[0].values, ElementsAre(1.5, -2)) << among;
    EXPECT_THAT(table.notes, ElementsAre(Says(3, "skipped 1 line"))) << among;
  }
  for (const char* below :
       {"Total,-0.5,15\n", ",-0.5,15\n", "Source: a, b, c, d\n", "As of 2024,,\n"}) {
    const Table table = ReadCsv(Concat(header, first, second, below));
    EXPECT_THAT(table.columns[0].values, ElementsAre(1.5, -2)) << below;
    EXPECT_THAT(table.notes, ElementsAre(Says(4, "skipped 1 line"))) << below;
  }
  EXPECT_THAT(Values("item,close\na,1\nb,2\nTotal,3\n"), ElementsAre(1, 2));
}

TEST(TableLayout, ARowOfValuesIsNeverTakenForTheHeader) {
  EXPECT_THAT(Values("2020-01-01,2\n2020-01-02,3\n", "2"), ElementsAre(2, 3));
  EXPECT_THAT(Values("AAPL,7.5\nAAPL,8\n", "2"), ElementsAre(7.5, 8));
  EXPECT_THAT(Values("0,1\n1,4\n", "2"), ElementsAre(1, 4));
  EXPECT_THAT(Values("2020-01-01,NA\n2020-01-02,3\n", "2"), ElementsAre(IsNan(), 3));
  EXPECT_THAT(Refusal("1,2\n3,4\n"), HasSubstr("has no header, so choose one by its number"));
}

TEST(TableLayout, AHeaderMayHaveNumbersForNames) {
  EXPECT_THAT(Values(",0,1\n0,5.5,6.5\n1,7.5,8.5\n", "0"), ElementsAre(5.5, 7.5));
  EXPECT_THAT(Values("day,2019,2020\n1,5,6\n2,7,8\n", "2020"), ElementsAre(6, 8));
}

TEST(TableLayout, AColumnIsFoundByExactNameThenAnyCaseThenNumber) {
  const Table table = ReadCsv("k,K,Größe,x,1\n1,2,3,4,5\n", {"K", "GRÖSSE", "1", "4"});
  for (const auto& [place, name, value] :
       {std::tuple(0, "K", 2), {1, "Größe", 3}, {2, "1", 5}, {3, "x", 4}}) {
    EXPECT_EQ(table.columns.at(place).name, name);
    EXPECT_THAT(table.columns.at(place).values, ElementsAre(value));
  }
  EXPECT_THAT(Values("Price,Close,Close\nTicker,A,B\n2020-01-01,1,2\n", "B"), ElementsAre(2));
}

TEST(TableLayout, AColumnThatIsAbsentOrAmbiguousIsRefused) {
  EXPECT_THAT(Refusal("open,close\n1,2\n", {"clsoe"}), Says(1, "did you mean 'close'?"));
  EXPECT_THAT(Refusal("close,close\n1,2\n"), HasSubstr("choose one by its number"));
  EXPECT_THAT(Refusal("a,b\n1,2\n", {"0"}), HasSubstr("from 1 to 2"));
  EXPECT_THAT(Refusal("a,b\n1,2\n", {"b", "2"}), HasSubstr("chosen twice"));
}

TEST(TableLayout, CellsThatMayHaveSlippedAreRefusedWithTheirLine) {
  const std::string start = "n,close,b\n\n1,1,\"two\nlines\"\n";
  std::string end;
  for (int row = 0; row < 20; ++row) end += "3,2,y\n";
  EXPECT_THAT(Refusal(start + "2,1\n" + end), Says(5, "2 cells"));
  EXPECT_THAT(Refusal(start + "2,1,5,\n" + end), Says(5, "4 cells"));
  EXPECT_THAT(Refusal(start + "2,1,\"open\n" + end), Says(5, "quote that is not closed"));
  EXPECT_THAT(Refusal("date,close\n2020-01-01,1,5\n2020-01-02,2,5\n"),
              Says(1, "2 names but the rows have 3"));
  EXPECT_THAT(Refusal("date,close\n2020-01-01,999\n2020-01-02,1,005\n2020-01-03,1,006\n"),
              Says(3, "3 cells"));
  EXPECT_THAT(ReadCsv(start + end).notes, Contains(Says(3, "runs over several lines")));
}

TEST(TableLayout, LinesAreCountedAcrossBlocksWhateverTheLengthOfARow) {
  for (const std::size_t length : {1, 2, 3, 4, 5, 6, 7, 40'000, 700'000}) {
    std::string text = "note,close\r\nx,1\r\nx,2\r\n" + std::string(length, 'x') + ",1\r\n";
    for (int row = 0; row < 220'000; ++row) text += row == 9'000 ? "\r\n" : "x,1\r\n";
    const Table table = ReadCsv(text + "x,oops\r\nx,1");
    EXPECT_EQ(table.rows, 220'004);
    EXPECT_THAT(table.notes, Contains(Says(220'005, "'oops'"))) << length;
  }
}

TEST(TableLayout, TheEncodingIsToldFromTheFileOrNamed) {
  const std::u16string wide = u"\uFEFFdate,prix €\r\n2020-01-01,1.5\r\n2020-01-02,-2\r\n";
  for (const std::string& text : std::vector<std::string>{
           Utf16(wide, false), Utf16(wide, true), "date,prix €\n2020-01-01,1.5\n2020-01-02,-2\n",
           "date;prix \x80\n2020-01-01;1,5 \x80\n2020-01-02;-2 \x80\n"}) {
    EXPECT_THAT(Values(text, "prix €"), ElementsAre(1.5, -2)) << text;
  }
  EXPECT_THAT(Values("Date,Temp\xE9rature\n2020-01-01,5\n", "température"), ElementsAre(5));
  EXPECT_THAT(Values("n,\xF6\xE5\xED\xE0\n1,5\n", "цена", {.encoding = "windows-1251"}),
              ElementsAre(5));
  EXPECT_THAT(RefusalOf([] { ReadCsv("1\n", {"1"}, {.encoding = "klingon"}); }),
              HasSubstr("unknown encoding"));
}

TEST(TableLayout, WhatIsNoTableIsRefused) {
  EXPECT_THAT(Refusal(" \n"), HasSubstr("empty"));
  EXPECT_THAT(Refusal("date,close\n"), HasSubstr("no row of numbers"));
  EXPECT_THAT(Refusal({"PK\3\4\0\0\x9C\xFF", 8}), HasSubstr("save it as CSV"));
}

TEST(TableLayout, ANulByteHidesNoSeparatorOrLineBreak) {
  std::string text = "note,close\n";
  std::vector<double> values;
  // Long enough for a second read, with NULs at every alignment.
  for (Index row = 0; row < 40'000; ++row) {
    text += Concat(std::string(40 + (row % 8), 'w'), std::string(row % 999 == 500 ? 1 : 0, '\0'),
                   ",", row, "\n");
    values.push_back(static_cast<double>(row));
  }
  EXPECT_EQ(Values(text), values);
}

TEST(TableLayout, AFilePastALimitIsRefusedUnread) {
  const ScratchFolder folder;
  const TableRequest request{.path = folder.path() / "a.csv", .columns = {"close"}};
  std::ofstream(request.path) << "close\n1\n2\n" << std::string(20'000'010, '\n');
  EXPECT_THAT(RefusalOf([&] { ReadTable(request); }), HasSubstr("at most 20,000,000 rows"));
  std::filesystem::resize_file(request.path, 2'000'000'001);
  EXPECT_THAT(RefusalOf([&] { ReadTable(request); }), HasSubstr("limit of 2.0 GB"));
}

TEST(TableLayout, InASingleColumnOnlyQuotesMakeABlankLineAGap) {
  EXPECT_THAT(ReadCsv("close\n1\n\n3\n\n").notes, ElementsAre(HasSubstr("1 blank line between")));
  EXPECT_THAT(Values("close\n1\n\"\"\n3\n"), ElementsAre(1, IsNan(), 3));
  EXPECT_THAT(ReadCsv("close\n1\n3\n\n").notes, IsEmpty());
}

}  // namespace
}  // namespace trawl::ingest
