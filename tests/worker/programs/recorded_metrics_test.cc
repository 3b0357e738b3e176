#include "worker/programs/recorded_metrics.h"

#include <gmock/gmock.h>

#include <cmath>

#include "common/base/error.h"
#include "worker/programs/printed_metrics.h"
#include "worker/programs/printout.h"

namespace trawl::worker {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using enum RecordedMetrics::Summary;

// A program whose sweep has the metric "loss".
struct Program {
  explicit Program(RecordedMetrics::Summary summary = kLast) : recorded("loss", summary) {}

  void Print(const std::string& text) { Add(Printout("loss").Add(text + "\n", true)); }
  void Log(const std::string& text) { Add(ReadLogged(text)); }
  void Add(const std::vector<MetricLine>& lines) {
    for (const MetricLine& line : lines) recorded.Add(line, now);
    Wait(0);
  }
  void Wait(double seconds) {
    now += Seconds(seconds);
    for (const RecordedMetrics::Epoch& epoch : recorded.TakeEpochs(now)) {
      history.push_back(epoch.metrics.at("loss"));
      EXPECT_EQ(epoch.number, std::ssize(history));
    }
  }
  Metrics Exit() {
    recorded.Commit(now);
    recorded.StopWaiting(/*has_finished=*/true);
    Wait(0);
    return recorded.Result();
  }

  RecordedMetrics recorded;
  Seconds now{0};
  std::vector<double> history;
};

TEST(RecordedMetrics, WhatIsPrintedAndLoggedCountsOnceWithTheLoggedValue) {
  Program program;
  program.Print("loss=0.3");
  program.Log(R"({"loss": 0.25})");
  program.Log(R"({"loss": 0.125})");
  program.Print("loss=0.1 epoch=2 note: 7");
  program.Print("loss=None");
  EXPECT_EQ(program.Exit(), (Metrics{{"epoch", 2}, {"loss", 0.125}}));
  EXPECT_THAT(program.history, ElementsAre(0.25, 0.125));
}

TEST(RecordedMetrics, AnEpochThatIsLoggedLongAfterItWasPrintedCountsOnce) {
  Program program;
  program.Print("loss=0.3");
  program.Wait(60);
  program.Log(R"({"loss": 0.25})");
  program.Log(R"({"loss": 0.125})");
  EXPECT_THAT(program.history, ElementsAre(0.3, 0.125));
}

TEST(RecordedMetrics, TheLabelsOfAProgramThatLogsAreEpochsOnlyIfItNeverLogsTheMetric) {
  Program logs;
  Program prints;
  for (Program* program : {&logs, &prints}) {
    program->Log("{}");
    for (int batch = 0; batch < 2000; ++batch) program->Print("loss: 9");
    program->Print("loss: 8");
    program->Wait(3600);
    EXPECT_THAT(program->history, IsEmpty());
  }
  logs.Log(R"({"loss": 1})");
  EXPECT_THAT(logs.history, ElementsAre(1));
  EXPECT_EQ(prints.Exit(), (Metrics{{"loss", 8}}));
  EXPECT_THAT(prints.history, testing::SizeIs(1000));
}

TEST(RecordedMetrics, LabelsChangeNothingForAProgramThatAssigns) {
  Program program;
  for (const char* line : {"loss: 9 - acc: 1", "loss=2", "{'loss': 8}", "loss=1", "loss: 7"})
    program.Print(line);
  EXPECT_EQ(program.Exit(), (Metrics{{"loss", 1}}));
  EXPECT_THAT(program.history, ElementsAre(2, 1));
}

TEST(RecordedMetrics, ASettingWithTheMetricsNameDoesNotHideItsLabels) {
  Program program;
  program.Print("Namespace(loss='mse')");
  program.Print("loss: 1");
  EXPECT_EQ(program.Exit(), (Metrics{{"loss", 1}}));
}

TEST(RecordedMetrics, UncommittedLinesMakeOneEpochAndASummaryMakesNone) {
  Program program;
  program.Log(R"({"loss": 9, "_commit": false})");
  program.Log(R"({"loss": 3, "_commit": false})");
  program.Log("{}");
  program.Log(R"({"loss": 2, "_commit": false})");
  program.Log(R"({"_summary": {"loss": 1}, "_commit": false})");
  EXPECT_EQ(program.Exit(), (Metrics{{"loss", 1}}));
  EXPECT_THAT(program.history, ElementsAre(3, 2));
}

TEST(RecordedMetrics, AMetricThatIsOnlyInTheSummaryHasEpochs) {
  Program program;
  program.Log(R"({"_summary": {"loss": 2}})");
  program.Log(R"({"_summary": {"loss": 1}})");
  program.Wait(60);
  EXPECT_THAT(program.history, ElementsAre(2, 1));
}

TEST(RecordedMetrics, TheBestEpochHasWhatCameBeforeAndAfterItsMetricAndSurvivesALateNan) {
  Program program(kLowest);
  int epoch = 0;
  for (const char* loss : {"3", "1", "1", "NaN"}) {
    program.Log(Concat(R"({"before": )", ++epoch, "}"));
    program.Log(Concat(R"({"loss": )", loss, "}"));
    program.Log(Concat(R"({"after": )", epoch, "}"));
  }
  program.Log(R"({"test": 7})");
  EXPECT_EQ(program.Exit(),
            (Metrics{{"after", 2}, {"before", 2}, {"best_epoch", 2}, {"loss", 1}, {"test", 7}}));
}

TEST(RecordedMetrics, WithNoFiniteEpochTheResultIsNotFinite) {
  Program program(kHighest);
  program.Log(R"({"loss": Infinity})");
  EXPECT_FALSE(std::isfinite(program.Exit().at("loss")));
}

TEST(RecordedMetrics, ARestoredRunKeepsItsBestEpochItsSourceAndItsUncommittedEpoch) {
  Program program(kHighest);
  program.Log(R"({"loss": 1})");
  program.Log(R"({"loss": 5, "_commit": false})");
  const std::string state = program.recorded.Encode();
  program.recorded = RecordedMetrics("loss", kHighest);
  EXPECT_THROW(program.recorded.Restore(state.substr(0, state.size() - 1), {}, 1, {}), Error);
  program.recorded.Restore(state, {}, 1, {});
  program.Print("loss=9");
  program.Log(R"({"loss": 2})");
  EXPECT_EQ(program.Exit(), (Metrics{{"best_epoch", 2}, {"loss", 5}}));
  EXPECT_THAT(program.history, ElementsAre(1, 5, 2));
}

TEST(RecordedMetrics, ACheckpointWithOnlyPrintedMetricsIsContinued) {
  Program program;
  program.history = {2};
  program.recorded.Restore("", {{"loss", 2}, {"size", 3}}, 1, {});
  program.Print("loss=1");
  EXPECT_EQ(program.Exit(), (Metrics{{"loss", 1}, {"size", 3}}));
  EXPECT_THAT(program.history, ElementsAre(2, 1));
}

}  // namespace
}  // namespace trawl::worker
