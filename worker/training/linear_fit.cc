#include "worker/training/linear_fit.h"

#include "worker/training/ridge_correction.h"
#include "worker/training/smoother_average.h"

namespace trawl {
namespace {

// Adds `weights` to the last rows of `target`, which is as wide.
void AddToEnd(const DenseMatrix& weights, std::span<float> target) {
  auto out = target.last(weights.rows() * weights.columns()).begin();
  for (Index row = 0; row < weights.rows(); ++row) {
    for (const double weight : weights[row]) *out++ += static_cast<float>(weight);
  }
}

}  // namespace

LinearMap FitLinearMap(const LinearProblem& problem) {
  LinearMap map{.kernel = std::vector<float>(problem.window * problem.horizon),
                .bias = std::vector<float>(problem.horizon)};
  const DenseMatrix prior = AverageSmoothers(problem);
  AddToEnd(prior, map.kernel);
  if (const std::optional<DenseMatrix> correction = FitRidgeCorrection(problem, prior)) {
    AddToEnd(*correction, map.kernel);
  }
  return map;
}

}  // namespace trawl
