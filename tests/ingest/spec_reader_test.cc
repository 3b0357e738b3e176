#include "ingest/specs/spec_reader.h"

#include <gmock/gmock.h>

#include "common/spec/values.h"
#include "tests/ingest/refusal.h"

namespace trawl::ingest {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

constexpr const char* kData = "data: {path: prices.csv, target: close}\n";

std::string SpecRefusal(const std::string& text) {
  return RefusalOf([&] { ParseSpec(text, "sweep.yaml"); });
}

// The entry is on line 5.
std::string WithParameter(const std::string& entry) {
  return Concat(kData, "method: random\nrun_cap: 5\nparameters:\n  ", entry, "\n");
}

v1::Parameter ParameterOf(const std::string& entry) {
  return ParseSpec(WithParameter(entry), "sweep.yaml").spec.parameters(0);
}

std::string Choices(const std::string& entry) {
  v1::Value all;
  *all.mutable_list() = ParameterOf(entry).choices();
  return FormatValue(all);
}

TEST(SpecReader, NeedsOnlyAPathAndATarget) {
  const SpecFile file = ParseSpec(kData, "specs/silver.yaml");
  EXPECT_EQ(file.spec.name(), "silver");
  EXPECT_EQ(file.spec.method(), v1::METHOD_GRID);
  EXPECT_EQ(file.spec.metric().name(), "val_loss");
  EXPECT_EQ(file.spec.keep(), 10);
  EXPECT_EQ(file.data.path(), "specs/prices.csv");
  EXPECT_EQ(file.data.horizon, 1);
  EXPECT_THAT(std::get<SplitFractions>(file.data.split), ElementsAre(0.7, 0.15, 0.15));
}

TEST(SpecReader, MaxParallelIsAtLeastOneOrAbsent) {
  EXPECT_EQ(ParseSpec(kData, "sweep.yaml").spec.max_parallel(), 0);
  EXPECT_EQ(ParseSpec(Concat(kData, "max_parallel: 4"), "sweep.yaml").spec.max_parallel(), 4);
  EXPECT_THAT(SpecRefusal(Concat(kData, "max_parallel: 0")),
              StartsWith("sweep.yaml:2: 'max_parallel'"));
}

TEST(SpecReader, ReadsEveryKey) {
  const SpecFile file = ParseSpec(
      "\xEF\xBB\xBFname: a\r\ntask: forecast\r\nmethod: random\r\nrun_cap: 3\r\nseed: -4\r\n"
      "engine: libtorch\r\nkeep: 0\r\nmetric: {name: val_mae, goal: maximize}\r\n"
      "data: {path: /p.csv, target: 2, features: [x, y], horizon: 6, split: [80, 10, 0]}\r\n",
      "specs/sweep.yaml");
  EXPECT_EQ(file.spec.name(), "a");
  EXPECT_EQ(file.spec.run_cap(), 3);
  EXPECT_EQ(file.spec.seed(), -4);
  EXPECT_EQ(file.spec.engine(), v1::ENGINE_LIBTORCH);
  EXPECT_EQ(file.spec.keep(), 0);
  EXPECT_TRUE(file.spec.metric().maximize());
  EXPECT_EQ(file.data.path(), "/p.csv");
  EXPECT_EQ(file.data.reading.target(), "2");
  EXPECT_THAT(file.data.reading.features, ElementsAre("x", "y"));
  EXPECT_EQ(std::get<Split>(file.data.split).train, 80);
}

TEST(SpecReader, ReadsEveryFormOfChoices) {
  EXPECT_EQ(Choices("learning_rate: 1e-3"), "[0.001]");
  EXPECT_EQ(Choices("bidirectional: [True, false]"), "[true, false]");
  EXPECT_EQ(Choices("activation: {value: [relu, tanh]}"), "[[relu, tanh]]");
  EXPECT_EQ(Choices("neurons: {values: [8, [8, 4]], distribution: categorical}"), "[8, [8, 4]]");
  EXPECT_EQ(Choices("cell: {value: gru, distribution: constant}"), "[gru]");
}

TEST(SpecReader, CountsStepsInDecimalAndIncludesBothEnds) {
  EXPECT_EQ(Choices("dropout: {min: 0, max: 0.4, step: 0.1}"), "[0, 0.1, 0.2, 0.3, 0.4]");
  EXPECT_EQ(Choices("l2: {min: 5e-4, max: 0.0015, step: 0.0005}"), "[0.0005, 0.001, 0.0015]");
  EXPECT_EQ(Choices("neurons: {min: 10, max: 35, step: 10}"), "[10, 20, 30]");
}

TEST(SpecReader, TypesANumberByItsParameterAndNotItsSpelling) {
  EXPECT_TRUE(ParameterOf("dropout: 0").choices().values(0).has_real());
  EXPECT_EQ(ParameterOf("epochs: 1e3").choices().values(0).integer(), 1000);
  EXPECT_EQ(ParameterOf("clip_norm: {min: 0, max: 1}").range().distribution(),
            v1::Range::DISTRIBUTION_UNIFORM);
  EXPECT_EQ(ParameterOf("layers: {min: 1, max: 3}").range().distribution(),
            v1::Range::DISTRIBUTION_INT_UNIFORM);
}

TEST(SpecReader, GivesTheLineAndTheRemedyForABadParameter) {
  EXPECT_EQ(SpecRefusal(WithParameter("nuerons: 8")),
            "sweep.yaml:5: unknown parameter 'nuerons'; did you mean 'neurons'?");
  EXPECT_THAT(SpecRefusal(WithParameter("neurons:\n    - 8\n    - 0")),
              StartsWith("sweep.yaml:7: "));
  for (const auto& [entry, words] : std::vector<std::pair<std::string, std::string>>{
           {"neurons:", "has 0 values"},
           {"neurons: [8, 8]", "lists 8 twice"},
           {"neurons: {min: 9, max: 8, step: 1}", "empty range"},
           {"neurons: {min: 1, max: 8, step: 0}", "step above 0"},
           {"neurons: {min: 1}", "needs 'max'"},
           {"neurons: {value: 1, max: 8}", "mixes forms"},
           {"neurons: {vaules: [8]}", "did you mean 'values'?"},
           {"l2: .nan", "must be a number"},
           {"l2: {min: 0, max: 1, step: 1e-300}", "too many values"},
           {"l2: {min: 1, max: 2, distribution: normal}", "with a min and a max"},
           {"pooling: mean", "not a parameter of task forecast"}}) {
    EXPECT_THAT(SpecRefusal(WithParameter(entry)),
                AllOf(StartsWith("sweep.yaml:5: "), HasSubstr(words)));
  }
}

TEST(SpecReader, GivesTheLineAndTheRemedyForABadKey) {
  for (const auto& [line, words] : std::vector<std::pair<std::string, std::string>>{
           {"metod: grid", "did you mean 'method'?"},
           {"method: baeys", "did you mean 'bayes'?"},
           {"max_duration: 5 weeks", "a time such as"},
           {"outputs: [a]", "goes with a 'program'"},
           {"early_terminate: {type: hyperband}", "needs either 'min_iter'"},
           {"metric: {name: test_loss}", "cannot rank"},
           {"seed: 1.5", "whole number"},
           {"run_cap: 0", "at least 1"},
           {"data: {}", "'data' is repeated from line 1"},
           {"name: caf\xE9", "UTF-8"},
           {"name: &a [*a]", "its own anchor"},
           {"name: a: b", "not valid YAML"}}) {
    EXPECT_THAT(SpecRefusal(kData + line), AllOf(StartsWith("sweep.yaml:2: "), HasSubstr(words)));
  }
  EXPECT_THAT(SpecRefusal("data: {path: a, target: b, split: [0.7, 0.2, 0.2]}"),
              HasSubstr("1.1, not 1"));
}

TEST(SpecReader, RefusesWhatIsNotOneSpec) {
  for (const std::string& text : {std::string(), std::string(","), std::string("time,close\n1,2\n"),
                                  Concat(kData, "---\n", kData), std::string(100'000, '[')}) {
    EXPECT_THAT(SpecRefusal(text), StartsWith("sweep.yaml:"));
  }
}

TEST(SpecReader, ExpandsAliasesWithinABound) {
  EXPECT_EQ(Choices("neurons: [[&n 8, *n]]"), "[[8, 8]]");
  std::string text = "k0: &k0 [0, 0]\n";
  for (int i = 1; i < 60; ++i)
    text += Concat("k", i, ": &k", i, " [*k", i - 1, ", *k", i - 1, "]\n");
  EXPECT_THAT(SpecRefusal(text), HasSubstr("too large"));
}

}  // namespace
}  // namespace trawl::ingest
