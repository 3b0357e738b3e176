#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <set>

#include "common/model/weights.h"
#include "tests/worker/engines/fixtures.h"
#include "worker/engines/native/gradient_sum.h"
#include "worker/training/trainer.h"

namespace trawl::testing {
namespace {

using ::testing::FloatNear;
using ::testing::Pointwise;

std::vector<float> WeightsAfterAnEpoch(Engine& engine, const Recipe& recipe, const Series& series) {
  Trainer(recipe, series, engine).TrainEpoch(1);
  return engine.Weights();
}

double Norm(const std::vector<float>& values) {
  double squares = 0;
  for (const double value : values) squares += value * value;
  return std::sqrt(squares);
}

TEST(NativeEngine, RunsOnTheTargetThatATestSelects) {
  std::set<std::string_view> names;
  for (const std::int64_t target : Targets()) {
    hwy::SetSupportedTargetsForTest(target);
    names.insert(NativeTarget());
    hwy::SetSupportedTargetsForTest(0);
  }
  EXPECT_EQ(names.size(), Targets().size());
}

TEST(NativeEngine, GivesTheSameBitsOnAnyNumberOfCores) {
  const Series series = Waves(2, 3);
  for (const Cell cell : kCells) {
    const Recipe recipe = RecipeWithEverything(cell, 40, 70);
    CorePool one(1);
    CorePool three(3);
    EXPECT_EQ(WeightsAfterAnEpoch(*MakeNativeEngine(recipe, series, three), recipe, series),
              WeightsAfterAnEpoch(*MakeNativeEngine(recipe, series, one), recipe, series));
  }
}

TEST(GradientSum, AddsShardsInTheirOrderWhateverTheOrderInWhichTheyEnd) {
  // Rounding makes their sum depend on the order of addition.
  constexpr std::array kParts{1.0F, 1e8F, -1e8F, 1.0F};
  const native::Kernels kernels = native::BestKernels();
  native::GradientSum sum(kernels, kernels.lanes, kParts.size());
  std::array<Index, kParts.size()> order{0, 1, 2, 3};
  do {
    sum.Restart();
    for (const Index shard : order) {
      *sum.Open(shard).data() += kParts[shard];
      sum.Close(shard);
    }
    EXPECT_EQ(*sum.total().data(), 1);
  } while (std::ranges::next_permutation(order).found);
}

TEST(NativeEngine, GivesTheSameBitsOnEveryTargetWithFusedMultiplyAdd) {
  const Series series = Waves(2, 3);
  CorePool pool(1);
  for (const Cell cell : kCells) {
    for (const auto& [units, batch_size] : {std::pair(7, 1), {13, 1}, {50, 1}, {50, 37}}) {
      const Recipe recipe = RecipeWithEverything(cell, units, batch_size);
      const std::vector<float> expected =
          WeightsAfterAnEpoch(*MakeNativeEngine(recipe, series, pool), recipe, series);
      for (const std::int64_t target : TargetsThatRoundAlike()) {
        const auto engine = MakeNativeEngineOn(target, recipe, series, pool);
        EXPECT_EQ(WeightsAfterAnEpoch(*engine, recipe, series), expected)
            << hwy::TargetName(target);
      }
    }
  }
}

TEST(NativeEngine, TreatsSequencesOfUnequalLengthAsItDoesEachAlone) {
  const Series series = Waves(2, 3);
  CorePool pool(1);
  for (const Cell cell : kCells) {
    Recipe recipe = SmallRecipe(cell, 7, 11);
    recipe.model.body.bidirectional = true;
    recipe.dropout = 0;
    recipe.learning_rate = 0;
    const auto engine = MakeNativeEngine(recipe, series, pool);
    const std::vector<Window> windows = SomeWindows(11, recipe.window, 1, /*ragged=*/true);

    std::vector<float> forecasts_alone(windows.size() * 3);
    std::vector<float> mean_gradient(WeightsLayout(recipe.model).size);
    for (std::size_t i = 0; i < windows.size(); ++i) {
      engine->Predict({&windows[i], 1}, std::span(forecasts_alone).subspan(i * 3, 3));
      engine->Train({&windows[i], 1}, 0);
      const std::vector<float> gradient = engine->Gradient();
      for (std::size_t j = 0; j < gradient.size(); ++j) mean_gradient[j] += gradient[j] / 11;
    }

    std::vector<float> forecasts(forecasts_alone.size());
    engine->Predict(windows, forecasts);
    engine->Train(windows, 0);
    EXPECT_THAT(forecasts, Pointwise(FloatNear(1e-5F), forecasts_alone));
    EXPECT_THAT(engine->Gradient(), Pointwise(FloatNear(1e-5F), mean_gradient));
  }
}

TEST(NativeEngine, ClipsTheNormOfTheWholeGradient) {
  const Series series = Waves(2, 3);
  CorePool pool(1);
  const auto engine = MakeNativeEngine(RecipeWithEverything(Cell::kLstm, 7, 5), series, pool);
  engine->Train(SomeWindows(5, 14, 0), 0);
  EXPECT_NEAR(Norm(engine->Gradient()), 0.1, 1e-6);
}

// The first step of each rule, worked out by hand from zero moments.
TEST(NativeEngine, TakesTheFirstStepThatKerasWould) {
  const Series series = Waves(2, 3);
  CorePool pool(1);
  const auto expect = [&](Optimizer optimizer, double (*direction)(double)) {
    Recipe recipe = SmallRecipe(Cell::kRnn, 3, 5);
    recipe.optimizer = optimizer;
    const auto engine = MakeNativeEngine(recipe, series, pool);
    std::vector<float> expected = engine->Weights();
    engine->Train(SomeWindows(5, 14, 0), 0);
    const std::vector<float> gradient = engine->Gradient();
    for (std::size_t i = 0; i < expected.size(); ++i) {
      expected[i] -= static_cast<float>(0.01 * direction(gradient[i]));
    }
    EXPECT_THAT(engine->Weights(), Pointwise(FloatNear(2e-7F), expected));
  };
  expect(Optimizer::kSgd, [](double g) { return g; });
  expect(Optimizer::kAdam, [](double g) { return g / (std::abs(g) + (1e-7 / std::sqrt(0.001))); });
  expect(Optimizer::kRmsprop, [](double g) { return g / std::sqrt((0.1 * g * g) + 1e-7); });
  expect(Optimizer::kAdadelta,
         [](double g) { return g * std::sqrt(1e-7 / ((0.05 * g * g) + 1e-7)); });
}

TEST(NativeEngine, FlushesAFadingGradientToZeroAndRestoresTheThread) {
  Dataset dataset{.columns = {"target", "pulse"}, .split = {.train = 3000}};
  // The pulse averages zero, so it stays zero after scaling in all but two early rows.
  for (Index row = 0; row < 3000; ++row) {
    dataset.values.push_back(Random(0).Bell(row));
    dataset.values.push_back(0);
  }
  dataset.values[3] = 1;
  dataset.values[5] = -1;
  const Series series(dataset);
  const Recipe recipe{
      .model = {.input = {.width = 2}, .body = {.cell = Cell::kGru, .layers = {{4}}}},
      .window = 400,
      .learning_rate = 0};
  CorePool pool(1);
  const auto engine = MakeNativeEngine(recipe, series, pool);
  bool faded = false;
  for (Index steps = 10; steps <= 400; ++steps) {
    engine->Train(std::array{Window{.origin = steps, .steps = steps}}, 0);
    const std::vector<float> gradient = engine->Gradient();
    for (const float value : gradient) ASSERT_NE(std::fpclassify(value), FP_SUBNORMAL);
    faded = gradient[12] == 0;  // The pulse's first weight.
  }
  EXPECT_TRUE(faded);
  const volatile float tiny = 1e-30F;
  EXPECT_GT(tiny * 1e-10F, 0);
}

}  // namespace
}  // namespace trawl::testing
