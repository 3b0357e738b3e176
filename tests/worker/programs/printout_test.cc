#include "worker/programs/printout.h"

#include <gmock/gmock.h>

#include "common/net/limits.h"
#include "worker/programs/printed_metrics.h"

namespace trawl::worker {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::IsNan;
using testing::Pair;

TEST(Printout, ReadsPairsAmongWordsAndLinesOfJson) {
  const Metrics expected{{"epoch", 3}, {"val/loss", 0.25}};
  for (const char* line : {"epoch=3 val/loss=0.25", "[info] epoch = 3, val/loss=2.5e-1; took=3s\r",
                           R"({"epoch": 3, "val/loss": 0.25, "note": "a=1"})"}) {
    EXPECT_EQ(ReadAssigned(line).numbers, expected) << line;
  }
  EXPECT_THAT(ReadAssigned(R"({"val": {"loss": 1}})").numbers, ElementsAre(Pair("val.loss", 1)));
  EXPECT_THAT(ReadAssigned(R"({"loss": NaN})").numbers, ElementsAre(Pair("loss", IsNan())));
  EXPECT_THAT(ReadAssigned("loss=nan").numbers, ElementsAre(Pair("loss", IsNan())));
  for (const char* line : {"=1", "--loss=1", "loss: 1", "{", "a == 1"}) {
    EXPECT_TRUE(ReadAssigned(line).empty()) << line;
  }
}

TEST(Printout, ReadsEveryValueThatHasOneMeaning) {
  const std::map<std::string, double> lines{{"loss=1,234.5", 1234.5},
                                            {"loss=1,234,567", 1234567},
                                            {"loss=0,25", 0.25},
                                            {"loss=0,250", 0.25},
                                            {"loss=1.234,5", 1234.5},
                                            {"final loss=0.25.", 0.25},
                                            {"loss=0.25,step=3", 0.25},
                                            {"loss=+25%", 25},
                                            {"\x1b[1mloss\x1b[0m=\x1b[32m0.25\x1b[0m", 0.25},
                                            {"loss=tensor(0.5, grad_fn=<Mean>)", 0.5},
                                            {"loss=tensor([1.])", 1},
                                            {"loss=np.float32(5e-1)", 0.5},
                                            {"\x1b(B\x1b[mloss=0.25\x1b(B\x1b[m", 0.25},
                                            {"\x1b]0;a title\aloss=0.25", 0.25},
                                            {"Testing...loss=0.25...", 0.25},
                                            {"**loss=0.25**", 0.25},
                                            {"loss=\u22120.25", -0.25},
                                            {"loss=0.25±0.01", 0.25},
                                            {"loss=0.25+/-0.01", 0.25},
                                            {"loss=[0.25]", 0.25},
                                            {"loss='0.25'", 0.25},
                                            {"loss=Decimal('0.25')", 0.25},
                                            {"loss=1 100/200", 1},
                                            {"loss=1 2026", 1},
                                            {"loss=2.5 e-1", 0.25},
                                            {"loss=2.5 e1=3", 2.5},
                                            {R"(12:00:01 INFO {"loss": 0.5})", 0.5},
                                            {R"(loss=0.5 weights={"loss": 2})", 0.5},
                                            {R"({"loss": "0.5"})", 0.5}};
  for (const auto& [line, value] : lines)
    EXPECT_THAT(ReadAssigned(line).numbers, testing::Contains(Pair("loss", value))) << line;
}

TEST(Printout, NamesAValueThatHasNoMeaningOrTwo) {
  for (const char* line : {"loss=", "loss=1.2.3", "loss=1,234", "loss=0.5,0.7", "loss=3s",
                           "loss=1 234.5", "loss=2.5 e1", "loss=2.5 x 10^-1", "loss=[0,25]",
                           "loss=tensor([1, 2])", "loss=1 loss=None", R"({"loss": [1]})"}) {
    EXPECT_THAT(ReadAssigned(line).numbers, IsEmpty()) << line;
    EXPECT_THAT(ReadAssigned(line).unreadable, ElementsAre(testing::Key("loss"))) << line;
  }
}

TEST(Printout, ReadsLabelsAndPythonDictionaries) {
  const std::map<std::string, Metrics> lines{
      {"Epoch 3/10: loss: 0.25, val loss: 0.5", {{"loss", 0.25}, {"val loss", 0.5}}},
      {"4/4 ━━━━ 1s 3ms/step - loss: 0.25 - val_loss: 0.5\b\b\b\r",
       {{"loss", 0.25}, {"val_loss", 0.5}}},
      {"2026-01-02 12:00:01 INFO loss: 0.25 acc: 75%", {{"loss", 0.25}, {"acc", 75}}},
      {"Train Epoch: 1 [0/600 (0%)]\tloss: 0.25", {{"Train Epoch", 1}, {"loss", 0.25}}},
      {"mode=train loss:0.25", {{"loss", 0.25}}},
      {"loss: 0.99\b\b25", {{"loss", 0.25}}},
      {"loss: tensor(0.25, device='cuda:0')", {{"loss", 0.25}}},
      {"{'loss': 0.25, 'epoch': 1.0}", {{"loss", 0.25}, {"epoch", 1}}},
      {"{'loss': '0.25', 'rate': '5e-05'}", {{"loss", 0.25}, {"rate", 5e-5}}},
      {"step: 2 {'val': {'loss': np.float32(0.25)}, 'all': [{'loss': 9}], 'a': \"'loss': 9\"}",
       {{"step", 2}, {"val.loss", 0.25}}}};
  for (const auto& [line, numbers] : lines)
    EXPECT_EQ(ReadLabelled(line, "loss").numbers, numbers) << line;
  EXPECT_THAT(ReadLabelled("loss: nan val_loss: nan").numbers,
              ElementsAre(Pair("loss", IsNan()), Pair("val_loss", IsNan())));
  EXPECT_THAT(ReadLabelled("loss: 1,234").unreadable, ElementsAre(testing::Key("loss")));
}

TEST(Printout, ReadsNoNumberFromTimesAddressesAndProse) {
  for (const char* line :
       {"12:30:01", "time: 12:30", "Epoch 3/10: 50", "Epoch: 3/10", "http://loss:8080", "host:80",
        "train.py:12: warning", "ETA: 3s", "date: 2026-01-02", "loss: mse", "Testing: 100%|##|",
        "weights={'loss': 2}", R"({"note": "loss: 2"})", "{'", "{'\xFF': 1}", ":", "loss:"}) {
    EXPECT_THAT(ReadLabelled(line, "loss").numbers, IsEmpty()) << line;
  }
}

TEST(Printout, TheMetricMayHaveAnyNameButIsNotTheEndOfALongerOne) {
  for (const std::string metric : {"loss", "val loss", "best val loss", "top 1 acc (%)"}) {
    const std::map<std::string, double> values{
        {"loss", 1}, {"val loss", 2}, {"best val loss", 3}, {"top 1 acc (%)", 4}};
    EXPECT_THAT(
        ReadLabelled("loss: 1 val loss: 2 best val loss: 3 top 1 acc (%): 4", metric).numbers,
        testing::Contains(Pair(metric, values.at(metric))));
  }
  EXPECT_EQ(ReadAssigned("epoch 2 val loss=2, best val loss=3", "val loss").numbers.at("val loss"),
            2);
}

auto Has(const Metrics& numbers) { return testing::Field(&MetricLine::numbers, numbers); }

TEST(Printout, ALineCountsOnceHoweverItArrives) {
  Printout printout;
  EXPECT_THAT(printout.Add("loss=9\rlos", true), IsEmpty());
  EXPECT_THAT(printout.Add("loss=8\n", false), IsEmpty());
  EXPECT_THAT(printout.Add("s=1\r\nloss=2", true), ElementsAre(Has({{"loss", 1}})));
  EXPECT_THAT(printout.Finish(), ElementsAre(Has({{"loss", 2}})));
}

TEST(Printout, AValueThatOtherTextIsDrawnOverIsKept) {
  const std::vector<MetricLine> lines = Printout().Add("loss=9\rloss=1\r      \rdone\n", true);
  ASSERT_THAT(lines, ElementsAre(Has({{"loss", 1}})));
  EXPECT_TRUE(lines[0].overdrawn);
}

TEST(Printout, ALongLineIsReadOrElseLeavesTheMetricWithNoValue) {
  Printout printout("loss");
  EXPECT_THAT(printout.Add(std::string(100'000, ' ') + "loss=1\n", true),
              ElementsAre(Has({{"loss", 1}})));
  const std::string dots(3'000'000, '.');
  EXPECT_THAT(printout.Add(dots + "\n", true), IsEmpty());
  EXPECT_THAT(
      printout.Add(dots + " loss=2 " + dots + "\n", true),
      ElementsAre(testing::Field(&MetricLine::unreadable, ElementsAre(testing::Key("loss")))));
}

TEST(Printout, KeepsOnlyTheEndAndEndsInValidText) {
  Printout printout;
  for (int i = 0; i < 100; ++i) printout.Add(std::string(10'000, 'x'), true);
  printout.Add("\nbad \xFF\n", false);
  EXPECT_EQ(std::ssize(printout.log()), kMostLogBytes);
  EXPECT_THAT(printout.LastLines(), testing::EndsWith("\nbad \uFFFD"));
}

}  // namespace
}  // namespace trawl::worker
