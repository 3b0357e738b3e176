#include "common/spec/point_tree.h"

#include <gmock/gmock.h>

#include <cmath>
#include <set>

#include "common/base/random.h"
#include "common/spec/conditions.h"
#include "common/spec/domain.h"
#include "common/spec/start_points.h"
#include "tests/common/spec/fixtures.h"
#include "tests/support/errors.h"

namespace trawl {
namespace {

// Five parameters of three values, each of which may depend on any that come after it.
v1::Spec Tangle(const Random& random) {
  v1::Spec spec = GridOf(R"({"a": [0, 1, 2], "b": [0, 1, 2], "c": [0, 1, 2], "d": [0, 1, 2]})");
  AddRange(spec, "e", v1::Range::DISTRIBUTION_INT_UNIFORM, 0, 2);
  for (int child = 0, draw = 0; child < 5; ++child) {
    for (int parent = child + 1; parent < 5; ++parent) {
      if (random.Uniform(draw++) > 0.4) continue;
      constexpr std::array kValues{"[1]", "[0, 1]", "[1, 2]", "[2, 1, 0]"};
      AddCondition(spec, spec.parameters(child).name(), spec.parameters(parent).name(),
                   kValues[random.Below(4, draw++)]);
    }
  }
  return spec;
}

std::multiset<std::uint64_t> PointsOf(const PointTree& tree) {
  std::multiset<std::uint64_t> points;
  for (Index i = 0; i < tree.size(); ++i) points.insert(Fingerprint(tree.At(i)));
  return points;
}

TEST(PointTree, HasOnceEachPointThatIsLeftOfTheFullGridWhenConditionsAreApplied) {
  for (Index seed = 0; seed < 50; ++seed) {
    const v1::Spec spec = Tangle(Random(seed));
    std::set<std::uint64_t> distinct;
    for (Index combination = 0; combination < 243; ++combination) {
      v1::Point point;
      for (Index p = 4, rest = combination; p >= 0; --p, rest /= 3) {
        if (const auto& parameter = spec.parameters(p); AppliesTo(parameter, point))
          (*point.mutable_values())[parameter.name()] = DomainValue(parameter, rest % 3);
      }
      distinct.insert(Fingerprint(point));
    }
    const std::multiset expected(distinct.begin(), distinct.end());
    const PointTree tree(spec);
    EXPECT_EQ(PointsOf(tree), expected);
    EXPECT_EQ(tree.count(), expected.size());

    std::multiset<std::uint64_t> in_branches;
    tree.ForEachBranch([&](const PointTree::Branch& branch) {
      v1::Spec plain;
      *plain.mutable_parameters() = branch;
      in_branches.merge(PointsOf(PointTree(plain)));
    });
    EXPECT_EQ(in_branches, expected);
  }
}

// Each of the switches turns on a parameter of two values. All the switches are listed first.
v1::Spec Switches(Index count) {
  v1::Spec spec = DefaultSpec();
  for (const char* kind : {"on", "size"}) {
    for (Index i = 0; i < count; ++i)
      AddRange(spec, Concat(kind, i), v1::Range::DISTRIBUTION_INT_UNIFORM, 0, 1);
  }
  for (Index i = 0; i < count; ++i) AddCondition(spec, Concat("size", i), Concat("on", i), "[1]");
  return spec;
}

TEST(PointTree, CountsAndNumbersAHugeGridWithoutVisitingIt) {
  const v1::Spec spec = Switches(30);
  const PointTree tree(spec);
  EXPECT_EQ(tree.size(), 205'891'132'094'649);
  EXPECT_EQ(tree.At(0).values_size(), 30);
  EXPECT_EQ(tree.At(205'891'132'094'648).values_size(), 60);

  const v1::Spec larger = Switches(200);
  EXPECT_EQ(PointTree(larger).size(), std::nullopt);
  EXPECT_EQ(PointTree(larger).At(2).values().at("size199").integer(), 1);
}

TEST(PointTree, RefusesConditionsThatWouldTakeForeverToCount) {
  v1::Spec spec = Switches(40);
  for (Index i = 0; i < 39; ++i) AddCondition(spec, Concat("size", i), "on39", "[1]");
  EXPECT_THAT([&] { return PointTree(spec).count(); }, ThrowsBadInput("too entangled"));
}

}  // namespace
}  // namespace trawl
