// Conditions, start points, and the keys and numbers that come from W&B.

#include <gmock/gmock.h>

#include <fstream>
#include <nlohmann/json.hpp>

#include "common/spec/default_values.h"
#include "common/spec/point_tree.h"
#include "common/spec/values.h"
#include "ingest/specs/first_edition.h"
#include "ingest/specs/spec_reader.h"
#include "tests/ingest/refusal.h"
#include "tests/support/temporary_folder.h"

namespace trawl::ingest {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

using Cases = std::vector<std::pair<std::string, std::string>>;

constexpr const char* kModel = "data: {path: prices.csv, target: close}\n";
constexpr const char* kProgram = "command: [train]\n";
constexpr const char* kOptimizers = R"(command: [train]
method: random
parameters:
  optimizer: [adam, sgd]
  momentum: {values: [0.5, 1.0], when: {optimizer: sgd}}
  rate: {min: 0, max: 4.0}
)";

SpecFile Parse(const auto&... parts) { return ParseSpec(Concat(parts...), "s"); }

std::string ParseRefusal(const auto&... parts) {
  return RefusalOf([&] { Parse(parts...); });
}

// Spells a point as JSON, in which 1 and 1.0 differ, less its quotes.
std::string Spell(const v1::Point& point) {
  nlohmann::json json = nlohmann::json::object();
  for (const auto& [name, value] : point.values()) json[name] = ToJson(value);
  std::string text = json.dump();
  std::erase(text, '"');
  return text;
}

std::vector<std::string> Grid(const auto&... parts) {
  const v1::Spec spec = Parse(parts...).spec;
  std::vector<std::string> points(PointCount(spec));
  for (Index i = 0; i < std::ssize(points); ++i) points[i] = Spell(PointTree(spec).At(i));
  return points;
}

TEST(Conditions, MayFormChainsListValuesAndNameSeveralParents) {
  EXPECT_THAT(Grid(kProgram, R"(parameters:
  c: {value: x, when: {b: 1.0, a: [q, null]}}
  a: [p, q, null]
  b: {min: 1, max: 2, when: {a: [p, q]}})"),
              ElementsAre("{a:p,b:1}", "{a:p,b:2}", "{a:q,b:1,c:x}", "{a:q,b:2}", "{a:null}"));
}

TEST(Conditions, FindANestedNameInEachSpellingAndMayCoverAGroup) {
  for (const char* when : {"{opt.name: sgd}", "{opt: {name: sgd}}", "{name: sgd}"}) {
    EXPECT_THAT(
        Grid(kProgram, "parameters: {opt: {parameters: {name: [adam, sgd], sgd: {when: ", when,
             ", parameters: {m: [1, 2]}}}}}"),
        ElementsAre("{opt.name:adam}", "{opt.name:sgd,opt.sgd.m:1}", "{opt.name:sgd,opt.sgd.m:2}"));
  }
}

TEST(Conditions, ThatMakeNoSenseAreRefusedOnTheirLine) {
  for (const auto& [entry, words] :
       Cases{{"x: {value: 1, when: {optimiser: sgd}}", "did you mean 'optimizer'?"},
             {"x: {value: 1, when: {optimizer: SGD}}", "which it never is; its values are 'adam'"},
             {"x: {value: 1, when: {momentum: '0.5'}}", "with or without quotes"},
             {"x: {value: 1, when: {optimizer: []}}", "lists none of its values"},
             {"x: {value: 1, when: {rate: 1}}", "continuous range"},
             {"x: {value: 1, when: sgd}", "must name a parameter"},
             {"x: {when: {optimizer: sgd}}", "needs 'values'"},
             {"x: {value: 1, when: {x: 1}}", "depends on itself;"},
             {"x: {value: 1, when: {y: 1}}\n  y: {value: 1, when: {x: 1}}", "itself through 'y'"},
             {"x: {value: 1, when: {optimizer: adam, momentum: 0.5}}", "never hold together"}}) {
    EXPECT_THAT(ParseRefusal(kOptimizers, "  ", entry),
                AllOf(StartsWith("s:7: "), HasSubstr(words)));
  }
  EXPECT_THAT(
      ParseRefusal(kOptimizers, "  g:\n    parameters:\n      x: {value: 1, when: {no: 1}}"),
      StartsWith("s:9: 'g.x' depends on 'no'"));
}

TEST(Conditions, CannotInvolveTheEpochsOfAModelThoughTheyMayAProgramsOwn) {
  for (const char* parameters : {"parameters: {epochs: [1, 2], l2: {value: 1, when: {epochs: 2}}}",
                                 "parameters: {l2: [0, 1], epochs: {value: 1, when: {l2: 1}}}"}) {
    EXPECT_THAT(ParseRefusal(kModel, parameters), HasSubstr("each count of 'epochs'"));
    EXPECT_EQ(Grid(kProgram, parameters).size(), 2);
  }
}

TEST(Conditions, DecideWhichModelsMustBeValid) {
  EXPECT_EQ(Grid(kModel, R"(parameters:
  layers: {min: 0, max: 2}
  linear: {value: true, when: {layers: 0}}
  neurons: {value: [8, 4], when: {layers: 2}})")
                .size(),
            3);
  EXPECT_THAT(ParseRefusal(
                  kModel, "parameters: {layers: [0, 1], linear: {value: true, when: {layers: 1}}}"),
              HasSubstr("set 'linear: true'"));
}

TEST(IdleParameters, AreSweptOnlyWhereTheyHaveAnEffect) {
  EXPECT_THAT(Grid(kModel, "parameters: {neurons: [4, 8], layers: [0, 1], linear: true}"),
              ElementsAre("{layers:0,linear:true}", "{layers:1,linear:true,neurons:4}",
                          "{layers:1,linear:true,neurons:8}"));
  const SpecFile file =
      Parse("task: language\ndata: {path: a.txt}\nparameters: {decay_after: [1, 2]}");
  EXPECT_EQ(PointCount(file.spec), 1);
  EXPECT_THAT(file.notes, ElementsAre(HasSubstr("no effect while 'learning_rate_decay' is 1")));
}

TEST(StartPoints, AreFilledInAndTypedAsTheirParametersAre) {
  for (const auto& [given, full] :
       Cases{{"{}", "{optimizer:adam,rate:2.0}"},
             {"{optimizer: sgd, rate: 1}", "{momentum:0.5,optimizer:sgd,rate:1.0}"},
             {"{momentum: 1}", "{momentum:1.0,optimizer:sgd,rate:2.0}"}}) {
    const SpecFile file = Parse(kOptimizers, "start_with: [", given, "]");
    EXPECT_EQ(Spell(file.spec.start_with(0)), full);
    EXPECT_THAT(file.notes, IsEmpty());
  }
}

TEST(StartPoints, OutsideTheSpaceAreKeptWithANoteAndAddToAGrid) {
  const SpecFile file =
      Parse(kProgram, "parameters: {a: [1, 2], b: 5}\nstart_with: [{a: 2}, {b: 6}, {c: 7}]");
  EXPECT_EQ(PointCount(file.spec), 4);
  EXPECT_THAT(VaryingParameters(file.spec), ElementsAre("a", "b", "c"));
  EXPECT_THAT(file.notes, ElementsAre(HasSubstr("'b' never takes '6'"), HasSubstr("'c' is not")));
}

TEST(StartPoints, MayHaveTheChildrenOfAParentThatIsOutsideTheSpace) {
  const SpecFile file = Parse(kModel, R"(parameters: {layers: [0, 1], linear: true, neurons: [4, 8]}
start_with: [{layers: 2, neurons: 8}])");
  EXPECT_EQ(Spell(file.spec.start_with(0)), "{layers:2,linear:true,neurons:8}");
  EXPECT_EQ(PointCount(file.spec), 4);
}

TEST(Defaults, AreSpeltOutAsThePointWouldHaveTrained) {
  const SpecFile wider = Parse(kModel, R"(parameters:
  layers: [1, 2]
  cell: gru
  bidirectional: true
  learning_rate: 0.5
  l2: {value: 1, when: {cell: gru}}
  epochs: 3)");
  v1::Point point =
      Parse(kModel, "start_with: {optimizer: sgd, neurons: [4, 2]}").spec.start_with(0);
  SpellOutDefaults(wider.spec, point);
  EXPECT_EQ(
      Spell(point),
      "{bidirectional:false,cell:lstm,layers:2,learning_rate:0.01,neurons:[4,2],optimizer:sgd}");
}

TEST(StartPoints, ThatSpellOutAModelsDefaultsAreStillTheGridsOwn) {
  const SpecFile file = Parse(kModel, R"(parameters: {optimizer: [adam, sgd]}
start_with: [{optimizer: adam, learning_rate: 0.001, epochs: 10}, {optimizer: sgd, learning_rate: 0.001}])");
  EXPECT_EQ(Spell(file.spec.start_with(0)), "{optimizer:adam}");
  EXPECT_EQ(PointCount(file.spec), 3);
  EXPECT_EQ(MostHistory(Parse(kModel, "start_with: {window: 500}").spec), 500);
}

TEST(StartPoints, ThatCannotBeTriedAreRefusedOnTheirLine) {
  for (const auto& [points, words] :
       Cases{{"[{optimizer: adam, momentum: 0.5}]", "applies only when optimizer is sgd"},
             {"[{}, {optimizer: adam}]", "points 1 and 2 have the same values"},
             {"[{rate: 1}, {rate: 2}]\nrun_cap: 1", "count towards a 'run_cap' of 1"},
             {"[adam]", "must be a list of points"}}) {
    EXPECT_THAT(ParseRefusal(kOptimizers, "start_with: ", points),
                AllOf(StartsWith("s:7: "), HasSubstr(words)));
  }
  for (const auto& [points, words] : Cases{{"[{lr: 0.1}]", "'learning_rate'"},
                                           {"[{neurons: 0}]", "must be a whole number"},
                                           {"[{epochs: 3}]", "trained to the sweep's counts"},
                                           {"[{layers: 0}]", "in start point 1, with 'layers"}}) {
    EXPECT_THAT(ParseRefusal(kModel, "start_with: ", points),
                AllOf(StartsWith("s:2: "), HasSubstr(words)));
  }
}

TEST(Wandb, AWholeNumberWithAnExponentIsAnInteger) {
  EXPECT_THAT(Grid(kProgram, "parameters: {x: [3e6, 1.5E+3, 1e-3, 2.0, 1e30, '1e2', [1e1]]}"),
              ElementsAre("{x:3000000}", "{x:1500}", "{x:0.001}", "{x:2.0}", "{x:1e+30}", "{x:1e2}",
                          "{x:[10]}"));
  EXPECT_THAT(Grid(kProgram, "parameters: {x: {min: 1e6, max: 2e6, step: 1e6}}"),
              ElementsAre("{x:1000000}", "{x:2000000}"));
}

TEST(Wandb, ARangeWithAnExponentAtEitherEndHasRealNumbers) {
  const auto distribution = [](const char* range) {
    const v1::Spec spec = Parse(kProgram, "method: random\nparameters: {x: ", range, "}").spec;
    return spec.parameters(0).range().distribution();
  };
  for (const char* range : {"{min: 1e-4, max: 1e0}", "{min: 1e0, max: 1e2}", "{min: 0, max: 1e0}",
                            "{min: 1.0e+0, max: 1.0e+2}"})
    EXPECT_EQ(distribution(range), v1::Range::DISTRIBUTION_UNIFORM) << range;
  for (const char* range :
       {"{min: 1, max: 100}", "{min: 1e0, max: 1e2, distribution: int_uniform}"})
    EXPECT_EQ(distribution(range), v1::Range::DISTRIBUTION_INT_UNIFORM) << range;
}

TEST(FirstEdition, OfAFileIsToldFromThatOfAnEditedOne) {
  const TemporaryFolder folder;
  const auto matches = [&](const v1::Spec& stored, const auto&... parts) {
    std::ofstream(folder / "s") << Concat(parts...);
    return IsFirstEditionOf(stored, ReadSpec(folder / "s").spec, folder / "s");
  };
  v1::Spec reals = Parse(kProgram, "parameters: {g: {parameters: {x: [3000000.0, 1]}}}").spec;
  EXPECT_TRUE(matches(reals, kProgram, "parameters: {g: {parameters: {x: [3e6, 1]}}}"));
  EXPECT_FALSE(matches(reals, kProgram, "parameters: {g: {parameters: {x: [3000000, 1]}}}"));
  reals.mutable_program()->set_project_folder("/only/later/releases/have/one");
  EXPECT_FALSE(matches(reals, kProgram, "parameters: {g: {parameters: {x: [3e6, 1]}}}"));

  const std::string band = Concat(kModel, "early_terminate: {type: hyperband, ");
  const v1::Spec upward = Parse(band, "min_iter: 2}").spec;
  EXPECT_TRUE(matches(upward, band, "min_iter: 2, max_iter: 27, s: 2}"));
  EXPECT_FALSE(matches(upward, band, "max_iter: 27, s: 2}"));
  EXPECT_FALSE(matches(upward, band, "min_iter: 2}"));

  const std::string text =
      "task: language\ndata: {path: a.txt}\nparameters: {decay_after: [1, 2], ";
  v1::Spec idle = Parse(text, "learning_rate_decay: [1, 0.5]}").spec;
  idle.mutable_parameters(0)->clear_conditions();
  EXPECT_TRUE(matches(idle, text, "learning_rate_decay: [1, 0.5]}"));
  idle.mutable_parameters()->RemoveLast();
  EXPECT_TRUE(matches(idle, text, "}"));
  EXPECT_FALSE(matches(idle, text, "neurons: 4}"));
}

TEST(Wandb, MaxIterWinsOverMinIterIfItHasItsS) {
  const auto rungs = [](const char* keys) {
    return Rungs(Parse(kModel, "early_terminate: {type: hyperband, ", keys, "}").spec);
  };
  EXPECT_THAT(rungs("min_iter: 2, max_iter: 100, s: 9"), ElementsAre(1, 3, 11, 33));
  EXPECT_THAT(rungs("min_iter: 2, max_iter: 100, eta: 1000"), ElementsAre(2, 2000));
}

TEST(Wandb, EveryKeyOfItsSchemaIsAllowed) {
  const SpecFile file = Parse(kProgram, R"(apiVersion: v1
kind: sweep
image_uri: some/image
metric: {name: accuracy, summary: best}
early_terminate: {type: hyperband, min_iter: 1, strict: true})");
  EXPECT_TRUE(file.spec.metric().ranks_best_epoch());
  EXPECT_THAT(file.notes, ElementsAre(HasSubstr("'image_uri'")));
  EXPECT_THAT(ParseRefusal(kProgram, "metric: {summary: best}"), HasSubstr("needs the 'name'"));
}

}  // namespace
}  // namespace trawl::ingest
