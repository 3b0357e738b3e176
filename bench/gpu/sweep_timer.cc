// Trawl's side of run.py. The settings are the fields of sweep.py's Sweep; `time` also takes the
// runs to train at once, `slots`, and a limit in `seconds`.
//
// usage: sweep_timer check|time cuda|cpu NAME=VALUE...

#include <atomic>
#include <chrono>
#include <cmath>
#include <future>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "common/base/random.h"
#include "common/dataset/series.h"
#include "worker/engines/libtorch/check.h"
#include "worker/engines/libtorch/cuda/cuda_device.h"
#include "worker/training/trainer.h"

namespace trawl::bench {
namespace {

using libtorch::Device;
using Clock = std::chrono::steady_clock;

class Settings {
 public:
  explicit Settings(std::span<const std::string> pairs) {
    for (const std::string& pair : pairs) {
      const std::size_t equals = pair.find('=');
      values_[pair.substr(0, equals)] = std::stod(pair.substr(equals + 1));
    }
  }

  double Number(const std::string& name) const {
    if (!values_.contains(name)) throw BadInput("the setting '", name, "' is missing");
    return values_.at(name);
  }
  Index Count(const std::string& name) const { return static_cast<Index>(Number(name)); }

 private:
  std::map<std::string, double> values_;
};

Device& DeviceNamed(const std::string& name) {
#ifdef TRAWL_CUDA
  if (name == "cuda") return libtorch::CudaDevice(0);
#endif
  if (name != "cpu") throw BadInput("this build has no device '", name, "'");
  return libtorch::CpuDevice();
}

Recipe RecipeFor(const Settings& sweep, Index run) {
  const double place = static_cast<double>(run) / sweep.Number("runs");
  return {.model = {.body = {.layers =
                                 std::vector(sweep.Count("layers"), Layer{sweep.Count("neurons")})},
                    .head = {.outputs = sweep.Count("outputs")}},
          .window = sweep.Count("steps"),
          .batch_size = sweep.Count("batch"),
          .learning_rate = sweep.Number("lowest_rate") * std::pow(10, place),
          .dropout = sweep.Number("dropout"),
          .seed = static_cast<std::uint64_t>(run)};
}

Series NoiseFor(const Settings& sweep) {
  const Index horizon = sweep.Count("outputs");
  Dataset dataset{
      .columns = {"noise"},
      .horizon = horizon,
      .split = {.train = sweep.Count("steps") + sweep.Count("training_windows") + horizon - 1,
                .validation = sweep.Count("validation_windows") + horizon - 1}};
  for (Index i = 0; i < dataset.split.train + dataset.split.validation; ++i) {
    dataset.values.push_back(Random(0).Bell(i));
  }
  return Series(dataset);
}

// The worker's check at start-up. A graph that fails later would spoil the figures, so it is fatal.
LibtorchOptions CheckedOptions(Device& device) {
  const GpuCheck check = libtorch::CheckDevice(device);
  if (!check.graph_problem.empty()) std::cerr << "graphs are off: " << check.graph_problem << '\n';
  const auto give_up = [](const std::string& reason) { throw Failure("no graph: ", reason); };
  return {.device = &device,
          .graphs = {.enabled = check.graph_problem.empty(), .on_failure = give_up}};
}

// Calls work(0) to work(count - 1), each on a thread of its own.
auto InParallel(Index count, const auto& work) {
  std::vector<std::future<decltype(work(0))>> threads(count);
  for (Index i = 0; i < count; ++i) threads[i] = std::async(std::launch::async, work, i);
  return threads;
}

// Several runs at once, so that each captures its graphs while others train.
void Check(const Settings& sweep, const LibtorchOptions& options) {
  constexpr Index kRuns = 4;
  const auto compare = [&](Index run) {
    LibtorchOptions chosen = options;
    if (run == 0) chosen.graphs.enabled = false;
    return libtorch::CompareWithCpu(RecipeFor(sweep, run), chosen);
  };
  libtorch::Difference worst;
  for (auto& thread : InParallel(kRuns, compare)) {
    const libtorch::Difference difference = thread.get();
    if (difference.relative > worst.relative) worst = difference;
  }
  const std::string finding = Concat(
      "lstm", sweep.Count("neurons"), ", graphs ", options.graphs.enabled ? "on" : "off",
      ": the largest relative difference from the CPU is ", worst.relative, ", in ", worst.what);
  if (worst.relative > libtorch::kCheckTolerance) throw Failure(finding);
  std::cout << finding << '\n';
}

// Prints the training windows visited, and the seconds taken.
void Time(const Settings& sweep, const LibtorchOptions& options) {
  const Series series = NoiseFor(sweep);
  const auto train = [&](Index run, Index epochs, const auto& in_time) {
    const Recipe recipe = RecipeFor(sweep, run);
    const std::unique_ptr<Engine> engine = MakeLibtorchEngine(recipe, series, options);
    Trainer trainer(recipe, series, *engine);
    for (Index epoch = 1; epoch <= epochs && in_time(); ++epoch) {
      if (!std::isfinite(trainer.TrainEpoch(epoch).value_or(0))) throw Failure("a run diverged");
      trainer.Evaluate(Part::kValidation);
    }
    return trainer.samples();
  };
  const Index slots = sweep.Count("slots");
  // As the peers' processes warm up. A worker makes its libraries' handles once in its life.
  const auto warm_up = [&](Index run) { return train(run, 1, [] { return true; }); };
  for (auto& thread : InParallel(slots, warm_up)) thread.get();

  const Clock::time_point start = Clock::now();
  const auto seconds = [&] { return std::chrono::duration<double>(Clock::now() - start).count(); };
  const auto in_time = [&] { return seconds() < sweep.Number("seconds"); };
  std::atomic<Index> next = 0;
  const auto fill_slot = [&](Index /*slot*/) {
    Index windows = 0;
    for (Index run = next++; run < sweep.Count("runs") && in_time(); run = next++) {
      windows += train(run, sweep.Count("epochs"), in_time);
    }
    return windows;
  };
  Index windows = 0;
  for (auto& thread : InParallel(slots, fill_slot)) windows += thread.get();
  std::cout << windows << ' ' << seconds() << '\n';
}

void Main(const std::vector<std::string>& arguments) {
  if (arguments.size() < 2 || (arguments[0] != "check" && arguments[0] != "time")) {
    throw BadInput("usage: sweep_timer check|time cuda|cpu NAME=VALUE...");
  }
  const Settings sweep({arguments.begin() + 2, arguments.end()});
  (arguments[0] == "check" ? Check : Time)(sweep, CheckedOptions(DeviceNamed(arguments[1])));
}

}  // namespace
}  // namespace trawl::bench

int main(int argc, char** argv) try {
  trawl::bench::Main({argv + 1, argv + argc});
  return 0;
} catch (const std::exception& error) {
  std::cerr << "error: " << error.what() << '\n';
  return 1;
}
