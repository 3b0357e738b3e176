#include <gmock/gmock.h>

#include <algorithm>
#include <set>
#include <vector>

#include "common/spec/start_points.h"
#include "coordinator/search/searcher.h"
#include "tests/coordinator/specs.h"

namespace trawl::coordinator {
namespace {

using testing::ElementsAre;

// One parameter's value at each point that the spec's searcher gives.
std::vector<double> Draws(const v1::Spec& spec, const std::string& name) {
  ValidateSpec(spec);
  std::vector<double> draws;
  const auto searcher = MakeSearcher(spec);
  for (Index number = 0; number < PointCount(spec); ++number) {
    const v1::Point point = searcher->Ask(number);
    EXPECT_FALSE(point.values().contains("epochs"));
    const v1::Value& value = point.values().at(name);
    draws.push_back(value.has_real() ? value.real() : static_cast<double>(value.integer()));
  }
  return draws;
}

v1::Spec RandomSearch(Index run_cap) {
  v1::Spec spec = DefaultSpec();
  spec.set_name("random");
  spec.set_method(v1::METHOD_RANDOM);
  spec.set_run_cap(run_cap);
  return spec;
}

TEST(GridSearcher, VisitsPointsAsNestedLoopsWouldUpToTheRunCap) {
  v1::Spec spec = Grid({16, 8}, {1, 2});
  AddRange(spec, "window", v1::Range::DISTRIBUTION_INT_UNIFORM, 3, 5);
  EXPECT_THAT(Draws(spec, "neurons"), ElementsAre(16, 16, 16, 8, 8, 8));
  EXPECT_THAT(Draws(spec, "window"), ElementsAre(3, 4, 5, 3, 4, 5));
  spec.set_run_cap(4);
  EXPECT_THAT(Draws(spec, "window"), ElementsAre(3, 4, 5, 3));
}

TEST(RandomSearcher, ExhaustsAFiniteSpaceWithoutRepeats) {
  v1::Spec spec = RandomSearch(1000);
  AddRange(spec, "neurons", v1::Range::DISTRIBUTION_INT_UNIFORM, 1, 200);
  const std::vector<double> draws = Draws(spec, "neurons");
  EXPECT_EQ(draws.size(), 200);
  EXPECT_EQ(std::set(draws.begin(), draws.end()).size(), 200);
  EXPECT_FALSE(std::ranges::is_sorted(draws));
}

TEST(RandomSearcher, DependsOnTheSeedAndNotOnTheRunCap) {
  v1::Spec spec = RandomSearch(5);
  AddRange(spec, "window", v1::Range::DISTRIBUTION_INT_UNIFORM, 1, 1'000'000);
  const std::vector<double> first = Draws(spec, "window");
  spec.set_run_cap(9);
  EXPECT_THAT(first, testing::IsSubsetOf(Draws(spec, "window")));
  spec.set_seed(1);
  EXPECT_NE(Draws(spec, "window").front(), first.front());
}

TEST(RandomSearcher, KeepsAParametersDrawsWhenAnotherIsAdded) {
  v1::Spec alone = RandomSearch(20);
  v1::Spec joined = alone;
  AddChoices(joined, "neurons", {8, 16});
  for (v1::Spec* spec : {&alone, &joined}) {
    AddRange(*spec, "dropout", v1::Range::DISTRIBUTION_UNIFORM, 0, 0.5);
  }
  EXPECT_EQ(Draws(alone, "dropout"), Draws(joined, "dropout"));
}

TEST(RandomSearcher, SpreadsALogarithmicRangeEvenlyOverItsDecades) {
  v1::Spec spec = RandomSearch(1000);
  AddRange(spec, "learning_rate", v1::Range::DISTRIBUTION_LOG_UNIFORM_VALUES, 1e-5, 1e-1);
  std::vector<double> draws = Draws(spec, "learning_rate");
  std::ranges::sort(draws);
  EXPECT_GE(draws.front(), 1e-5);
  EXPECT_NEAR(draws[500], 1e-3, 4e-4);
  EXPECT_LE(draws.back(), 1e-1);
}

TEST(RandomSearcher, GivesAParentsValuesEqualChancesAndStillExhaustsTheSpace) {
  v1::Spec spec = RandomSearch(40);
  AddChoices(spec, "layers", {1, 2});
  AddRange(spec, "neurons", v1::Range::DISTRIBUTION_INT_UNIFORM, 1, 50);
  AddRange(spec, "dense", v1::Range::DISTRIBUTION_INT_UNIFORM, 1, 20);
  AddCondition(spec, "layers", IntegerValue(2));
  EXPECT_NEAR(std::ranges::count(Draws(spec, "layers"), 1), 20, 8);

  spec.set_run_cap(0);
  const auto searcher = MakeSearcher(spec);
  std::set<std::uint64_t> points;
  for (Index number = 0; number < PointCount(spec); ++number)
    points.insert(Fingerprint(searcher->Ask(number)));
  EXPECT_EQ(points.size(), 1050);
}

TEST(RandomSearcher, DoesNotRepeatTheOnlyPointOfOneBranchOfAnInfiniteSpace) {
  v1::Spec spec = RandomSearch(30);
  AddChoices(spec, "layers", {1, 2});
  AddRange(spec, "dropout", v1::Range::DISTRIBUTION_UNIFORM, 0, 0.5);
  AddCondition(spec, "layers", IntegerValue(2));
  EXPECT_EQ(std::ranges::count(Draws(spec, "layers"), 1), 1);
}

TEST(StartingSearcher, PutsItsPointsFirstAndLeavesTheMethodsOthersAsTheyWere) {
  for (const v1::Method method : {v1::METHOD_GRID, v1::METHOD_RANDOM}) {
    v1::Spec spec = Grid({1, 2, 3, 4, 5}, {1});
    spec.set_method(method);
    std::vector<double> expected = Draws(spec, "neurons");
    std::erase(expected, 3);
    expected.insert(expected.begin(), {9, 3});
    StartWith(spec, 9);
    StartWith(spec, 3);
    EXPECT_EQ(Draws(spec, "neurons"), expected);
    spec.set_run_cap(3);
    expected.resize(3);
    EXPECT_EQ(Draws(spec, "neurons"), expected);
  }
}

}  // namespace
}  // namespace trawl::coordinator
