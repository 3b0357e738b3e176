#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <cmath>

#include "common/base/error.h"
#include "common/model/cost.h"
#include "common/model/weights.h"

namespace trawl {
namespace {

using ::testing::AllOf;
using ::testing::Each;
using ::testing::ElementsAre;
using ::testing::Ge;
using ::testing::Le;

Architecture TwoLayers(Cell cell, Index units) {
  return {.body = {.cell = cell, .layers = {{units}, {units}}}, .head = {.outputs = 20}};
}

std::vector<float> Values(const WeightsLayout& layout, TensorId id) {
  const std::vector<float> weights = InitialWeights(layout, 1);
  const auto first = weights.begin() + layout.tensors[id].offset;
  return {first, first + layout.tensors[id].size()};
}

TEST(WeightsLayout, HasAsManyWeightsAsKeras) {
  EXPECT_EQ(WeightsLayout(TwoLayers(Cell::kLstm, 16)).size, 1152 + 2112 + 340);
  EXPECT_EQ(WeightsLayout(TwoLayers(Cell::kGru, 16)).size, 912 + 1632 + 340);
  EXPECT_EQ(WeightsLayout(TwoLayers(Cell::kRnn, 16)).size, 288 + 528 + 340);
}

TEST(InitialWeights, OpenTheForgetGate) {
  const WeightsLayout layout(TwoLayers(Cell::kLstm, 2));
  EXPECT_THAT(Values(layout, layout.cells[0][0].input.bias), ElementsAre(0, 0, 1, 1, 0, 0, 0, 0));
}

TEST(InitialWeights, FillGlorotsInterval) {
  const WeightsLayout layout(TwoLayers(Cell::kLstm, 30));
  const std::vector<float> kernel = Values(layout, layout.cells[1][0].input.kernel);
  EXPECT_THAT(kernel, Each(AllOf(Ge(-0.2F), Le(0.2F))));  // √(6 / (30 + 120))
  EXPECT_LT(std::ranges::min(kernel), -0.199);
  EXPECT_GT(std::ranges::max(kernel), 0.199);
}

TEST(InitialWeights, HaveOrthonormalRecurrentRows) {
  const WeightsLayout layout(TwoLayers(Cell::kRnn, 19));
  const std::vector<float> u = Values(layout, layout.cells[0][0].recurrent);
  for (Index i = 0; i < 19; ++i) {
    for (Index j = 0; j < 19; ++j) {
      double dot = 0;
      for (Index k = 0; k < 19; ++k) dot += u[(i * 19) + k] * u[(j * 19) + k];
      EXPECT_NEAR(dot, i == j ? 1 : 0, 1e-6);
    }
  }
}

TEST(Weights, DecodeOnlyIntoTheirOwnLayout) {
  const WeightsLayout layout(TwoLayers(Cell::kGru, 5));
  const std::vector<float> weights = InitialWeights(layout, 3);
  const std::string bytes = EncodeWeights(layout, weights);
  EXPECT_EQ(DecodeWeights(layout, bytes), weights);
  EXPECT_THROW(DecodeWeights(WeightsLayout(TwoLayers(Cell::kGru, 6)), bytes), Error);
}

TEST(Cost, CountsThreeProductsForEachStep) {
  const Recipe recipe{.model = TwoLayers(Cell::kLstm, 16), .window = 60};
  EXPECT_EQ(TrainingFlop(recipe), 6 * 60 * 64 * (17 + 32));
}

TEST(Cost, GrowsWithWidthAndIsTheSameWithinAVector) {
  const auto cost = [](Index units) {
    return TrainingCost({.model = TwoLayers(Cell::kLstm, units), .window = 60, .batch_size = 32});
  };
  EXPECT_GT(cost(64), 5 * cost(16));
  EXPECT_GT(cost(49), 0.75 * cost(64));
}

TEST(Cost, CountsTheStepsOfEveryLayerAndDirection) {
  Recipe recipe{.model = TwoLayers(Cell::kGru, 16), .window = 60};
  EXPECT_EQ(SequentialSteps(recipe), 120);
  recipe.model.body.bidirectional = true;
  EXPECT_EQ(SequentialSteps(recipe), 240);
}

TEST(CudnnObstacle, NamesWhatCudnnLacks) {
  const auto obstacle = [](Cell cell, Activation top, Index window) {
    return CudnnObstacle(
        {.model = {.body = {.cell = cell, .layers = {{8}, {8, top}}}}, .window = window});
  };
  EXPECT_EQ(obstacle(Cell::kLstm, Activation::kTanh, 65'535), "");
  EXPECT_EQ(obstacle(Cell::kRnn, Activation::kRelu, 60), "");
  EXPECT_EQ(obstacle(Cell::kPeepholeLstm, Activation::kTanh, 60), "cuDNN has no peepholes");
  EXPECT_EQ(obstacle(Cell::kGru, Activation::kRelu, 60), "cuDNN has no relu in gated cells");
  EXPECT_EQ(obstacle(Cell::kLstm, Activation::kTanh, 65'536), "cuDNN takes at most 65,535 steps");
}

TEST(GpuMemory, CoversTheSavedActivationsAndLetsASmallCardHoldSeveralRuns) {
  const auto bytes = [](Index units, Index window, Index batch_size) {
    return GpuMemoryBytes(
        {.model = TwoLayers(Cell::kLstm, units), .window = window, .batch_size = batch_size});
  };
  EXPECT_GT(bytes(256, 30'000, 64), 2.0 * 6 * 256 * 30'000 * 64 * sizeof(float));
  EXPECT_LT(4 * bytes(192, 60, 32), 2e9);
}

}  // namespace
}  // namespace trawl
