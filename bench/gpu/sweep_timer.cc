// Trawl's side of run.py. Each command prints rows of fields that are separated by tabs.
//
// usage: sweep_timer COMMAND cuda|cpu NAME=NUMBER...
//
// The settings are the fields of sweep.py's Sweep, `slots`, which is the runs to train at once, and
// `graphs`, which is 1 to replay steps as graphs.
//
//   models    Names the models of the worker's start-up check.
//   check     Compares those from the `first` on with the CPU, each from `seeds` seeds.
//   compare   Does the same for the sweep's model.
//   start     Runs the worker's start-up check.
//   time      Trains the sweep, for at most `seconds`.
//   profile   Lists the kernels of one run's training step.

#include <atomic>
#include <chrono>
#include <cmath>
#include <ctime>
#include <iostream>
#include <map>
#include <string>
#include <vector>

#include "bench/gpu/agreement.h"
#include "bench/gpu/engine_options.h"
#include "bench/gpu/in_parallel.h"
#include "bench/gpu/profile.h"
#include "bench/gpu/sweep.h"
#include "common/base/text.h"
#include "worker/engines/libtorch/cuda/cuda_device.h"
#include "worker/training/trainer.h"

namespace trawl::bench {
namespace {

using libtorch::Device;
using Clock = std::chrono::steady_clock;

Device& DeviceNamed(const std::string& name) {
#ifdef TRAWL_CUDA
  if (name == "cuda") return libtorch::CudaDevice(0);
#endif
  if (name != "cpu") throw BadInput("this build has no device '", name, "'");
  return libtorch::CpuDevice();
}

LibtorchOptions OptionsFor(const Sweep& sweep, Device& device) {
  return EngineOptions(device, sweep.Count("graphs") != 0);
}

void NameModels(const Sweep& /*sweep*/, Device& /*device*/) {
  for (const libtorch::CheckCase& each : libtorch::CheckCases()) std::cout << each.name << '\n';
}

// Prints, for each run, its model's place among the cases, 1 if it passed, its difference and where
// that is. Throws Failure afterwards if any did not pass.
void PrintAgreement(std::span<const libtorch::CheckCase> cases, const Sweep& sweep,
                    Device& device) {
  bool agrees = true;
  const auto print = [&](Index which, const libtorch::Difference& difference) {
    const bool passed = difference.relative <= libtorch::kCheckTolerance;
    std::cout << which << '\t' << passed << '\t' << difference.relative << '\t'
              << Printable(difference.what) << '\n'
              << std::flush;  // The next run may crash.
    agrees = agrees && passed;
  };
  CompareCases(cases,
               {.engine = OptionsFor(sweep, device),
                .seeds = sweep.Count("seeds"),
                .slots = sweep.Count("slots")},
               print);
  if (!agrees) {
    throw Failure(device.name(), " differs from the CPU by more than ", libtorch::kCheckTolerance);
  }
}

void Check(const Sweep& sweep, Device& device) {
  const std::vector<libtorch::CheckCase> cases = libtorch::CheckCases();
  const Index first = sweep.Count("first");
  if (first < 0 || first >= std::ssize(cases)) throw BadInput("there is no model ", first);
  PrintAgreement(std::span(cases).subspan(first), sweep, device);
}

void Compare(const Sweep& sweep, Device& device) {
  Recipe recipe = sweep.RecipeFor(0);
  // Among so many errors, one is often so near zero that rounding flips its sign, and with it the
  // gradient of an absolute loss. The small models check those losses.
  recipe.model.head.loss = Loss::kMse;
  PrintAgreement(std::vector{libtorch::CheckCase{.recipe = recipe}}, sweep, device);
}

// Prints the seconds taken.
void Start(const Sweep& /*sweep*/, Device& device) {
  const Clock::time_point start = Clock::now();
  const std::string problem = libtorch::CheckDevice(device).graph_problem;
  if (!problem.empty()) throw Failure("a worker would train without graphs: ", problem);
  std::cout << Seconds(Clock::now() - start).count() << '\n';
}

// Prints the training windows visited, the seconds taken, and the seconds of the host's processors.
void Time(const Sweep& sweep, Device& device) {
  const Series series = sweep.Noise();
  const auto train = [&](Index run, Index epochs, const auto& in_time) {
    const Recipe recipe = sweep.RecipeFor(run);
    const std::unique_ptr<Engine> engine =
        MakeLibtorchEngine(recipe, series, OptionsFor(sweep, device));
    Trainer trainer(recipe, series, *engine);
    for (Index epoch = 1; epoch <= epochs && in_time(); ++epoch) {
      if (!std::isfinite(trainer.TrainEpoch(epoch).value_or(0))) throw Failure("a run diverged");
      trainer.Evaluate(Part::kValidation);
    }
    return trainer.samples();
  };
  // Each slot warms up as PyTorch's processes do. A worker makes its libraries' handles only once.
  const Index slots = sweep.Count("slots");
  InParallel(slots, slots, [&](Index run) { train(run, 1, [] { return true; }); });

  const std::clock_t ticks = std::clock();
  const Clock::time_point start = Clock::now();
  const auto seconds = [&] { return Seconds(Clock::now() - start).count(); };
  const auto in_time = [&] { return seconds() < sweep.Number("seconds"); };
  std::atomic<Index> windows = 0;
  InParallel(sweep.Count("runs"), slots, [&](Index run) {
    if (in_time()) windows += train(run, sweep.Count("epochs"), in_time);
  });
  std::cout << windows << '\t' << seconds() << '\t'
            << static_cast<double>(std::clock() - ticks) / CLOCKS_PER_SEC << '\n';
}

// Prints each kernel's name, and its calls and microseconds in the mean step of an epoch.
void ProfileStep(const Sweep& sweep, Device& device) {
  const Series series = sweep.Noise();
  const Recipe recipe = sweep.RecipeFor(0);
  const std::unique_ptr<Engine> engine =
      MakeLibtorchEngine(recipe, series, OptionsFor(sweep, device));
  Trainer trainer(recipe, series, *engine);
  // By the end of the second epoch even the short last batch has its graph. The profiler is already
  // on then, because it may miss the kernels of a graph that was made before it first started.
  Profile(device, [&] {
    trainer.TrainEpoch(1);
    trainer.TrainEpoch(2);
  });
  const double steps = std::ceil(sweep.Number("training_windows") / sweep.Number("batch"));
  for (const ProfileEntry& entry : Profile(device, [&] { trainer.TrainEpoch(3); })) {
    std::cout << entry.name << '\t' << static_cast<double>(entry.calls) / steps << '\t'
              << std::chrono::duration<double, std::micro>(entry.time).count() / steps << '\n';
  }
}

void Main(const std::vector<std::string>& arguments) {
  const std::map<std::string, void (*)(const Sweep&, Device&)> commands{
      {"models", NameModels}, {"check", Check}, {"compare", Compare},
      {"start", Start},       {"time", Time},   {"profile", ProfileStep}};
  if (arguments.size() < 2 || !commands.contains(arguments[0])) {
    throw BadInput(
        "usage: sweep_timer models|check|compare|start|time|profile cuda|cpu NAME=NUMBER...");
  }
  commands.at(arguments[0])(Sweep(std::span(arguments).subspan(2)), DeviceNamed(arguments[1]));
  std::cout.flush();  // The libraries may yet crash as they are unloaded.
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
