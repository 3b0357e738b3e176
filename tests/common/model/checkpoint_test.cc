#include "common/model/checkpoint.h"

#include <gmock/gmock.h>

#include <cmath>

#include "common/model/weights.h"
#include "tests/support/errors.h"

namespace trawl {
namespace {

using ::testing::FieldsAre;

class CheckpointTest : public ::testing::Test {
 protected:
  void ExpectRefused(std::string_view bytes, const std::string& words) const {
    EXPECT_THAT([&] { DecodeCheckpoint(layout, bytes); }, ThrowsBadInput(words));
    EXPECT_THAT([&] { ReadCheckpointPosition(bytes); }, ThrowsBadInput(words));
  }

  WeightsLayout layout{{.body = {.layers = {{2}, {3}}}}};
  Checkpoint checkpoint{.model = {.weights = InitialWeights(layout, 1),
                                  .first_moment = InitialWeights(layout, 2),
                                  .second_moment = InitialWeights(layout, 3),
                                  .carried = {0.5F, -2}},
                        .position = {.epochs = 4, .steps = 5, .loss = 0.1, .seconds = 7.3}};
};

TEST_F(CheckpointTest, ReadsBackWithEveryBit) {
  const std::string bytes = EncodeCheckpoint(layout, checkpoint);
  const Checkpoint read = DecodeCheckpoint(layout, bytes);
  const ModelState& model = checkpoint.model;
  EXPECT_THAT(read.model, FieldsAre(model.weights, model.first_moment, model.second_moment,
                                    model.carried, model.average));
  EXPECT_THAT(read.position, FieldsAre(4, 5, 0.1, 7.3));
  EXPECT_THAT(ReadCheckpointPosition(bytes), FieldsAre(4, 5, 0.1, 7.3));
}

TEST_F(CheckpointTest, IsRefusedIfCutShortAnywhereOrOfAnotherKind) {
  const std::string bytes = EncodeCheckpoint(layout, checkpoint);
  for (std::size_t size = 0; size < bytes.size(); ++size) ExpectRefused(bytes.substr(0, size), "");
  ExpectRefused(EncodeWeights(layout, checkpoint.model.weights), "checkpoint");
}

TEST_F(CheckpointTest, IsRefusedForAnotherModel) {
  const std::string bytes = EncodeCheckpoint(layout, checkpoint);
  const WeightsLayout other({.body = {.layers = {{3}, {2}}}});
  EXPECT_THAT([&] { DecodeCheckpoint(other, bytes); }, ThrowsBadInput("another model"));
}

TEST_F(CheckpointTest, IsRefusedWithAnArrayOfTheWrongSize) {
  checkpoint.model.second_moment.pop_back();
  ExpectRefused(EncodeCheckpoint(layout, checkpoint), "wrong size");
}

TEST_F(CheckpointTest, IsRefusedAtAPositionThatNoRunReaches) {
  for (const Position position : {Position{.epochs = -1}, Position{.steps = Index{1} << 40},
                                  Position{.loss = NAN}, Position{.seconds = -1}}) {
    checkpoint.position = position;
    ExpectRefused(EncodeCheckpoint(layout, checkpoint), "out of range");
  }
}

}  // namespace
}  // namespace trawl
