#pragma once

#include <optional>
#include <vector>

#include "cli/model/trained_model.h"

// These throw as Infer does.
namespace trawl::cli {

// In the user's units; NaN if every target at that step is a gap.
struct StepError {
  double rmse = 0;
  double mae = 0;
  double baseline_rmse = 0;
  double baseline_mae = 0;
};

// The windows of one part of a model's own data set. The model must outlive it.
class Backtest {
 public:
  Backtest(const TrainedModel& model, Part part);

  const Dataset& dataset() const { return model_->dataset; }
  Part part() const { return part_; }
  // Each window's first target row, ascending. Empty if the part is.
  const std::vector<Index>& origins() const { return origins_; }

  // Both are in the user's units. The forecast is for the row `origin + step`.
  double forecast(Index origin, Index step) const;
  std::optional<double> actual(Index row) const;

  std::vector<StepError> ErrorsByStep() const;

 private:
  // At a gap, the last value that was known.
  double filled(Index row) const { return dataset().values[row * std::ssize(dataset().columns)]; }

  const TrainedModel* model_;
  Part part_;
  std::vector<Index> origins_;
  std::vector<float> values_;
};

// [groups][horizon]: the values that follow each group's last row, in the user's units. Each must
// have a window's worth of rows, with the model's columns.
std::vector<double> ForecastNext(const TrainedModel& model, const Dataset& rows);

}  // namespace trawl::cli
