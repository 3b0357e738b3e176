#include "worker/training/made_up.h"

#include <algorithm>
#include <cmath>
#include <string>

#include "common/base/random.h"
#include "common/preprocessing/examples.h"
#include "common/preprocessing/series.h"

namespace trawl {
namespace {

constexpr Index kOrigins = 100;
constexpr Random kNoise(0);

Dataset MadeUpDataset(const Recipe& recipe) {
  const Index rows = recipe.window + kOrigins + recipe.model.head.outputs;
  Dataset dataset{.columns = std::vector<std::string>(recipe.model.input.width),
                  .values = std::vector<double>(rows * recipe.model.input.width),
                  .horizon = recipe.model.head.outputs,
                  .split = {.train = rows},
                  .season = 1};
  for (Index i = 0; i < std::ssize(dataset.values); ++i) dataset.values[i] = kNoise.Bell(i);
  for (Index row = 1; recipe.min_history > 0 && row < rows; row += 7) dataset.gaps.push_back(row);
  return dataset;
}

// Each row is a sequence, and so has a label whatever the task.
Corpus MadeUpCorpus(const Recipe& recipe) {
  const Architecture& model = recipe.model;
  const Index rows = recipe.window + kOrigins;
  const Index columns = model.input.kind == InputKind::kTokens ? 0 : model.input.width;
  Corpus corpus{
      .task = TaskOf(model),
      .classes = std::vector<std::string>(model.head.outputs),
      .columns = std::vector<std::string>(columns),
      .sequences = {.train = rows},
      .values = std::vector<float>(model.input.side == 0 ? rows * columns : 0),
      .side = model.input.side,
      .pixels = std::vector<std::uint8_t>(rows * model.input.side * model.input.side * columns)};
  for (Index row = 0; row <= rows; ++row) {
    if (row > 0) corpus.ends.push_back(row);
    corpus.labels.push_back(static_cast<std::int32_t>(kNoise.Below(model.head.outputs, row)));
  }
  Index counter = 0;
  for (float& value : corpus.values) value = static_cast<float>(kNoise.Bell(counter++));
  for (std::uint8_t& pixel : corpus.pixels)
    pixel = static_cast<std::uint8_t>(kNoise.Bits(counter++));
  return corpus;
}

}  // namespace

std::unique_ptr<const TrainingData> MadeUpData(const Recipe& recipe) {
  if (recipe.model.head.kind == HeadKind::kForecast)
    return std::make_unique<Series>(MadeUpDataset(recipe));
  return std::make_unique<Examples>(MadeUpCorpus(recipe));
}

std::vector<Window> MadeUpBatch(const Recipe& recipe, Index draw) {
  const Index steps =
      std::max<Index>(std::llround(recipe.fill * static_cast<double>(recipe.window)), 1);
  std::vector<Window> batch(recipe.batch_size);
  for (Index i = 0; i < recipe.batch_size; ++i) {
    const Index origin = recipe.window + Random(draw).Below(kOrigins, i);
    batch[i] = {.origin = origin,
                .steps = steps,
                .label = origin - steps + 1,
                .continues = recipe.carries_state && (draw + i) % 3 != 0};
    if (recipe.min_history == 0) continue;
    batch[i].padding = i % 2 * (steps / 3);
    batch[i].period = DivideUp(steps, 4);
    batch[i].weight = 1 + (0.5F * static_cast<float>(i % 3));
  }
  return batch;
}

}  // namespace trawl
