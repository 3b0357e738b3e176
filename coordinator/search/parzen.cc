#include "coordinator/search/parzen.h"

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <numbers>
#include <ranges>
#include <utility>

namespace trawl::coordinator {
namespace {

// The share of a bump that is spread evenly over the cells of a dimension with no order.
constexpr double kSpill = 0.3;

double Gaussian(const Random& random, Index counter) {
  const double radius = std::sqrt(-2 * std::log1p(-random.Uniform(2 * counter)));
  return radius * std::cos(2 * std::numbers::pi * random.Uniform((2 * counter) + 1));
}

// Returns the area under a bell of height 1, between 0 and 1.
double Area(double centre, double width) {
  const double scale = width * std::numbers::sqrt2;
  return (std::erf(centre / scale) + std::erf((1 - centre) / scale)) * scale /
         (2 * std::numbers::inv_sqrtpi);
}

}  // namespace

Parzen::Parzen(std::span<const Dimension> dimensions, std::vector<Bump> bumps, double width)
    : dimensions_(dimensions), bumps_(std::move(bumps)), width_(width) {
  for (const Bump& bump : bumps_) {
    total_weight_ += bump.weight;
    double& height = heights_.emplace_back(bump.weight);
    for (std::size_t d = 0; d < dimensions_.size(); ++d) {
      const double centre = (*bump.centre)[d];
      if (dimensions_[d].ordered && !IsAbsent(centre))
        height /= Area(centre, WidthIn(dimensions_[d]));
    }
  }
}

// A bump is never so narrow that it cannot reach the next cell.
double Parzen::WidthIn(const Dimension& dimension) const {
  return dimension.cells == 0 ? width_
                              : std::max(width_, 0.5 / static_cast<double>(dimension.cells));
}

Place Parzen::Draw(const Random& random) const {
  double pick = random.Uniform(0) * total_weight_;
  const auto bump =
      std::ranges::find_if(bumps_, [&](const Bump& b) { return (pick -= b.weight) < 0; });
  Place place(dimensions_.size());
  for (std::size_t d = 0; d < place.size(); ++d) {
    const Dimension& dimension = dimensions_[d];
    const Random stream = random.Fork(static_cast<Index>(d) + 1);
    double x = stream.Uniform(0);
    const double centre = bump == bumps_.end() ? kAbsent : (*bump->centre)[d];
    if (!IsAbsent(centre) && dimension.ordered) {
      x = -1;
      for (Index attempt = 0; x < 0 || x >= 1; ++attempt)
        x = centre + (WidthIn(dimension) * Gaussian(stream, attempt));
    } else if (!IsAbsent(centre) && stream.Uniform(1) >= kSpill) {
      x = centre;
    }
    place[d] = x;
  }
  return place;
}

double Parzen::Density(const Place& place) const {
  double density = 1;
  for (std::size_t b = 0; b < bumps_.size(); ++b) {
    double height = heights_[b];
    double squares = 0;
    for (std::size_t d = 0; d < place.size(); ++d) {
      const Dimension& dimension = dimensions_[d];
      const double distance = place[d] - (*bumps_[b].centre)[d];
      if (IsAbsent(distance)) continue;
      if (dimension.ordered) {
        const double z = distance / WidthIn(dimension);
        squares += z * z;
      } else {
        height *=
            kSpill + (distance == 0 ? (1 - kSpill) * static_cast<double>(dimension.cells) : 0);
      }
    }
    density += height * std::exp(-squares / 2);
  }
  return density / total_weight_;
}

std::vector<Place> ByDensityRatio(const Encoding& encoding, const Parzen& good,
                                  const Parzen& others, const Random& random) {
  constexpr Index kCandidates = 24;
  std::multimap<double, Place, std::greater<>> candidates;
  for (Index i = 0; i < kCandidates; ++i) {
    Place place = encoding.Settle(good.Draw(random.Fork(i)));
    const double promise = good.Density(place) / others.Density(place);
    // Only a great many dimensions overflow.
    candidates.emplace(std::isnan(promise) ? 0 : promise, std::move(place));
  }
  std::vector<Place> places;
  std::ranges::move(std::views::values(candidates), std::back_inserter(places));
  return places;
}

}  // namespace trawl::coordinator
