#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <unordered_set>

#include "common/base/random.h"
#include "common/spec/point_tree.h"
#include "trawl/v1/spec.pb.h"

namespace trawl::coordinator {

// The Fingerprint of each point that has been tried.
using TriedPoints = std::unordered_set<std::uint64_t>;

// The points of a valid spec: every combination of the parameters that are part of one, in which
// each parameter is present only where its conditions hold.
class Space {
 public:
  explicit Space(v1::Spec spec);
  Space(const Space&) = delete;
  Space& operator=(const Space&) = delete;

  // Each comes after its parents.
  std::span<const v1::Parameter* const> parameters() const { return tree_.parameters(); }
  bool has_conditions() const;
  bool has_probabilities() const;

  // Nothing if a range is continuous, if values have probabilities, or if there are too many points
  // to number.
  std::optional<Index> size() const;

  // Points are numbered as nested loops would visit them, with the last parameter innermost. Every
  // domain must be finite.
  v1::Point At(Index index) const { return tree_.At(index); }

  // Each parameter has a stream of its own, so adding one leaves the others' values as they were.
  v1::Point Draw(const Random& random, Index draw) const;
  // Draws again a few times if the point has been tried. It may still return one that has.
  v1::Point DrawAvoiding(const TriedPoints& tried, const Random& random, Index draw) const;

 private:
  v1::Spec spec_;
  PointTree tree_;
};

}  // namespace trawl::coordinator
