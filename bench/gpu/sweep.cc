#include "bench/gpu/sweep.h"

#include <cmath>
#include <sstream>
#include <vector>

#include "common/base/error.h"
#include "common/base/random.h"

namespace trawl::bench {

Sweep::Sweep(std::span<const std::string> settings) {
  for (const std::string& setting : settings) {
    std::istringstream text(setting);
    std::string name;
    std::getline(text, name, '=');
    if (!(text >> values_[name]) || !text.eof()) {
      throw BadInput("the setting '", setting, "' is not NAME=NUMBER");
    }
  }
}

double Sweep::Number(const std::string& name) const {
  if (!values_.contains(name)) throw BadInput("the setting '", name, "' is missing");
  return values_.at(name);
}

Recipe Sweep::RecipeFor(Index run) const {
  const double place = static_cast<double>(run) / Number("runs");
  Recipe recipe{.model = {.body = {.layers = std::vector(Count("layers"), Layer{Count("neurons")})},
                          .head = {.outputs = Count("outputs")}},
                .window = Count("steps"),
                .batch_size = Count("batch"),
                .learning_rate = Number("lowest_rate") * std::pow(10, place),
                .dropout = Number("dropout"),
                .seed = static_cast<std::uint64_t>(run)};
  if (Count("segment") == 0) return recipe;
  recipe.model.input = {
      .anchor = Anchor::kNone, .scaling = Scaling::kWindow, .segment = Count("segment")};
  recipe.model.body.cell = Cell::kGru;
  recipe.model.head.loss = Loss::kQuantile;
  recipe.model.head.linear_rows = recipe.window;
  recipe.clip_norm = Number("clip_norm");
  recipe.averaging = Number("averaging");
  return recipe;
}

Series Sweep::Noise() const {
  const Index horizon = Count("outputs");
  Dataset dataset{.columns = {"noise"},
                  .horizon = horizon,
                  .split = {.train = Count("steps") + Count("training_windows") + horizon - 1,
                            .validation = Count("validation_windows") + horizon - 1}};
  for (Index i = 0; i < dataset.split.train + dataset.split.validation; ++i) {
    dataset.values.push_back(Random(0).Bell(i));
  }
  return Series(dataset);
}

}  // namespace trawl::bench
