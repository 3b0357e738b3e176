#pragma once

#include <cmath>
#include <numbers>

// Made of operations that IEEE 754 defines exactly, since libm's last bit differs between machines.
// Both are good to a few units in the last place.
namespace trawl {

inline double Log(double x) {
  if (!(x > 0) || std::isinf(x)) return std::log(x);
  int exponent = 0;
  double mantissa = std::frexp(x, &exponent);
  if (mantissa < std::numbers::sqrt2 / 2) {
    mantissa *= 2;
    --exponent;
  }
  // log m = 2 artanh s.
  const double s = (mantissa - 1) / (mantissa + 1);
  double series = 0;
  for (int power = 21; power > 0; power -= 2) series = (series * s * s) + (1.0 / power);
  return (2 * s * series) + (exponent * std::numbers::ln2);
}

inline double Exp(double x) {
  if (!(std::abs(x) < 750)) return std::exp(x);
  const double exponent = std::round(x / std::numbers::ln2);
  const double rest = x - (exponent * std::numbers::ln2);
  double series = 1;
  for (int power = 14; power > 0; --power) series = 1 + (series * rest / power);
  return std::ldexp(series, static_cast<int>(exponent));
}

}  // namespace trawl
