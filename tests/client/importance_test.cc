#include "client/view/importance.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numbers>
#include <span>

#include "common/base/random.h"
#include "common/spec/conditions.h"
#include "common/surrogate/distributions.h"
#include "tests/common/spec/fixtures.h"

namespace trawl::client {
namespace {

using testing::HasSubstr;
using testing::IsEmpty;

Importance ImportanceOf(const v1::Spec& spec, std::span<const v1::Trial> trials) {
  ImportanceEstimator estimator(spec);
  for (const v1::Trial& trial : trials) estimator.Add(trial);
  return estimator.Estimate();
}

class ImportanceTest : public testing::Test {
 protected:
  using Function = std::function<double(const v1::Trial&)>;

  ImportanceTest() { spec.mutable_metric()->set_name("loss"); }

  static double At(const v1::Trial& trial, const std::string& name) {
    return NumberIn(trial.parameters().at(name)).value_or(0);
  }
  static double Noise(const v1::Trial& trial) { return Random(7).Bell(trial.run()); }
  // The variances of its terms are as 9 to 4 to 1.
  static double Additive(const v1::Trial& t) {
    return (3 * At(t, "a")) + (2 * At(t, "b")) + At(t, "c");
  }

  void AddUniform(std::initializer_list<const char*> names, double min = 0, double max = 1) {
    for (const char* name : names) AddRange(spec, name, v1::Range::DISTRIBUTION_UNIFORM, min, max);
  }

  void AddWords(const std::string& name, Index count) {
    v1::Parameter& parameter = *spec.add_parameters();
    parameter.set_name(name);
    for (Index i = 0; i < count; ++i)
      *parameter.mutable_choices()->add_values() = TextValue(Concat("w", i));
  }

  // Draws trials from the share `width` of each range that lies around its middle.
  void Draw(Index count, const Function& function, double width = 1) {
    for (Index i = 0; i < count; ++i) {
      v1::Point point;
      for (const v1::Parameter& parameter : spec.parameters()) {
        const double place = 0.5 + (width * (Random(1).Fork(parameter.name()).Uniform(runs) - 0.5));
        if (AppliesTo(parameter, point))
          (*point.mutable_values())[parameter.name()] = ValueAt(parameter, place);
      }
      Add(point, function);
    }
  }

  void Add(const v1::Point& point, const Function& function) {
    v1::Trial& trial = trials.emplace_back();
    trial.set_id(Concat("s-", ++runs));
    trial.set_run(runs);
    trial.set_state(v1::TRIAL_STATE_COMPLETED);
    *trial.mutable_parameters() = point.values();
    (*trial.mutable_metrics())["loss"] = function(trial);
  }

  std::map<std::string, double> Shares() const {
    std::map<std::string, double> shares;
    for (const auto& [name, share] : ImportanceOf(spec, trials).shares) shares[name] = share;
    return shares;
  }

  void ExpectShares(const std::map<std::string, double>& expected, double tolerance) const {
    const std::map<std::string, double> shares = Shares();
    ASSERT_EQ(shares.size(), expected.size()) << ImportanceOf(spec, trials).summary;
    for (const auto& [name, share] : expected)
      EXPECT_NEAR(shares.at(name), share, tolerance) << name;
  }

  void ExpectAdditiveShares(double tolerance) const {
    ExpectShares({{"a", 9 / 14.0}, {"b", 4 / 14.0}, {"c", 1 / 14.0}, {"dummy", 0}}, tolerance);
  }

  v1::Spec spec;
  std::vector<v1::Trial> trials;
  Index runs = 0;
};

TEST_F(ImportanceTest, AnAdditiveFunctionHasItsTermsSharesOfTheVariance) {
  AddUniform({"dummy", "c", "b", "a"});
  Draw(30, Additive);
  ExpectAdditiveShares(0.03);
  EXPECT_EQ(ImportanceOf(spec, trials).shares.front().parameter, "a");
}

TEST_F(ImportanceTest, NoiseIsLeftUnexplainedAndGoesToNoParameter) {
  AddUniform({"a", "b", "c", "dummy"});
  Draw(10'000, [](const v1::Trial& t) { return Additive(t) + (std::sqrt(3.5) * Noise(t)); });
  ExpectAdditiveShares(0.07);
  EXPECT_NEAR(ImportanceOf(spec, trials).explained, 0.5, 0.2);
}

TEST_F(ImportanceTest, AnInteractionIsSharedByItsParameters) {
  AddUniform({"x", "y", "z", "dummy"}, -std::numbers::pi, std::numbers::pi);
  Draw(300, [](const v1::Trial& t) {
    return (std::sin(At(t, "x")) * (1 + (0.1 * std::pow(At(t, "z"), 4)))) +
           (7 * std::pow(std::sin(At(t, "y")), 2));
  });
  // In Ishigami's function, x alone has 0.314 of the variance, y 0.442, and x with z 0.244.
  ExpectShares({{"x", 0.436}, {"y", 0.442}, {"z", 0.122}, {"dummy", 0}}, 0.04);
}

TEST_F(ImportanceTest, ManyValuesEarnAParameterNothing) {
  AddWords("many", 40);
  AddWords("two", 2);
  AddUniform({"a"});
  Draw(100, [](const v1::Trial& t) {
    const double step = t.parameters().at("two").text() == "w0" ? 0 : 1;
    return step + (std::numbers::sqrt3 * At(t, "a")) + (0.5 * Noise(t));
  });
  ExpectShares({{"many", 0}, {"two", 0.5}, {"a", 0.5}}, 0.08);
}

TEST_F(ImportanceTest, ARateIsJudgedOnTheScaleOnWhichItWasDrawn) {
  AddRange(spec, "rate", v1::Range::DISTRIBUTION_LOG_UNIFORM_VALUES, 1e-6, 1);
  AddUniform({"a"}, 0, 3);
  Draw(40, [](const v1::Trial& t) { return std::log10(At(t, "rate")) + At(t, "a"); });
  ExpectShares({{"rate", 0.8}, {"a", 0.2}}, 0.04);
}

TEST_F(ImportanceTest, AConditionalParameterCountsOnlyWhereItExists) {
  AddWords("optimizer", 2);
  AddUniform({"a", "momentum", "dummy"}, -1, 1);
  AddCondition(spec, "momentum", "optimizer", R"(["w1"])");
  AddCondition(spec, "dummy", "optimizer", R"(["w1"])");
  Draw(80, [](const v1::Trial& t) {
    return At(t, "a") + (t.parameters().contains("momentum") ? 2 * At(t, "momentum") : 0);
  });
  // Momentum has a third of the variance by itself, and another third together with its parent.
  ExpectShares({{"a", 1 / 3.0}, {"momentum", 0.5}, {"optimizer", 1 / 6.0}, {"dummy", 0}}, 0.05);
}

TEST_F(ImportanceTest, PointsThatCrowdAroundTheBestDoNotChangeTheAnswer) {
  AddUniform({"a", "b", "c", "dummy"}, -1, 1);
  const auto bowl = [](const v1::Trial& t) {
    return (3 * std::pow(At(t, "a"), 2)) + (2 * std::pow(At(t, "b"), 2)) + std::pow(At(t, "c"), 2);
  };
  Draw(40, bowl);
  Draw(2000, bowl, /*width=*/0.05);
  ExpectAdditiveShares(0.06);
}

TEST_F(ImportanceTest, OneWildScoreDoesNotDecideIt) {
  AddUniform({"a", "b", "c", "dummy"});
  Draw(100, Additive);
  for (const double wild : {3e39, 1e308, -3e39}) {
    (*trials[17].mutable_metrics())["loss"] = wild;
    ExpectAdditiveShares(0.08);
  }
}

TEST_F(ImportanceTest, AValueThatIsAlwaysFarWorseIsNotTakenForWild) {
  AddWords("kind", 5);
  AddUniform({"a"});
  Draw(60, [](const v1::Trial& t) {
    return At(t, "a") + (t.parameters().at("kind").text() == "w3" ? 100 : 0);
  });
  ExpectShares({{"kind", 1}, {"a", 0}}, 0.02);
}

TEST_F(ImportanceTest, TheParameterThatEndsTrialsEarlyMatters) {
  AddUniform({"rate", "a", "dummy"});
  Draw(100, [](const v1::Trial& t) { return At(t, "a"); });
  for (const auto state : {v1::TRIAL_STATE_DIVERGED, v1::TRIAL_STATE_PRUNED}) {
    for (v1::Trial& trial : trials) {
      if (At(trial, "rate") < 0.5) continue;
      trial.clear_metrics();
      trial.set_state(state);
    }
    // The rate alone has 0.6 of the variance, `a` has 0.2, and the two together have 0.2.
    ExpectShares({{"rate", 0.7}, {"a", 0.3}, {"dummy", 0}}, 0.08);
  }
}

TEST_F(ImportanceTest, APrunedTrialIsJudgedByHowItStoodAtItsRung) {
  AddUniform({"a", "b", "c", "dummy"});
  spec.mutable_hyperband()->set_min_iter(1);
  spec.mutable_hyperband()->set_eta(3);
  Draw(60, Additive);
  ImportanceEstimator estimator(spec);
  for (v1::Trial trial : trials) {
    const double last = Additive(trial);
    if (last > 1.5) {
      trial.clear_metrics();
      trial.set_state(v1::TRIAL_STATE_PRUNED);
    }
    estimator.Add(trial);
    for (const Index number : {1, 2, 3}) {
      v1::Epoch epoch;
      epoch.set_run(trial.run());
      epoch.set_epoch(number);
      (*epoch.mutable_metrics())["loss"] = last + (9 / static_cast<double>(number));
      if (number == 1 || last < 3) estimator.AddEpoch(epoch);
    }
  }
  const std::map<std::string, double> fourteenths{{"a", 9}, {"b", 4}, {"c", 1}, {"dummy", 0}};
  const Importance importance = estimator.Estimate();
  ASSERT_EQ(importance.shares.size(), 4);
  for (const auto& [name, share] : importance.shares)
    EXPECT_NEAR(share, fourteenths.at(name) / 14, 0.03) << name;
}

TEST_F(ImportanceTest, ASmallGridIsEnoughAndAValueThatWasNotTriedDoesNotCount) {
  *spec.mutable_parameters() =
      GridOf(R"({"a": [1, 2, 3], "b": [10, 100, 1000], "late": [1, 2, 3]})").parameters();
  for (const char* a : {"1", "2", "3"}) {
    for (const char* b : {"10", "100", "1000"}) {
      Add(PointOf(Concat(R"({"late": 1, "a": )", a, R"(, "b": )", b, "}")),
          [](const v1::Trial& t) { return (2 * At(t, "a")) + std::log10(At(t, "b")); });
    }
  }
  ExpectShares({{"a", 0.8}, {"b", 0.2}, {"late", 0}}, 0.03);
}

TEST_F(ImportanceTest, PureNoiseHardlyEverGetsAnAnswer) {
  AddUniform({"a", "b", "c"});
  AddWords("kind", 4);
  Index answers = 0;
  for (const Index count : {8, 12, 20, 50}) {
    for (Index repeat = 0; repeat < 50; ++repeat) {
      trials.clear();
      Draw(count, Noise);
      answers += Shares().empty() ? 0 : 1;
    }
  }
  EXPECT_LE(answers, 4);
  trials.clear();
  Draw(1000, Noise);
  EXPECT_THAT(ImportanceOf(spec, trials).summary, HasSubstr("no better than chance"));
}

TEST_F(ImportanceTest, TheOrderOfTheTrialsAndTheGoalChangeNothing) {
  AddUniform({"a", "b", "c"});
  Draw(40, Additive);
  const auto shares = Shares();
  std::ranges::reverse(trials);
  spec.mutable_metric()->set_maximize(true);
  for (v1::Trial& trial : trials) (*trial.mutable_metrics())["loss"] *= -1;
  EXPECT_EQ(Shares(), shares);
}

TEST_F(ImportanceTest, SaysWhyThereIsNoAnswer) {
  const auto reason = [&] {
    EXPECT_THAT(Shares(), IsEmpty());
    return ImportanceOf(spec, trials).summary;
  };
  EXPECT_THAT(reason(), HasSubstr("none of them varies"));
  AddUniform({"a"});
  EXPECT_THAT(reason(), HasSubstr("no trial has completed"));
  const auto constant = [](const v1::Trial& /*trial*/) { return 0.5; };
  Draw(3, constant);
  EXPECT_THAT(reason(), HasSubstr("at least 8 trials, and the sweep has 3"));
  Draw(20, constant);
  EXPECT_THAT(reason(), HasSubstr("do not differ in loss"));
  spec.clear_metric();
  EXPECT_THAT(reason(), HasSubstr("names no metric"));
}

}  // namespace
}  // namespace trawl::client
