#include "coordinator/search/tpe.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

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

// Returns the best score.
double Search(Searcher& search, Index trials) {
  double best = HUGE_VAL;
  for (Index trial = 0; trial < trials; ++trial) {
    const v1::Point point = search.Ask(trial);
    search.Begin(trial, point);
    search.Tell(trial, {.tier = Merit::Tier::kScored, .score = Depth(point)});
    best = std::min(best, Depth(point));
  }
  return best;
}

TEST(Tpe, GetsFarCloserThanRandomDraws) {
  const auto total = [](v1::Method method) {
    double sum = 0;
    for (Index seed = 0; seed < 20; ++seed) {
      sum += Search(*MakeSearcher(Bowl(method, seed)), 60);
    }
    return sum;
  };
  EXPECT_LT(total(v1::METHOD_BAYES), total(v1::METHOD_RANDOM) / 2);
}

TEST(Tpe, KeepsAwayFromPointsThatAreStillRunning) {
  const auto crowding = [](bool begun) {
    double closeness = 0;
    for (Index seed = 0; seed < 20; ++seed) {
      Tpe search(Bowl(v1::METHOD_BAYES, seed));
      Search(search, 20);
      std::vector<v1::Point> batch;
      for (Index trial = 20; trial < 36; ++trial) {
        const v1::Point point = search.Ask(trial);
        if (begun) search.Begin(trial, point);
        for (const v1::Point& other : batch)
          closeness += std::abs(Depth(other) - Depth(point)) < 0.05 ? 1 : 0;
        batch.push_back(point);
      }
    }
    return closeness;
  };
  EXPECT_LT(crowding(true), 0.8 * crowding(false));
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
      ASSERT_EQ(band.RungLost(other) == 3, score_of(other) > scores[run / 3]);
  }
}

}  // namespace
}  // namespace trawl::coordinator
