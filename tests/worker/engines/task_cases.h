#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "common/model/recipe.h"
#include "tests/support/corpora.h"

namespace trawl::testing {

// A small model with classes, and how long its data's sequences or its images' sides are.
struct TaskCase {
  Examples Data() const {
    return Examples(NoiseCorpus(TaskOf(recipe.model), recipe.model.head.outputs, longest));
  }

  std::string name;
  Recipe recipe;
  Index longest = 0;
};

inline void PrintTo(const TaskCase& task, std::ostream* out) { *out << task.name; }

// Every head and loss, in every way that it can be fed.
inline std::vector<TaskCase> TaskCases() {
  std::vector<TaskCase> cases;
  const auto add = [&](const std::string& name, Task task, Index longest, const auto& change) {
    Recipe recipe{.model = ArchitectureFor(task),
                  .window = longest,
                  .batch_size = 19,
                  .optimizer = Optimizer::kSgd,
                  .learning_rate = 0.1,
                  .dropout = 0.2,
                  .seed = 11};
    recipe.model.input.width = 3;
    recipe.model.body.layers = {{7}, {18}};
    recipe.model.head.outputs = 5;
    change(recipe);
    cases.push_back({.name = name, .recipe = recipe, .longest = longest});
  };
  const auto in_pieces = [](Recipe& r, Cell cell, Index batch_size) {
    r.model.body.cell = cell;
    r.window = 6;
    r.batch_size = batch_size;
    r.carries_state = true;
  };
  const auto both_ways = [](Recipe& r) {
    r.model.body.bidirectional = true;
    r.model.head.dense = 6;
  };
  add("LastStep", Task::kClassify, 14, [](Recipe& /*r*/) {});
  add("LastStepBothWays", Task::kClassify, 14, both_ways);
  add("Pooled", Task::kClassify, 150, [](Recipe& r) { r.model.head.pooling = Pooling::kMean; });
  add("PooledBothWays", Task::kClassify, 14, [&](Recipe& r) {
    both_ways(r);
    r.model.head.pooling = Pooling::kMean;
    r.model.body.cell = Cell::kGru;
  });
  add("WholeSequences", Task::kLabel, 150,
      [](Recipe& r) { r.model.body.cell = Cell::kPeepholeLstm; });
  add("WholeSequencesBothWays", Task::kLabel, 14, both_ways);
  add("OneWholeSequence", Task::kLabel, 40, [](Recipe& r) { r.batch_size = 1; });
  add("LstmPieces", Task::kLabel, 40, [&](Recipe& r) { in_pieces(r, Cell::kLstm, 19); });
  add("GruPieces", Task::kLabel, 40, [&](Recipe& r) { in_pieces(r, Cell::kGru, 5); });
  add("RnnPieces", Task::kLabel, 40, [&](Recipe& r) { in_pieces(r, Cell::kRnn, 37); });
  add("PeepholePieces", Task::kLabel, 40, [&](Recipe& r) { in_pieces(r, Cell::kPeepholeLstm, 1); });
  for (const Index samples : {0, 9}) {
    add(samples == 0 ? "FullSoftmax" : "SampledSoftmax", Task::kLanguage, 700, [&](Recipe& r) {
      in_pieces(r, Cell::kLstm, 19);
      r.model.head.outputs = 301;
      r.softmax_samples = samples;
      r.clip_norm = 0.25;
      r.decay = {.factor = 0.5, .after = 1, .steps_per_epoch = 2};
    });
  }
  add("SampledSoftmaxAfterADenseLayer", Task::kLanguage, 200, [&](Recipe& r) {
    in_pieces(r, Cell::kGru, 3);
    r.model.head.outputs = 40;
    r.model.head.dense = 6;
    r.softmax_samples = 17;
  });
  for (const Index kernel : {3, 2}) {
    add(kernel == 3 ? "Images" : "WarpedImages", Task::kImage, 11, [&](Recipe& r) {
      r.model.body.layers = {{4}, {3}};
      r.model.head.dense = 6;
      r.model.input.side = 11;
      r.model.body.kernel = kernel;
      r.window = 1;
      if (kernel == 2) r.augmentation = {.flip = true, .zoom = 0.2, .shear = 0.2};
    });
  }
  return cases;
}

}  // namespace trawl::testing
