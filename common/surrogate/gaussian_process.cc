#include "common/surrogate/gaussian_process.h"

#include <Eigen/Cholesky>
#include <Eigen/Core>
#include <algorithm>
#include <cmath>

namespace trawl {
namespace {

using Eigen::ArrayXd;
using Eigen::MatrixXd;
using Eigen::VectorXd;

// This much noise keeps a covariance positive definite when places coincide.
constexpr double kLeastNoise = 1e-6;

double InputOf(const Dimension& dimension, double coordinate) {
  if (!IsAbsent(coordinate)) return coordinate;
  return dimension.ordered ? 0.5 : -1;
}

// Returns a row for each place.
MatrixXd InputsOf(std::span<const Dimension> dimensions, std::span<const Place> places) {
  MatrixXd inputs(places.size(), dimensions.size());
  for (Index i = 0; i < inputs.rows(); ++i) {
    for (Index d = 0; d < inputs.cols(); ++d) inputs(i, d) = InputOf(dimensions[d], places[i][d]);
  }
  return inputs;
}

// Adds the weighted squared distance of each of `inputs` from `input` to `sums`. Two cells of a
// dimension with no order are 1 apart.
void AddSquares(const Dimension& dimension, const Eigen::Ref<const VectorXd>& inputs, double input,
                double weight, Eigen::Ref<VectorXd> sums) {
  if (dimension.ordered) {
    sums.array() += weight * (inputs.array() - input).square();
  } else {
    sums.array() += weight * ((inputs.array() - input).abs() * 1e12).min(1.0);
  }
}

// Solves for the level that is most likely, and for the weights that predict the rest.
struct Posterior {
  Posterior(const MatrixXd& lower_covariance, std::span<const double> given)
      : cholesky(lower_covariance) {
    const VectorXd values = VectorXd::Map(given.data(), std::ssize(given));
    const VectorXd ones = VectorXd::Ones(values.size());
    const VectorXd shares = cholesky.solve(ones);
    level = shares.dot(values) / shares.sum();
    weights = cholesky.solve(VectorXd(values - (level * ones)));
  }

  MatrixXd Precision() const {
    MatrixXd precision = MatrixXd::Identity(weights.size(), weights.size());
    cholesky.solveInPlace(precision);
    return precision;
  }

  Eigen::LLT<MatrixXd> cholesky;
  double level = 0;
  VectorXd weights;
};

// The likelihood of the values, as a function of the logarithms of the lengths, the signal and the
// noise, in that order.
class Likelihood {
 public:
  Likelihood(std::span<const Dimension> dimensions, std::span<const Place> places,
             std::span<const double> values)
      : values_(values), count_(std::ssize(places)) {
    const MatrixXd inputs = InputsOf(dimensions, places);
    squares_.setZero(count_ * (count_ - 1) / 2, inputs.cols());
    ForEachColumn([&](Index i, Index first, Index below) {
      for (Index d = 0; d < inputs.cols(); ++d) {
        AddSquares(dimensions[d], inputs.col(d).tail(below), inputs(i, d), 1,
                   squares_.col(d).segment(first, below));
      }
    });
  }

  // Returns the gradient of its logarithm.
  ArrayXd Gradient(const ArrayXd& logs) const {
    const Index dimensions = squares_.cols();
    const VectorXd scales = 5 * (-2 * logs.head(dimensions)).exp();
    const double signal = std::exp(logs[dimensions]);
    const double noise = std::exp(logs[dimensions + 1]);
    const ArrayXd r = (squares_ * scales).array().sqrt();
    const ArrayXd decay = signal * (-r).exp();
    const VectorXd between = (1 + r + (r.square() / 3)) * decay;

    MatrixXd covariance = (signal + noise + kLeastNoise) * MatrixXd::Identity(count_, count_);
    ForEachColumn([&](Index i, Index first, Index below) {
      covariance.col(i).tail(below) = between.segment(first, below);
    });
    const Posterior posterior(covariance, values_);
    const MatrixXd precision = posterior.Precision();
    const VectorXd& weights = posterior.weights;

    // This is how the logarithm of the likelihood changes with each entry of the covariance.
    VectorXd slopes(between.size());
    ForEachColumn([&](Index i, Index first, Index below) {
      slopes.segment(first, below) =
          (weights[i] * weights.tail(below)) - precision.col(i).tail(below);
    });
    const double diagonal = (weights.squaredNorm() - precision.trace()) / 2;
    const VectorXd stretches = slopes.array() * (1 + r) * decay / 3;
    ArrayXd gradient(logs.size());
    gradient.head(dimensions) = (squares_.transpose() * stretches).array() * scales.array();
    gradient[dimensions] = slopes.dot(between) + (signal * diagonal);
    gradient[dimensions + 1] = noise * diagonal;
    return gradient;
  }

 private:
  // Pairs of places are listed as the entries below a matrix's diagonal, column by column.
  void ForEachColumn(const auto& visit) const {
    for (Index i = 0, first = 0; i < count_; ++i) {
      visit(i, first, count_ - 1 - i);
      first += count_ - 1 - i;
    }
  }

  std::span<const double> values_;
  Index count_;
  MatrixXd squares_;  // The squared distance of each pair, in each dimension.
};

}  // namespace

bool Standardise(std::span<double> values) {
  auto array = ArrayXd::Map(values.data(), std::ssize(values));
  if (values.empty() || array.minCoeff() == array.maxCoeff()) {
    array.setZero();
    return false;
  }
  // Dividing first keeps the squares of huge values finite.
  array /= array.abs().maxCoeff();
  array -= array.mean();
  array /= std::sqrt(array.square().mean());
  return true;
}

Kernel FitKernel(std::span<const Dimension> dimensions, std::span<const Place> places,
                 std::span<const double> values) {
  constexpr int kSteps = 24;
  const Index count = std::ssize(dimensions);
  // Places lie further apart in more dimensions, so the expected lengths grow with their number.
  ArrayXd centres = ArrayXd::Constant(count + 2, std::log(0.4 * std::sqrt(count)));
  ArrayXd deviations = ArrayXd::Constant(count + 2, 1);
  for (Index d = 0; d < count; ++d) centres[d] += dimensions[d].ordered ? 0 : 0.7;
  centres.tail(2) << 0, std::log(1e-3);
  deviations.tail(2) << 1, 3;

  // Resilient propagation needs only the gradient's signs: a step grows while its sign holds.
  const Likelihood likelihood(dimensions, places, values);
  ArrayXd logs = centres;
  logs[count + 1] = std::log(0.03);
  ArrayXd steps = ArrayXd::Constant(logs.size(), 0.3);
  ArrayXd previous = ArrayXd::Zero(logs.size());
  for (int step = 0; step < kSteps; ++step) {
    const ArrayXd gradient = likelihood.Gradient(logs) - ((logs - centres) / deviations.square());
    for (Index i = 0; i < logs.size(); ++i) {
      const double agreement = gradient[i] * previous[i];
      if (agreement != 0) steps[i] = agreement > 0 ? std::min(1.3 * steps[i], 1.0) : steps[i] / 2;
      previous[i] = agreement < 0 ? 0 : gradient[i];
      if (previous[i] != 0) logs[i] += std::copysign(steps[i], previous[i]);
    }
    logs = logs.min(8.0);
  }
  const ArrayXd fitted = logs.exp();
  return {.lengths = {fitted.begin(), fitted.begin() + count},
          .signal = fitted[count],
          .noise = fitted[count + 1]};
}

struct GaussianProcess::State {
  State(std::span<const Dimension> sides, Kernel fitted, std::span<const Place> places,
        std::span<const double> values)
      : dimensions(sides.begin(), sides.end()),
        kernel(std::move(fitted)),
        inputs(InputsOf(sides, places)),
        posterior(CovariancesWith(places) + ((kernel.noise + kLeastNoise) *
                                             MatrixXd::Identity(inputs.rows(), inputs.rows())),
                  values) {}

  // Returns a column for each of `places`, with a row for each of the inputs.
  MatrixXd CovariancesWith(std::span<const Place> places) const {
    MatrixXd r = MatrixXd::Zero(inputs.rows(), std::ssize(places));
    for (Index i = 0; i < r.cols(); ++i) {
      for (Index d = 0; d < inputs.cols(); ++d) {
        AddSquares(dimensions[d], inputs.col(d), InputOf(dimensions[d], places[i][d]),
                   5 / (kernel.lengths[d] * kernel.lengths[d]), r.col(i));
      }
    }
    r = r.cwiseSqrt();
    return kernel.signal * (1 + r.array() + (r.array().square() * (1.0 / 3))) * (-r.array()).exp();
  }

  std::vector<Dimension> dimensions;
  Kernel kernel;
  MatrixXd inputs;
  Posterior posterior;
};

GaussianProcess::GaussianProcess(std::span<const Dimension> dimensions, const Kernel& kernel,
                                 std::span<const Place> places, std::span<const double> values)
    : state_(std::make_unique<State>(dimensions, kernel, places, values)) {}

GaussianProcess::GaussianProcess(GaussianProcess&&) noexcept = default;
GaussianProcess& GaussianProcess::operator=(GaussianProcess&&) noexcept = default;
GaussianProcess::~GaussianProcess() = default;

double GaussianProcess::MeanAt(const Place& place) const {
  const Posterior& posterior = state_->posterior;
  return posterior.level + state_->CovariancesWith({&place, 1}).col(0).dot(posterior.weights);
}

std::vector<GaussianProcess::Belief> GaussianProcess::BeliefsAt(
    std::span<const Place> places) const {
  constexpr double kLeastVariance = 1e-12;
  const Posterior& posterior = state_->posterior;
  MatrixXd covariances = state_->CovariancesWith(places);
  std::vector<Belief> beliefs(places.size());
  for (Index i = 0; i < covariances.cols(); ++i)
    beliefs[i].mean = posterior.level + covariances.col(i).dot(posterior.weights);
  posterior.cholesky.matrixL().solveInPlace(covariances);
  for (Index i = 0; i < covariances.cols(); ++i) {
    const double variance = state_->kernel.signal - covariances.col(i).squaredNorm();
    beliefs[i].deviation = std::sqrt(std::max(variance, kLeastVariance));
  }
  return beliefs;
}

// The level is estimated without the value too, which takes a term from the precision's diagonal.
double GaussianProcess::LeaveOneOutError() const {
  const MatrixXd precision = state_->posterior.Precision();
  const ArrayXd shares = precision.rowwise().sum();
  const ArrayXd diagonal = precision.diagonal().array() - (shares.square() / shares.sum());
  return (state_->posterior.weights.array() / diagonal).square().mean();
}

}  // namespace trawl
