#include "ingest/specs/sweep_input.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <limits>

#include "common/spec/final_share.h"
#include "common/spec/search.h"
#include "ingest/datasets/splitting.h"
#include "ingest/specs/default_spec.h"
#include "ingest/specs/default_split.h"
#include "ingest/specs/spec_reader.h"
#include "tests/ingest/refusal.h"

namespace trawl::ingest {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class SweepInputTest : public testing::Test {
 protected:
  void SetUp() override {
    std::filesystem::create_directories(folder_);
    std::ofstream data(folder_ / "a.csv");
    data << "rising,flat,holes,late,sparse\n";
    for (int row = 0; row < 100; ++row) {
      const auto cell = [row](bool known) { return known ? Concat(",", row) : ","; };
      data << row << ",7" << cell(row % 10 != 2) << cell(row >= 2 && row != 5) << cell(row % 3 == 0)
           << "\n";
    }
  }

  void TearDown() override { std::filesystem::remove_all(folder_); }

  SweepInput Read(const std::string& data) const {
    std::ofstream(folder_ / "sweep.yaml") << "parameters: {window: 10}\ndata: {" << data << "}\n";
    return ReadSweepInput(folder_ / "sweep.yaml");
  }

  std::string Refusal(const std::string& data) const {
    return RefusalOf([&] { Read(data); });
  }

  std::vector<Index> SplitOf(const std::string& split) const {
    const Split rows = Read("path: a.csv, target: rising, split: " + split).shape.split;
    return {rows.train, rows.validation, rows.test};
  }

  std::filesystem::path folder_ = Concat(testing::TempDir(), "trawl-input-", getpid());
};

TEST_F(SweepInputTest, FractionsShareOutEveryRow) {
  EXPECT_THAT(SplitOf("[0.7, 0.15, 0.15]"), ElementsAre(70, 15, 15));
  EXPECT_THAT(SplitOf("[0.29, 0.71, 0]"), ElementsAre(29, 71, 0));
  EXPECT_THAT(SplitOf("[0.555, 0.222, 0.223]"), ElementsAre(55, 22, 23));
}

TEST_F(SweepInputTest, RowCountsMayLeaveTheNewestRowsUnused) {
  EXPECT_THAT(Read("path: a.csv, target: rising, split: [50, 10, 10]").notes,
              ElementsAre(HasSubstr("the oldest 70 of 100")));
  EXPECT_THAT(Refusal("path: a.csv, target: rising, split: [90, 10, 1]"),
              HasSubstr("sweep.yaml:2: 'split' needs 101 rows"));
}

TEST_F(SweepInputTest, GapsAreFilledFromThePastAndRowsWithNoneAreLeftOut) {
  const Dataset data = DecodeDataset(Read("path: a.csv, target: holes, features: late").upload);
  EXPECT_EQ(data.rows(), 97);
  EXPECT_THAT(std::span(data.values).first(8), ElementsAre(3, 3, 4, 4, 5, 4, 6, 6));
  EXPECT_THAT(data.gaps, ElementsAre(9, 19, 29, 39, 49, 59, 69, 79, 89));
  EXPECT_THAT(std::span(data.values).subspan(18, 2), ElementsAre(11, 12));
  EXPECT_THAT(Refusal("path: a.csv, target: sparse"), HasSubstr("mostly gaps"));
}

TEST_F(SweepInputTest, NewerRowsAreReadAsTheSweepsWereUnlessToldOtherwise) {
  const Dataset data = DecodeDataset(
      Read("path: a.csv, target: rising, missing: [50, 'a: b'], decimal: comma").upload);
  std::ofstream(folder_ / "new.csv") << "n;RISING\n1;1,234\n2;50\n3;a: b\n4;2\n";
  EXPECT_THAT(ReadLike(data, folder_ / "new.csv", {}).data.values,
              ElementsAre(1.234, 1.234, 1.234, 2));
  EXPECT_EQ(ReadLike(data, folder_ / "new.csv", {.decimal = "point"}).data.values[0], 1234);
}

TEST(DefaultSpec, IsValidAtEverySizeAndHasATimeLimit) {
  DataRequest request{.paths = {"a b: [c].csv"},
                      .reading = {.targets = {"null"}, .features = {"x, y", "#3"}}};
  for (const auto& [rows, horizon, season] : std::vector<std::array<Index, 3>>{{4, 1, 1},
                                                                               {26, 12, 12},
                                                                               {60, 12, 12},
                                                                               {200, 90, 7},
                                                                               {20'000, 24, 24},
                                                                               {20'000, 1440, 1440},
                                                                               {500'000, 6, 288}}) {
    SCOPED_TRACE(testing::Message() << rows << " rows, horizon " << horizon);
    Dataset dataset{.columns = {"y", "a", "b"},
                    .values = std::vector<double>(3 * rows),
                    .horizon = horizon,
                    .season = season};
    for (Index row = 0; row < rows; ++row)
      dataset.values[3 * row] = 1 + static_cast<double>(row % 5);
    std::vector<std::string> notes;
    SplitSeries(dataset, request.split = DefaultSplit(dataset), "", notes);
    for (const std::optional<Seconds> budget :
         std::vector<std::optional<Seconds>>{{}, Seconds(10), Seconds(60), Seconds(1e7)}) {
      const SpecFile file = ParseSpec(
          DefaultSpecText(request, dataset, {.cores = 2, .budget = budget}), "sweep.yaml");
      ValidateSpecForData(file.spec, dataset.shape());
      EXPECT_EQ(file.data.path(), request.path());
      EXPECT_EQ(file.data.reading.targets, request.reading.targets);
      EXPECT_EQ(file.data.reading.features, request.reading.features);
      EXPECT_EQ(std::get<SplitFractions>(file.data.split), std::get<SplitFractions>(request.split));
      EXPECT_EQ(TrialEpochs(file.spec).front(), 1);
      const double search = file.spec.max_duration_seconds();
      if (!budget) {
        EXPECT_EQ(search, 70);
        continue;
      }
      EXPECT_LT((1 + kFinalShare) * search, budget->count());
      EXPECT_GT((1 + kFinalShare) * search, (0.95 * budget->count()) - 8);
    }
  }
}

TEST_F(SweepInputTest, DataThatCannotBeTrainedOnIsRefusedByName) {
  EXPECT_THAT(Refusal("path: b.csv, target: rising"), HasSubstr("sweep.yaml:2: cannot read"));
  EXPECT_THAT(Refusal("path: a.csv, target: flat"), HasSubstr("a.csv: column 'flat' is 7"));
  EXPECT_THAT(Refusal("path: a.csv, target: rising, horizon: 61"),
              HasSubstr("a.csv: 100 rows are too few for window 10 and horizon 61"));
}

}  // namespace
}  // namespace trawl::ingest
