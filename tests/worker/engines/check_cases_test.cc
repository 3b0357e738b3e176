// A card is trusted with whatever a spec can ask for, so its check must have tried all of that.

#include "worker/engines/libtorch/check_cases.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "common/model/cost.h"
#include "common/spec/parameters.h"

namespace trawl::testing {
namespace {

using libtorch::CheckCase;
using libtorch::CheckCases;

// Returns all of a recipe, in a form that can be compared. A new field stops this from compiling:
// add it here, and use it in check_cases.cc.
auto FieldsOf(const Recipe& recipe) {
  const auto& [model, window, batch_size, optimizer, learning_rate, dropout, l2, clip_norm, seed,
               fill, carries_state, softmax_samples, decay, augmentation, averaging, min_history,
               windows_per_epoch] = recipe;
  const auto& [input, body, head] = model;
  const auto& [input_kind, width, side, anchor, scaling, segment] = input;
  const auto& [body_kind, cell, layers, bidirectional, kernel] = body;
  const auto& [head_kind, dense, outputs, pooling, loss, linear_rows] = head;
  const auto& [factor, after, steps_per_epoch] = decay;
  const auto& [flip, zoom, shear] = augmentation;
  std::vector<std::pair<Index, Activation>> stack;
  stack.reserve(layers.size());
  for (const auto& [units, activation] : layers) stack.emplace_back(units, activation);
  return std::tuple(window, batch_size, optimizer, learning_rate, dropout, l2, clip_norm, seed,
                    fill, carries_state, softmax_samples, averaging, min_history, windows_per_epoch,
                    input_kind, width, side, anchor, scaling, segment, body_kind, cell, stack,
                    bidirectional, kernel, head_kind, dense, outputs, pooling, loss, linear_rows,
                    factor, after, steps_per_epoch, flip, zoom, shear);
}

// A parameter of the layers is set for the first one only.
Recipe With(Recipe recipe, const ParameterRule& rule, double value) {
  if (rule.set != nullptr) rule.set(recipe, value);
  if (rule.set_layer != nullptr) rule.set_layer(recipe.model.body.layers.at(0), value);
  return recipe;
}

// Returns the checked recipes to which the parameter applies.
std::vector<Recipe> RecipesFor(const ParameterRule& rule) {
  std::vector<Recipe> recipes;
  for (const auto& [name, recipe] : CheckCases()) {
    if (rule.set_layer != nullptr && recipe.model.body.layers.empty()) continue;
    if (rule.tasks.contains(TaskOf(recipe.model))) recipes.push_back(recipe);
  }
  return recipes;
}

bool HasValue(const Recipe& recipe, const ParameterRule& rule, double value) {
  return FieldsOf(With(recipe, rule, value)) == FieldsOf(recipe);
}

TEST(CheckCases, TrainEveryTask) {
  for (std::size_t task = 0; task < kTaskNames.size(); ++task) {
    EXPECT_TRUE(std::ranges::any_of(CheckCases(), [&](const CheckCase& each) {
      return TaskOf(each.recipe.model) == static_cast<Task>(task);
    })) << kTaskNames[task];
  }
}

TEST(CheckCases, UseEveryWordAndFlagThatACardAccepts) {
  for (const ParameterRule& rule : ParameterRules()) {
    const std::vector<Recipe> recipes = RecipesFor(rule);
    const std::size_t choices = rule.kind == ParameterRule::Kind::kFlag ? 2 : rule.words.size();
    for (std::size_t choice = 0; choice < choices; ++choice) {
      const auto value = static_cast<double>(choice);
      const auto has = [&](const Recipe& recipe) { return HasValue(recipe, rule, value); };
      const auto is_refused = [&](const Recipe& recipe) {
        return !CudnnObstacle(With(recipe, rule, value)).empty();
      };
      EXPECT_TRUE(std::ranges::any_of(recipes, has) || std::ranges::all_of(recipes, is_refused))
          << "no model in check_cases.cc has choice " << choice << " of " << rule.name;
    }
  }
}

TEST(CheckCases, MoveEveryNumberFromItsDefault) {
  for (const ParameterRule& rule : ParameterRules()) {
    // These choose a run's data or its epochs, which no engine sees.
    if ((rule.set == nullptr && rule.set_layer == nullptr) || rule.name == "windows_per_epoch")
      continue;
    EXPECT_FALSE(std::ranges::all_of(
        RecipesFor(rule),
        [&](const Recipe& recipe) {
          return HasValue(recipe, rule,
                          rule.fallback_for != nullptr ? rule.fallback_for(recipe) : rule.fallback);
        }))
        << "no model in check_cases.cc sets " << rule.name;
  }
}

TEST(CheckCases, TurnOffEveryPartOfAModelThatCanBeLeftOut) {
  for (const ParameterRule& rule : ParameterRules()) {
    // A `window` of 0 stands for a length, and leaves nothing out.
    if (!rule.sizes_model || rule.min > 0 || rule.name == "window") continue;
    EXPECT_TRUE(std::ranges::any_of(
        RecipesFor(rule), [&](const Recipe& recipe) { return HasValue(recipe, rule, 0); }))
        << "no model in check_cases.cc has 0 for " << rule.name;
  }
}

}  // namespace
}  // namespace trawl::testing
