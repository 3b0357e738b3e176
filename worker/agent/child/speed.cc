#include "worker/agent/child/speed.h"

#include <algorithm>
#include <array>
#include <future>
#include <vector>

#include "common/model/cost.h"
#include "worker/agent/mailbox.h"
#include "worker/training/made_up.h"

namespace trawl::worker {
namespace {

constexpr Index kNarrowUnits = 16;
constexpr Index kBatchSize = 32;

// For one recurrent time step of a batch.
struct Reading {
  double cost = 0;
  double seconds = 0;
};

// A median, so that warming up and being descheduled do not count.
double BatchSeconds(Engine& engine, Batch batch, Index steps_per_reading) {
  std::array<double, 5> readings{};
  Index step = 0;
  for (double& reading : readings) {
    const Clock::time_point start = Clock::now();
    for (Index i = 0; i < steps_per_reading; ++i) engine.Train(batch, step++);
    engine.TakeLoss();
    reading = Seconds(Clock::now() - start).count() / static_cast<double>(steps_per_reading);
  }
  std::ranges::sort(readings);
  return readings[readings.size() / 2];
}

Reading Read(const SpeedTrial& trial, Index units, const auto& make_engine) {
  const Recipe recipe{.model = {.body = {.layers = {{.units = units}}}},
                      .window = trial.window,
                      .batch_size = kBatchSize};
  const std::unique_ptr<const TrainingData> data = MadeUpData(recipe);
  const std::vector<Window> batch = MadeUpBatch(recipe);
  std::vector<std::unique_ptr<Engine>> engines(trial.engines);
  for (std::unique_ptr<Engine>& engine : engines) engine = make_engine(recipe, *data);

  std::vector<std::future<double>> threads;
  threads.reserve(engines.size());
  for (const std::unique_ptr<Engine>& engine : engines) {
    threads.push_back(std::async(std::launch::async, [&, &mine = *engine] {
      return BatchSeconds(mine, batch, trial.steps_per_reading);
    }));
  }
  double seconds = 0;
  for (std::future<double>& thread : threads) seconds += thread.get();

  const auto steps = static_cast<double>(SequentialSteps(recipe));
  return {.cost = TrainingCost(recipe) * kBatchSize / steps,
          .seconds = seconds / static_cast<double>(trial.engines) / steps};
}

}  // namespace

v1::Speed MeasureSpeed(
    const SpeedTrial& trial,
    const std::function<std::unique_ptr<Engine>(const Recipe&, const TrainingData&)>& make_engine) {
  const Reading narrow = Read(trial, kNarrowUnits, make_engine);
  const Reading wide = Read(trial, trial.wide_units, make_engine);
  // The line passes through the wide reading. Noise must not make work free, or a step's time
  // negative.
  const double steepest = wide.seconds / wide.cost;
  const double slope = std::clamp((wide.seconds - narrow.seconds) / (wide.cost - narrow.cost),
                                  steepest / 20, steepest);
  v1::Speed speed;
  speed.set_seconds_per_cost(slope);
  speed.set_seconds_per_step(std::max(wide.seconds - (slope * wide.cost), 0.0));
  return speed;
}

}  // namespace trawl::worker
