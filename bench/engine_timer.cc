// Times Trawl's engines for bench/training.py. Each line of input is a request, and each line of
// output its answer, as bench/workloads.py describes.
//
// usage: engine_timer native|libtorch|peak

#include <algorithm>
#include <chrono>
#include <cmath>
#include <exception>
#include <iostream>
#include <map>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "bench/peak.h"
#include "common/base/error.h"
#include "common/base/random.h"
#include "common/model/cost.h"
#include "common/preprocessing/series.h"
#include "worker/engines/libtorch/plugin.h"
#include "worker/engines/native/native_engine.h"
#include "worker/training/made_up.h"
#include "worker/training/trainer.h"

namespace trawl::bench {
namespace {

// Turns a model of many inputs into the default sweep's, which reads as many rows in a step.
Recipe InSegments(Recipe recipe) {
  Architecture& model = recipe.model;
  recipe.window *= model.input.width;
  model.input = {
      .anchor = Anchor::kNone, .scaling = Scaling::kWindow, .segment = model.input.width};
  model.head.loss = Loss::kQuantile;
  model.head.linear_rows = recipe.window;
  recipe.clip_norm = 1;
  recipe.averaging = 0.995;
  return recipe;
}

Recipe RecipeFor(const nlohmann::json& workload) {
  const std::map<std::string, Cell> cells{{"lstm", Cell::kLstm},
                                          {"gru", Cell::kGru},
                                          {"rnn", Cell::kRnn},
                                          {"peephole_lstm", Cell::kPeepholeLstm}};
  const Layer layer{
      .units = workload.at("neurons"),
      .activation = workload.at("activation") == "relu" ? Activation::kRelu : Activation::kTanh};
  const bool language = workload.at("language");
  Architecture model = ArchitectureFor(language ? Task::kLanguage : Task::kForecast);
  model.input.width = workload.at("inputs");
  model.body.cell = cells.at(workload.at("cell"));
  model.body.layers.assign(workload.at("layers").get<std::size_t>(), layer);
  model.head.outputs = workload.at("outputs");
  const Recipe recipe{.model = model,
                      .window = workload.at("steps"),
                      .batch_size = workload.at("batch"),
                      .dropout = workload.at("dropout"),
                      .carries_state = language,
                      .softmax_samples = workload.at("samples")};
  return workload.at("segments") ? InSegments(recipe) : recipe;
}

// Noise, with enough windows for an epoch of a few GFLOP.
Series SeriesFor(const Recipe& recipe) {
  const double batch_flop = TrainingFlop(recipe) * static_cast<double>(recipe.batch_size);
  const Index windows =
      recipe.batch_size * std::clamp<Index>(std::llround(2e9 / batch_flop), 1, 64);
  const Index rows = recipe.window + windows + recipe.model.head.outputs - 1;
  Dataset dataset{.columns = std::vector<std::string>(recipe.model.input.width),
                  .horizon = recipe.model.head.outputs,
                  .split = {.train = rows}};
  for (Index i = 0; i < rows * recipe.model.input.width; ++i)
    dataset.values.push_back(Random(0).Bell(i));
  return Series(dataset);
}

// `work(n)` does its nth piece, from 1, and returns its windows. The first piece warms up.
double WindowsPerSecond(Seconds duration, const auto& work) {
  work(1);
  const auto start = std::chrono::steady_clock::now();
  Index windows = 0;
  Seconds elapsed{};
  for (Index n = 2; elapsed < duration; ++n) {
    windows += work(n);
    elapsed = std::chrono::steady_clock::now() - start;
  }
  return static_cast<double>(windows) / elapsed.count();
}

double TimeEngine(std::string_view name, const nlohmann::json& workload, Seconds duration) {
  const Recipe recipe = RecipeFor(workload);
  const bool forecasts = recipe.model.head.kind == HeadKind::kForecast;
  const std::unique_ptr<const TrainingData> data =
      forecasts ? std::make_unique<const Series>(SeriesFor(recipe)) : MadeUpData(recipe);
  CorePool pool(workload.at("cores").get<Index>());
  const CorePool::Occupancy core(pool);
  const auto engine =
      name == "native" ? MakeNativeEngine(recipe, *data, pool) : LoadLibtorchEngine(recipe, *data);

  if (const bool ragged = workload.at("ragged"); ragged || !forecasts) {
    std::vector<Window> batch = MadeUpBatch(recipe);
    for (Index i = 0; ragged && i < recipe.batch_size; ++i) {
      batch[i] = {.origin = recipe.window, .steps = recipe.window * (i + 1) / recipe.batch_size};
    }
    return WindowsPerSecond(duration, [&](Index step) {
      engine->Train(batch, step - 1);
      return recipe.batch_size;
    });
  }
  Trainer trainer(recipe, *data, *engine);
  return WindowsPerSecond(duration, [&](Index epoch) {
    const Index before = trainer.samples();
    if (!std::isfinite(trainer.TrainEpoch(epoch).value_or(0))) throw Failure("the loss diverged");
    return trainer.samples() - before;
  });
}

}  // namespace
}  // namespace trawl::bench

int main(int argc, char** argv) try {
  const std::string_view name = argc == 2 ? argv[1] : "";
  if (name != "native" && name != "libtorch" && name != "peak") {
    throw trawl::BadInput("usage: engine_timer native|libtorch|peak");
  }
  for (std::string line; std::getline(std::cin, line);) {
    const auto request = nlohmann::json::parse(line);
    const trawl::Seconds duration(request.at("seconds").get<double>());
    std::cout << (name == "peak" ? trawl::bench::MeasurePeak(duration)
                                 : trawl::bench::TimeEngine(name, request.at("workload"), duration))
              << '\n'
              << std::flush;
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
