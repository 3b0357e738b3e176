#include "common/spec/recipes.h"

#include <gtest/gtest.h>

#include <set>

#include "tests/common/spec/fixtures.h"

namespace trawl {
namespace {

constexpr DatasetShape kShape{
    .columns = 3, .horizon = 5, .split = {.train = 700, .validation = 150, .test = 150}};

Recipe RecipeOf(std::string_view json) { return MakeRecipe(PointOf(json), kShape, 0); }

TEST(MakeRecipe, MakesNoBatchLargerThanAnEpoch) {
  v1::Point point;
  (*point.mutable_values())["batch_size"].set_integer(1'000'000);
  EXPECT_EQ(MakeRecipe(point, {.split = {.train = 100, .validation = 10}}, 0).batch_size, 40);
}

TEST(MakeRecipe, FillsInTheDefaultsAndSizesTheModelForTheData) {
  const Recipe recipe = RecipeOf("{}");
  EXPECT_EQ(recipe.model.body.cell, Cell::kLstm);
  ASSERT_EQ(recipe.model.body.layers.size(), 1);
  EXPECT_EQ(recipe.model.body.layers[0].units, 32);
  EXPECT_EQ(recipe.model.input.width, 3);
  EXPECT_EQ(recipe.model.head.outputs, 5);
  EXPECT_EQ(recipe.window, 60);
  EXPECT_EQ(recipe.batch_size, 32);
  EXPECT_EQ(recipe.learning_rate, 0.001);
  EXPECT_EQ(RecipeOf(R"({"optimizer": "sgd"})").learning_rate, 0.01);
}

TEST(MakeRecipe, PutsEachParameterInItsPlace) {
  const Recipe recipe = RecipeOf(R"({"cell": "peephole_lstm", "neurons": [8, 4], "dense": 6,
      "activation": ["relu", "tanh"], "bidirectional": true, "dropout": 0.25, "window": 9,
      "anchor": "none", "batch_size": 7, "optimizer": "adadelta", "learning_rate": 1e9,
      "l2": 0.5, "clip_norm": 2})");
  const Architecture& model = recipe.model;
  EXPECT_EQ(model.body.cell, Cell::kPeepholeLstm);
  ASSERT_EQ(model.body.layers.size(), 2);
  EXPECT_EQ(model.body.layers[0].activation, Activation::kRelu);
  EXPECT_EQ(model.body.layers[1].units, 4);
  EXPECT_TRUE(model.body.bidirectional);
  EXPECT_EQ(model.head.dense, 6);
  EXPECT_EQ(model.input.anchor, Anchor::kNone);
  EXPECT_EQ(recipe.dropout, 0.25);
  EXPECT_EQ(recipe.window, 9);
  EXPECT_EQ(recipe.batch_size, 7);
  EXPECT_EQ(recipe.optimizer, Optimizer::kAdadelta);
  EXPECT_EQ(recipe.learning_rate, 1e9);
  EXPECT_EQ(recipe.l2, 0.5);
  EXPECT_EQ(recipe.clip_norm, 2);
  EXPECT_EQ(RecipeOf(R"({"cell": "gru"})").model.body.cell, Cell::kGru);
  EXPECT_EQ(RecipeOf(R"({"optimizer": "rmsprop"})").optimizer, Optimizer::kRmsprop);
}

TEST(MakeRecipe, GivesOneSeedToEverySpellingOfAModel) {
  EXPECT_EQ(RecipeOf("{}").seed,
            RecipeOf(R"({"cell": "lstm", "neurons": [32], "dropout": -0.0, "epochs": 7})").seed);
  EXPECT_EQ(RecipeOf(R"({"clip_norm": 1})").seed, RecipeOf(R"({"clip_norm": 1.0})").seed);
  EXPECT_EQ(RecipeOf(R"({"neurons": [8, 8]})").seed,
            RecipeOf(R"({"neurons": 8, "layers": 2})").seed);
  EXPECT_EQ(RecipeOf(R"({"optimizer": "sgd"})").seed,
            RecipeOf(R"({"optimizer": "sgd", "learning_rate": 0.01})").seed);
}

TEST(MakeRecipe, GivesOtherSeedsToOtherPointsAndSweeps) {
  const std::set seeds{RecipeOf("{}").seed,
                       MakeRecipe({}, kShape, 1).seed,
                       RecipeOf(R"({"neurons": 8})").seed,
                       RecipeOf(R"({"window": 8})").seed,
                       RecipeOf(R"({"neurons": [8, 4]})").seed,
                       RecipeOf(R"({"neurons": [4, 8]})").seed};
  EXPECT_EQ(seeds.size(), 6);
}

TEST(MakeRecipe, RefusesAnInvalidPoint) {
  for (const char* json : {R"({"nuerons": 8})", R"({"neurons": 0})", R"({"window": [1, 2]})",
                           R"({"layers": 3, "neurons": [8, 4]})", R"({"neurons": 4096})"}) {
    EXPECT_THROW(RecipeOf(json), SpecError) << json;
  }
}

TEST(DatasetShape, CrossesTheWireUnlessOutOfRange) {
  v1::DatasetShape proto = ToProto(kShape);
  EXPECT_EQ(ToProto(FromProto(proto)).SerializeAsString(), proto.SerializeAsString());
  proto.set_horizon(0);
  EXPECT_THROW(FromProto(proto), Error);
}

}  // namespace
}  // namespace trawl
