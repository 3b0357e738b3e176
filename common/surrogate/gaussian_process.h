#pragma once

#include <memory>
#include <span>
#include <vector>

#include "common/surrogate/place.h"

namespace trawl {

// Shifts and scales finite values to a mean of 0 and a variance of 1. If they are all equal, it
// returns false and makes them 0.
bool Standardise(std::span<double> values);

// A Matérn 5/2 covariance with a length scale for each dimension, plus independent noise.
struct Kernel {
  std::vector<double> lengths;
  double signal = 1;  // A variance.
  double noise = 0;   // A variance.
};

// Returns the most probable kernel for standardised values at these places, under log-normal
// priors. It takes a fixed number of steps, each in time that is cubic in the places.
Kernel FitKernel(std::span<const Dimension> dimensions, std::span<const Place> places,
                 std::span<const double> values);

// What is believed of a function on the unit cube, given its values at some places. Its level far
// from them all is estimated too. An absent coordinate counts as the middle of an ordered
// dimension, and as one more cell of any other.
class GaussianProcess {
 public:
  struct Belief {
    double mean = 0;
    double deviation = 0;  // Of the function itself, without the noise.
  };

  // There must be at least one place.
  GaussianProcess(std::span<const Dimension> dimensions, const Kernel& kernel,
                  std::span<const Place> places, std::span<const double> values);
  GaussianProcess(GaussianProcess&&) noexcept;
  GaussianProcess& operator=(GaussianProcess&&) noexcept;
  ~GaussianProcess();

  double MeanAt(const Place& place) const;
  std::vector<Belief> BeliefsAt(std::span<const Place> places) const;
  // The mean squared error of predicting each given value from all the others.
  double LeaveOneOutError() const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

}  // namespace trawl
