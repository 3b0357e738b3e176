#include "cli/readers/default_spec.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <vector>

#include "cli/readers/data_section.h"
#include "common/model/cost.h"

namespace trawl::cli {
namespace {

// The TrainingCost that one core of a recent server gets through in a minute, validation aside.
constexpr double kCostPerCore = 60 * 80e9;
// The largest grid has no runs for more.
constexpr Index kMostCores = 16;
// A smaller grid is better than one that is cut shorter than this.
constexpr Index kEnoughEpochs = 20;
constexpr Index kMostEpochs = 500;

struct Grid {
  std::vector<Cell> cells;
  std::vector<Index> neurons;
  std::vector<double> rates;
};

// The largest first.
std::vector<Grid> Grids() {
  const std::vector both{Cell::kLstm, Cell::kGru};
  const std::vector rates{0.0003, 0.001, 0.003, 0.01};
  return {{.cells = both, .neurons = {8, 16, 32, 64, 128}, .rates = rates},
          {.cells = both, .neurons = {8, 16, 32, 64}, .rates = rates},
          {.cells = {Cell::kLstm}, .neurons = {8, 16, 32, 64}, .rates = rates},
          {.cells = {Cell::kLstm}, .neurons = {8, 16, 32}, .rates = {0.001, 0.003, 0.01}},
          {.cells = {Cell::kLstm}, .neurons = {16, 32}, .rates = {0.001, 0.003}}};
}

// Of one window, in all the grid's runs.
double WindowCost(const Grid& grid, Recipe recipe) {
  double cost = 0;
  for (const Cell cell : grid.cells) {
    for (const Index neurons : grid.neurons) {
      recipe.model.body.cell = cell;
      recipe.model.body.layers = {{.units = neurons}};
      cost += TrainingCost(recipe) * static_cast<double>(grid.rates.size());
    }
  }
  return cost;
}

// Round counts on the way to `most`, and that rounded down.
std::vector<Index> EpochCounts(Index most) {
  if (most > kEnoughEpochs) most -= most % 5;
  std::vector<Index> counts;
  for (const Index count : {1, 2, 5, 10, 20, 50, 100, 200}) {
    if (100 * count >= most && 4 * count <= 3 * most) counts.push_back(count);
  }
  counts.push_back(most);
  return counts;
}

}  // namespace

std::string DefaultSpecText(const DataRequest& request, const DatasetShape& shape, Index cores) {
  const Index rows = (shape.split.train / shape.sequences.train) - shape.horizon;
  Recipe recipe{.model = {.input = {.width = shape.columns}, .head = {.outputs = shape.horizon}},
                .window = std::min(std::clamp<Index>(3 * shape.horizon, 32, 192),
                                   std::max<Index>(rows / 4, 1)),
                .batch_size = shape.split.train - shape.horizon > 100'000 ? 128 : 32};
  const auto windows =
      static_cast<double>(std::max<Index>(shape.Windows(Part::kTrain, recipe.window), 1));
  const double budget = kCostPerCore * static_cast<double>(std::min(cores, kMostCores));
  const auto epochs = [&](const Grid& grid) {
    return std::clamp<Index>(std::llround(budget / windows / WindowCost(grid, recipe)), 1,
                             kMostEpochs);
  };
  const std::vector<Grid> grids = Grids();
  const Grid& grid = *std::find_if(grids.begin(), grids.end() - 1,
                                   [&](const Grid& g) { return epochs(g) >= kEnoughEpochs; });

  return fmt::format(R"(data:
{}parameters:
  cell: {}
  neurons: [{}]
  learning_rate: [{}]
  epochs: [{}]
  window: {}
  batch_size: {}
)",
                     WriteData(request), grid.cells.size() == 1 ? "lstm" : "[lstm, gru]",
                     fmt::join(grid.neurons, ", "), fmt::join(grid.rates, ", "),
                     fmt::join(EpochCounts(epochs(grid)), ", "), recipe.window, recipe.batch_size);
}

}  // namespace trawl::cli
