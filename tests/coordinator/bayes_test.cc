#include "coordinator/search/bayes.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "common/surrogate/distributions.h"
#include "coordinator/search/hyperband.h"
#include "tests/coordinator/specs.h"

namespace trawl::coordinator {
namespace {

using testing::ElementsAre;

v1::Spec Bowl(v1::Method method, Index seed) {
  v1::Spec spec;
  spec.set_task(v1::TASK_PROGRAM);
  spec.set_method(method);
  spec.set_seed(seed);
  AddRange(spec, "x", v1::Range::DISTRIBUTION_UNIFORM, -1, 1);
  AddRange(spec, "rate", v1::Range::DISTRIBUTION_LOG_UNIFORM_VALUES, 1e-5, 1);
  v1::Parameter& kind = *spec.add_parameters();
  kind.set_name("kind");
  for (const char* word : {"a", "b", "c"}) *kind.mutable_choices()->add_values() = TextValue(word);
  return spec;
}

double Depth(const v1::Point& point) {
  const auto& values = point.values();
  return std::hypot(values.at("x").real() - 0.3, (std::log10(values.at("rate").real()) + 3) / 2.5) +
         (values.at("kind").text() == "b" ? 0 : 0.5);
}

Merit Scored(const v1::Point& point) {
  return {.tier = Merit::Tier::kScored, .score = Depth(point)};
}

// Asks for points one at a time, from the one with the number `first`, and returns them.
std::vector<v1::Point> Search(Searcher& search, Index trials, Index first = 0,
                              const std::function<Merit(const v1::Point&)>& judge = Scored) {
  std::vector<v1::Point> points;
  for (Index trial = first; trial < first + trials; ++trial) {
    search.Begin(trial, points.emplace_back(search.Ask(trial)));
    search.Tell(trial, judge(points.back()));
  }
  return points;
}

double Best(const std::vector<v1::Point>& points) {
  return Depth(std::ranges::min(points, {}, Depth));
}

// Returns a search that has been told of random points.
std::unique_ptr<Searcher> Informed(v1::Spec spec, Index results,
                                   const std::function<Merit(const v1::Point&)>& judge = Scored) {
  auto search = MakeSearcher(spec);
  spec.set_method(v1::METHOD_RANDOM);
  for (Index key = 0; const v1::Point& point : Search(*MakeSearcher(spec), results)) {
    search->Begin(key, point);
    search->Tell(key++, judge(point));
  }
  return search;
}

// With the first many results a Gaussian process chooses, and with the second a Parzen estimator.
constexpr std::array<Index, 2> kStages{15, 200};

TEST(Bayes, GetsFarCloserThanRandomDrawsAtEachStage) {
  for (const Index results : kStages) {
    double random = 0;
    double bayes = 0;
    for (Index seed = 0; seed < 5; ++seed) {
      random += Best(Search(*MakeSearcher(Bowl(v1::METHOD_RANDOM, seed)), 3 * results));
      bayes += Best(Search(*Informed(Bowl(v1::METHOD_BAYES, seed), results), 2 * results, results));
    }
    EXPECT_LT(bayes, random / 2) << results;
  }
}

TEST(Bayes, IsNotThrownByWildScoresOrByPointsThatWerePrunedOrFailed) {
  for (const Merit bad : {Merit{.tier = Merit::Tier::kScored, .score = 1.7e308},
                          Merit{.tier = Merit::Tier::kPruned}, Merit{}}) {
    const auto judge = [&](const v1::Point& point) {
      return point.values().at("rate").real() > 0.02 ? bad : Scored(point);
    };
    double sum = 0;
    for (Index seed = 0; seed < 4; ++seed)
      sum += Best(Search(*MakeSearcher(Bowl(v1::METHOD_BAYES, seed)), 45, 0, judge));
    EXPECT_LT(sum / 4, 0.08);
  }
}

TEST(Bayes, IsNotThrownByAProgramThatFailsNowAndThen) {
  double sum = 0;
  for (Index seed = 0; seed < 6; ++seed) {
    Index trial = 0;
    double best = HUGE_VAL;
    Search(*MakeSearcher(Bowl(v1::METHOD_BAYES, seed)), 45, 0, [&](const v1::Point& point) {
      if (++trial % 4 == 0) return Merit{};
      best = std::min(best, Depth(point));
      return Scored(point);
    });
    sum += best;
  }
  EXPECT_LT(sum / 6, 0.03);
}

TEST(Bayes, KeepsAwayFromPointsThatAreStillRunning) {
  const auto crowding = [](Index results, bool begun) {
    double closeness = 0;
    for (Index seed = 0; seed < 10; ++seed) {
      const auto search = Informed(Bowl(v1::METHOD_BAYES, seed), results);
      std::vector<v1::Point> batch;
      for (Index trial = results; trial < results + 16; ++trial) {
        const v1::Point point = search->Ask(trial);
        if (begun) search->Begin(trial, point);
        for (const v1::Point& other : batch)
          closeness += std::abs(Depth(other) - Depth(point)) < 0.02 ? 1 : 0;
        batch.push_back(point);
      }
    }
    return closeness;
  };
  for (const Index results : kStages)
    EXPECT_LT(crowding(results, true), 0.9 * crowding(results, false)) << results;
}

TEST(Bayes, KeepsToConditionsAndNeverTriesAValueOfNoProbability) {
  v1::Spec spec = Bowl(v1::METHOD_BAYES, 0);
  for (const double chance : {0.5, 0.5, 0.0}) spec.mutable_parameters(2)->add_probabilities(chance);
  AddChoices(spec, "fixed", {7});
  AddCondition(spec, "kind", TextValue("b"));
  AddRange(spec, "inner", v1::Range::DISTRIBUTION_UNIFORM, 0, 1);
  AddCondition(spec, "fixed", IntegerValue(7));
  for (const Index results : kStages) {
    for (const v1::Point& point : Search(*Informed(spec, results), 20, results)) {
      const std::string& kind = point.values().at("kind").text();
      EXPECT_NE(kind, "c");
      EXPECT_EQ(point.values().size(), kind == "b" ? 5 : 3);
      EXPECT_TRUE(kind != "b" || point.values().at("inner").real() >= 0);
    }
  }
}

TEST(Distributions, HaveTheirKnownQuantilesAndInverses) {
  v1::Parameter parameter;
  v1::Range& range = *parameter.mutable_range();
  range.set_min(1);
  range.set_max(10'000);
  range.set_mu(2);
  range.set_sigma(3);
  range.set_a(2);
  range.set_b(1);
  constexpr double kUpperQuartile = 0.6744897501960817;
  for (const auto& [distribution, expected] :
       {std::pair(v1::Range::DISTRIBUTION_UNIFORM, 7500.25),
        {v1::Range::DISTRIBUTION_LOG_UNIFORM_VALUES, 1000},
        {v1::Range::DISTRIBUTION_NORMAL, 2 + (3 * kUpperQuartile)},
        {v1::Range::DISTRIBUTION_LOG_NORMAL, std::exp(2 + (3 * kUpperQuartile))},
        {v1::Range::DISTRIBUTION_BETA, std::sqrt(0.75)}}) {
    range.set_distribution(distribution);
    EXPECT_NEAR(ValueAt(parameter, 0.75).real(), expected, 1e-9);
    EXPECT_NEAR(PlaceOf(range, expected), 0.75, 1e-9);
  }
  range.set_q(0.1);
  EXPECT_EQ(ValueAt(parameter, 0.09).real(), 0.3);
  range.set_q(1);
  EXPECT_EQ(ValueAt(parameter, 0.75).integer(), 1);
}

TEST(Hyperband, HasTheRungsOfWandb) {
  v1::Spec spec;
  spec.mutable_hyperband()->set_eta(3);
  spec.mutable_hyperband()->set_max_iter(27);
  spec.mutable_hyperband()->set_s(2);
  EXPECT_THAT(Rungs(spec), ElementsAre(3, 9));
  spec.mutable_hyperband()->clear_max_iter();
  spec.mutable_hyperband()->set_min_iter(2);
  EXPECT_THAT(std::span<const Index>(Hyperband(spec).rungs()).first(3), ElementsAre(2, 6, 18));
}

TEST(Hyperband, AgreesWithSortingAllTheScores) {
  v1::Spec spec;
  spec.mutable_hyperband()->set_eta(3);
  spec.mutable_hyperband()->set_min_iter(1);
  Hyperband band(spec);
  const auto score_of = [](Index run) { return static_cast<double>(Random(1).Below(50, run)); };
  std::vector<double> scores;
  for (Index run = 0; run < 200; ++run) {
    // Only the first of these counts: the second repeats it, and the third is at no rung.
    for (const Index epoch : {3, 3, 4}) band.Tell(run, epoch, score_of(run));
    scores.insert(std::ranges::upper_bound(scores, score_of(run)), score_of(run));
    for (Index other = 0; other <= run; ++other)
      ASSERT_EQ(band.RungLost(other) == 3, score_of(other) > scores[scores.size() / 3]);
  }
}

}  // namespace
}  // namespace trawl::coordinator
