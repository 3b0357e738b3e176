#pragma once

#include <span>
#include <vector>

#include "common/base/random.h"
#include "common/surrogate/encoding.h"

namespace trawl::coordinator {

// A density on the cube: a bump around each of some places, on a level floor. A bump spans all
// dimensions at once, so it keeps the values that did well together. It is level along any
// dimension in which its centre is absent.
class Parzen {
 public:
  struct Bump {
    const Place* centre = nullptr;
    double weight = 1;  // The floor's is 1.
  };

  // `width` is a bump's standard deviation. The dimensions and the centres must outlive it.
  Parzen(std::span<const Dimension> dimensions, std::vector<Bump> bumps, double width);

  // No coordinate of a draw is absent.
  Place Draw(const Random& random) const;
  double Density(const Place& place) const;

 private:
  double WidthIn(const Dimension& dimension) const;

  std::span<const Dimension> dimensions_;
  std::vector<Bump> bumps_;
  double width_;
  double total_weight_ = 1;
  std::vector<double> heights_;  // Each bump's weight, over its volume within the cube.
};

// The tree-structured Parzen estimator. It returns draws from `good`, in the order of how much
// likelier they are there than among the `others`.
std::vector<Place> ByDensityRatio(const Encoding& encoding, const Parzen& good,
                                  const Parzen& others, const Random& random);

}  // namespace trawl::coordinator
