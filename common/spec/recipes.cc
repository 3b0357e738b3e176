#include "common/spec/recipes.h"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <map>
#include <string_view>
#include <vector>

#include "common/base/random.h"
#include "common/base/text.h"
#include "common/data/corpus.h"
#include "common/model/layout.h"
#include "common/spec/parameters.h"
#include "common/spec/spec.h"

namespace trawl {
namespace {

using Settings = std::map<std::string_view, std::vector<double>>;

// A point's numbers, in one spelling: `layers` is there if a list implies it, and a list that
// repeats one number is that number.
Settings ReadPoint(const v1::Point& point, Task task) {
  Settings settings;
  for (const auto& [name, value] : point.values())
    settings[name] = FindRule(name, task).Numbers(value);
  for (const auto& [name, value] : point.values()) {
    if (!value.has_list()) continue;
    std::vector<double>& numbers = settings[name];
    const auto depth = static_cast<double>(numbers.size());
    const double layers = settings.try_emplace("layers", 1, depth).first->second.front();
    if (layers != depth) {
      throw SpecError(
          FindRule(name, task).key(),
          Concat("'", name, "' has a list for ", FormatCount(std::ssize(numbers), "layer"),
                 ", but the model has ", layers, "; give one entry for each layer"));
    }
    if (std::ranges::adjacent_find(numbers, std::not_equal_to()) == numbers.end())
      numbers.resize(1);
  }
  return settings;
}

void Apply(const ParameterRule& rule, const std::vector<double>& numbers, Recipe& recipe) {
  if (rule.set != nullptr) rule.set(recipe, numbers.front());
  if (rule.set_layer == nullptr) return;
  for (std::size_t i = 0; i < recipe.model.body.layers.size(); ++i) {
    rule.set_layer(recipe.model.body.layers[i], numbers[numbers.size() == 1 ? 0 : i]);
  }
}

std::uint64_t SeedTerm(Random random, std::string_view name, const std::vector<double>& numbers) {
  random = random.Fork(name);
  for (const double number : numbers) random = random.Fork(std::bit_cast<Index>(number));
  return random.Bits(0);
}

void FitToImages(const DatasetShape& shape, Architecture& model) {
  model.input.side = shape.longest;
  if (model.SideAt(std::ssize(model.body.layers)) > 0) return;
  throw SpecError("parameters.layers",
                  Concat("each layer halves an image, and one of ", model.input.side,
                         " pixels cannot be halved ", model.body.layers.size(),
                         " times; lower 'layers', or raise data.size"));
}

void FitToSequences(const DatasetShape& shape, Recipe& recipe) {
  const bool whole = shape.task == Task::kClassify || recipe.window == 0;
  if (!whole && recipe.model.body.bidirectional) {
    throw SpecError("parameters.window",
                    "a bidirectional model reads whole sequences, since no state can be carried "
                    "from the future; set 'window' to 0, or leave it out");
  }
  if (whole && shape.longest > kMostSteps) {
    throw SpecError(
        "data", Concat("a sequence has ", FormatCount(shape.longest, "step"),
                       ", and a model reads at most ", FormatCount(kMostSteps), " at once; set ",
                       shape.task == Task::kLabel ? "'window'" : "data.max_length"));
  }
  recipe.carries_state = !whole;
  recipe.window = whole ? shape.longest : std::min(recipe.window, shape.longest);
  const Index room = std::max<Index>(shape.Windows(Part::kTrain, recipe.window), 1) * recipe.window;
  recipe.fill = std::min(static_cast<double>(shape.split.train) / static_cast<double>(room), 1.0);
  if (recipe.softmax_samples >= shape.classes) recipe.softmax_samples = 0;
}

std::string_view WhatSizes(Task task) {
  if (task == Task::kImage) return "'neurons', 'filters' or data.size";
  if (task == Task::kLanguage) return "'neurons', 'embedding' or data.max_vocabulary";
  if (task == Task::kForecast)
    return "'neurons', 'layers', 'dense', 'segment' or a linear map's 'window'";
  return "'neurons', 'layers' or 'dense'";
}

// In the order of Task.
constexpr std::array kProtoTasks{v1::TASK_FORECAST, v1::TASK_CLASSIFY, v1::TASK_LABEL,
                                 v1::TASK_LANGUAGE, v1::TASK_IMAGE};

}  // namespace

Recipe MakeRecipe(const v1::Point& point, const DatasetShape& shape, std::int64_t sweep_seed) {
  Settings settings = ReadPoint(point, shape.task);
  const Random random(static_cast<std::uint64_t>(sweep_seed));
  Recipe recipe{.model = ArchitectureFor(shape.task), .seed = random.Bits(0)};
  recipe.model.input.width = shape.columns;
  recipe.model.head.outputs = shape.task == Task::kForecast ? shape.horizon : shape.classes;
  for (const ParameterRule& rule : ParameterRules()) {
    if (!rule.tasks.contains(shape.task) || (rule.set == nullptr && rule.set_layer == nullptr))
      continue;
    const std::vector fallback{rule.fallback_for != nullptr ? rule.fallback_for(recipe)
                                                            : rule.fallback};
    const std::vector<double>& numbers = settings.try_emplace(rule.name, fallback).first->second;
    Apply(rule, numbers, recipe);
    // A sum, so that adding to the table or reordering it changes no seed.
    if (rule.alters_seed && numbers != fallback)
      recipe.seed += SeedTerm(random, rule.name, numbers);
  }

  if (recipe.model.body.kind == BodyKind::kNone && recipe.model.head.linear_rows == 0) {
    throw SpecError("parameters.layers",
                    "with 'layers: 0' the linear map is the whole model; set 'linear: true'");
  }
  if (shape.task == Task::kImage) {
    FitToImages(shape, recipe.model);
  } else if (shape.task != Task::kForecast) {
    FitToSequences(shape, recipe);
  }
  // A batch larger than an epoch trains the same as one that just holds it, in less memory.
  const Index windows = std::max<Index>(EpochWindows(recipe, shape), 1);
  recipe.batch_size = std::min(recipe.batch_size, windows);

  if (const Index weights = WeightsLayout(recipe.model).size; weights > kMostWeights) {
    throw SpecError(
        "parameters.neurons",
        Concat("a model would have ", FormatCount(weights), " weights, and the most is ",
               FormatCount(kMostWeights), "; lower ", WhatSizes(shape.task)));
  }
  return recipe;
}

Index EpochWindows(const Recipe& recipe, const DatasetShape& shape) {
  return recipe.EpochWindows(shape.Windows(Part::kTrain, recipe.history()));
}

Preprocessing PreprocessingFor(const v1::Point& point, const v1::Fold& fold) {
  const auto scaling = point.values().find("scaling");
  const bool global = scaling != point.values().end() &&
                      FindRule(scaling->first, Task::kForecast).Numbers(scaling->second).front() ==
                          static_cast<double>(Scaling::kGlobal);
  const auto calendar = point.values().find("calendar");
  return {.fold = FromProto(fold),
          .common_scale = global,
          .calendar = calendar != point.values().end() && calendar->second.flag()};
}

Index PatienceOf(const v1::Point& point) {
  const auto found = point.values().find("patience");
  if (found == point.values().end()) return 0;
  return static_cast<Index>(FindRule(found->first, Task::kForecast).Numbers(found->second).front());
}

v1::Task ToProto(Task task) { return kProtoTasks[static_cast<std::size_t>(task)]; }

bool IsBuiltIn(v1::Task task) { return std::ranges::count(kProtoTasks, task) > 0; }

Task FromProto(v1::Task task) {
  if (!IsBuiltIn(task)) throw BadInput("task ", task, " is not one of the built-in models'");
  return static_cast<Task>(std::ranges::find(kProtoTasks, task) - kProtoTasks.begin());
}

v1::DatasetShape ToProto(const DatasetShape& shape) {
  v1::DatasetShape proto;
  proto.set_columns(shape.columns);
  proto.set_horizon(shape.horizon);
  proto.set_train_rows(shape.split.train);
  proto.set_validation_rows(shape.split.validation);
  proto.set_test_rows(shape.split.test);
  proto.set_task(ToProto(shape.task));
  proto.set_classes(shape.classes);
  proto.set_train_sequences(shape.sequences.train);
  proto.set_validation_sequences(shape.sequences.validation);
  proto.set_test_sequences(shape.sequences.test);
  proto.set_longest(shape.longest);
  return proto;
}

DatasetShape FromProto(const v1::DatasetShape& shape) {
  const auto checked = [](std::string_view what, Index size, Index least) {
    if (size >= least && size <= Dataset::kMostValues) return size;
    throw BadInput("a data set's ", what, " must be from ", least, " to ",
                   FormatCount(Dataset::kMostValues), ", not ", size);
  };
  const Task task =
      shape.task() == v1::TASK_UNSPECIFIED ? Task::kForecast : FromProto(shape.task());
  const bool classes = task != Task::kForecast;
  if (task == Task::kImage && shape.longest() > Corpus::kLargestSide)
    throw BadInput("a data set's images are too large");
  return {
      .columns = checked("columns", shape.columns(), 1),
      .horizon = checked("horizon", shape.horizon(), 1),
      .split = {.train = checked("training rows", shape.train_rows(), 1),
                .validation = checked("validation rows", shape.validation_rows(), 0),
                .test = checked("test rows", shape.test_rows(), 0)},
      .task = task,
      .classes = checked("classes", shape.classes(), classes ? 2 : 0),
      .sequences = {.train = checked("training sequences", shape.train_sequences(), 0),
                    .validation = checked("validation sequences", shape.validation_sequences(), 0),
                    .test = checked("test sequences", shape.test_sequences(), 0)},
      .longest = checked("longest sequence", shape.longest(), classes ? 1 : 0)};
}

}  // namespace trawl
