#include "common/surrogate/distributions.h"

#include <algorithm>
#include <boost/math/distributions/beta.hpp>
#include <boost/math/distributions/normal.hpp>
#include <cmath>
#include <limits>
#include <optional>

#include "common/spec/domain.h"

namespace trawl {
namespace {

namespace math = boost::math;

// A beta of extreme shape gives an approximate draw, and throws nothing into the scheduler.
using Lenient =
    math::policies::policy<math::policies::evaluation_error<math::policies::ignore_error>,
                           math::policies::overflow_error<math::policies::ignore_error>,
                           math::policies::promote_double<false>>;
using Normal = math::normal_distribution<double, Lenient>;
using Beta = math::beta_distribution<double, Lenient>;

double Quantile(const v1::Range& range, double place) {
  constexpr double kEdge = 1e-12;
  const double inner = std::clamp(place, kEdge, 1 - kEdge);
  switch (range.distribution()) {
    case v1::Range::DISTRIBUTION_NORMAL: return quantile(Normal(range.mu(), range.sigma()), inner);
    case v1::Range::DISTRIBUTION_LOG_NORMAL:
      return std::exp(quantile(Normal(range.mu(), range.sigma()), inner));
    case v1::Range::DISTRIBUTION_BETA: return quantile(Beta(range.a(), range.b()), inner);
    case v1::Range::DISTRIBUTION_LOG_UNIFORM_VALUES:
      // exp(log(x)) need not be x.
      return std::clamp(std::exp(std::lerp(std::log(range.min()), std::log(range.max()), place)),
                        range.min(), range.max());
    default: return std::lerp(range.min(), range.max(), place);
  }
}

double Share(double x, double min, double max) {
  return std::clamp((x - min) / (max - min), 0.0, 1.0);
}

}  // namespace

v1::Value ValueAt(const v1::Parameter& parameter, double place) {
  const std::optional<Index> size = DomainSize(parameter);
  if (!size) {
    constexpr double kLargest = std::numeric_limits<float>::max();
    return Quantised(parameter.range(),
                     std::clamp(Quantile(parameter.range(), place), -kLargest, kLargest));
  }
  Index index = 0;
  if (parameter.probabilities().empty())
    index = static_cast<Index>(place * static_cast<double>(*size));
  for (const double chance : parameter.probabilities()) {
    place -= chance;
    if (place >= 0) ++index;
  }
  return DomainValue(parameter, std::min(index, *size - 1));
}

double PlaceOf(const v1::Range& range, double number) {
  const auto logarithm = [number] {
    return std::log(std::max(number, std::numeric_limits<double>::min()));
  };
  switch (range.distribution()) {
    case v1::Range::DISTRIBUTION_NORMAL: return cdf(Normal(range.mu(), range.sigma()), number);
    case v1::Range::DISTRIBUTION_LOG_NORMAL:
      return cdf(Normal(range.mu(), range.sigma()), logarithm());
    case v1::Range::DISTRIBUTION_BETA: return cdf(Beta(range.a(), range.b()), Share(number, 0, 1));
    case v1::Range::DISTRIBUTION_LOG_UNIFORM_VALUES:
      return Share(logarithm(), std::log(range.min()), std::log(range.max()));
    case v1::Range::DISTRIBUTION_INT_UNIFORM:
      return Share(number, range.min() - 0.5, range.max() + 0.5);
    default: return Share(number, range.min(), range.max());
  }
}

}  // namespace trawl
