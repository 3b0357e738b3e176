// Forecasters.

#include "tests/worker/engines/agreement.h"

#include <tuple>

namespace trawl::testing {
namespace {

// Two full batches and a short last one.
Outcome Exercise(Engine& engine, const Recipe& recipe, bool ragged) {
  Outcome outcome;
  for (Index step = 0; step < 3; ++step) {
    const Index count = step < 2 ? recipe.batch_size : DivideUp(recipe.batch_size, 2);
    engine.Train(SomeWindows(count, recipe.window, step, ragged), step);
    outcome.losses.push_back(engine.TakeLoss());
    outcome.gradients.push_back(engine.Gradient());
  }
  outcome.outputs.resize(recipe.batch_size * recipe.model.head.outputs);
  engine.Predict(SomeWindows(recipe.batch_size, recipe.window, 3, ragged), outcome.outputs);
  outcome.weights = engine.Weights();
  return outcome;
}

void ExpectAgreement(const Recipe& recipe, bool ragged = false, bool gaps = false) {
  Dataset rows = WaveRows(recipe.model.input.width, recipe.model.head.outputs);
  for (Index row = 1; gaps && row < rows.rows(); row += 4) rows.gaps.push_back(row);
  ExpectEnginesAgree(recipe, Series(rows),
                     [&](Engine& engine) { return Exercise(engine, recipe, ragged); });
}

TEST(Gaps, AreMaskedAlikeByEveryEngine) {
  Recipe recipe = SmallRecipe(Cell::kGru, 7, 17);
  recipe.optimizer = Optimizer::kSgd;
  ExpectAgreement(recipe, /*ragged=*/false, /*gaps=*/true);
}

TEST(Gaps, AreNeverTrainedOn) {
  const Recipe recipe = SmallRecipe(Cell::kLstm, 7, 1);
  CorePool pool(1);
  const auto step_with = [&](double filler) {
    Dataset rows = WaveRows(recipe.model.input.width, recipe.model.head.outputs);
    rows.gaps = {101};
    rows.values[101 * recipe.model.input.width] = filler;
    const Series series(rows);
    const std::unique_ptr<Engine> engine = MakeNativeEngine(recipe, series, pool);
    engine->Train(std::vector{Window{.origin = 100, .steps = recipe.window}}, 0);
    return std::pair(engine->TakeLoss(), engine->Gradient());
  };
  ASSERT_GT(recipe.model.head.outputs, 1);
  EXPECT_EQ(step_with(0), step_with(1000));
}

class EveryCell : public ::testing::TestWithParam<std::tuple<Cell, Activation>> {
 protected:
  static Recipe RecipeWith(Index units, Index batch_size) {
    Recipe recipe = SmallRecipe(std::get<Cell>(GetParam()), units, batch_size);
    for (Layer& layer : recipe.model.body.layers)
      layer.activation = std::get<Activation>(GetParam());
    // Adam would blow the rounding error of a tiny gradient up into a step of full size.
    recipe.optimizer = Optimizer::kSgd;
    return recipe;
  }
};

INSTANTIATE_TEST_SUITE_P(
    Engines, EveryCell,
    ::testing::Combine(::testing::Values(Cell::kLstm, Cell::kGru, Cell::kRnn, Cell::kPeepholeLstm),
                       ::testing::Values(Activation::kTanh, Activation::kRelu)));

TEST_P(EveryCell, AgreesAtAwkwardSizes) {
  for (const Index units : {1, 7, 16, 50}) {
    for (const Index batch_size : {1, 5, 37}) {
      SCOPED_TRACE(::testing::Message() << units << " units, batch of " << batch_size);
      ExpectAgreement(RecipeWith(units, batch_size));
    }
  }
}

TEST_P(EveryCell, AgreesWhenBidirectionalWithADenseLayerAndUnequalLengths) {
  Recipe recipe = RecipeWith(7, 21);
  recipe.model.body.layers.push_back({.units = 18});
  recipe.model.body.bidirectional = true;
  recipe.model.head.dense = 5;
  ExpectAgreement(recipe, /*ragged=*/false);
  ExpectAgreement(recipe, /*ragged=*/true);
}

TEST_P(EveryCell, AgreesOverManyChunksOfStepsWithNoDropoutOrAnchor) {
  Recipe recipe = RecipeWith(9, 3);
  recipe.window = 150;
  recipe.dropout = 0;
  recipe.model.input.anchor = Anchor::kNone;
  ExpectAgreement(recipe, /*ragged=*/true);
}

TEST_P(EveryCell, AgreesWithOneLayerAndMoreBundlesThanShards) {
  Recipe recipe = RecipeWith(5, 300);
  recipe.model.body.layers.resize(1);
  recipe.model.input.width = 1;
  recipe.model.head.outputs = 1;
  ExpectAgreement(recipe);
}

TEST_P(EveryCell, AgreesInSinglePrecisionToo) {
  const Recipe recipe = RecipeWith(7, 5);
  const Series series = Waves(2, 3);
  CorePool pool(1);
  ExpectSame(Exercise(*MakeLibtorchEngine(recipe, series), recipe, false),
             Exercise(*MakeNativeEngine(recipe, series, pool), recipe, false), recipe);
}

TEST(Engines, AgreeOnPeepholesThatAreFarFromZero) {
  Recipe recipe = SmallRecipe(Cell::kPeepholeLstm, 7, 5);
  recipe.learning_rate = 0.1;  // Adam moves every weight by about this much at each step.
  ExpectAgreement(recipe);
}

TEST(Engines, AgreeOnEveryOptimizerWithL2AndClipping) {
  for (const Optimizer optimizer :
       {Optimizer::kAdam, Optimizer::kSgd, Optimizer::kRmsprop, Optimizer::kAdadelta}) {
    for (const double clip_norm : {0.0, 0.05, 1e6}) {
      SCOPED_TRACE(::testing::Message() << static_cast<int>(optimizer) << ", clip " << clip_norm);
      Recipe recipe = SmallRecipe(Cell::kGru, 7, 5);
      recipe.optimizer = optimizer;
      recipe.learning_rate = optimizer == Optimizer::kAdadelta ? 1 : 0.01;
      recipe.l2 = 0.01;
      recipe.clip_norm = clip_norm;
      ExpectAgreement(recipe);
    }
  }
}

}  // namespace
}  // namespace trawl::testing
