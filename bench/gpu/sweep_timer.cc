// Trawl's side of run.py. Each command prints rows of fields that are separated by tabs.
//
// usage: sweep_timer COMMAND cuda|cpu NAME=NUMBER...
//
// The settings are the fields of sweep.py's Sweep, and `slots`, the runs to train at once.
//
//   check     Compares the models of the worker's start-up check with the CPU.
//   compare   Compares the sweep's model with the CPU.
//   time      Trains the sweep, for at most `seconds`.
//   profile   Lists the kernels of one run's training step.

#include <atomic>
#include <chrono>
#include <cmath>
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

// Prints each model's name, then its difference and where that is, without graphs and with them.
// Throws Failure afterwards if any difference is too large.
void PrintAgreement(const std::vector<libtorch::CheckCase>& cases, Device& device, Index slots) {
  bool agrees = true;
  for (const Agreement& agreement : CompareConcurrently(cases, device, slots)) {
    std::cout << agreement.name;
    for (const auto& difference : {agreement.without_graphs, agreement.with_graphs}) {
      std::cout << '\t' << difference.relative << '\t' << Printable(difference.what);
      agrees = agrees && difference.relative <= libtorch::kCheckTolerance;
    }
    std::cout << '\n';
  }
  if (!agrees) {
    throw Failure(device.name(), " differs from the CPU by more than ", libtorch::kCheckTolerance);
  }
}

void Check(const Sweep& sweep, Device& device) {
  PrintAgreement(libtorch::CheckCases(), device, sweep.Count("slots"));
  const std::string problem = libtorch::CheckDevice(device).graph_problem;
  if (!problem.empty()) throw Failure("a worker would train without graphs: ", problem);
}

void Compare(const Sweep& sweep, Device& device) {
  PrintAgreement({{Concat("lstm", sweep.Count("neurons")), sweep.RecipeFor(0)}}, device,
                 sweep.Count("slots"));
}

// Prints the training windows visited, and the seconds taken.
void Time(const Sweep& sweep, Device& device) {
  const Series series = sweep.Noise();
  const auto train = [&](Index run, Index epochs, const auto& in_time) {
    const Recipe recipe = sweep.RecipeFor(run);
    const std::unique_ptr<Engine> engine =
        MakeLibtorchEngine(recipe, series, EngineOptions(device, /*graphs=*/true));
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

  const Clock::time_point start = Clock::now();
  const auto seconds = [&] { return Seconds(Clock::now() - start).count(); };
  const auto in_time = [&] { return seconds() < sweep.Number("seconds"); };
  std::atomic<Index> windows = 0;
  InParallel(sweep.Count("runs"), slots, [&](Index run) {
    if (in_time()) windows += train(run, sweep.Count("epochs"), in_time);
  });
  std::cout << windows << '\t' << seconds() << '\n';
}

// Prints each kernel's name, and its calls and microseconds in the mean step of an epoch.
void ProfileStep(const Sweep& sweep, Device& device) {
  const Series series = sweep.Noise();
  const Recipe recipe = sweep.RecipeFor(0);
  const std::unique_ptr<Engine> engine =
      MakeLibtorchEngine(recipe, series, EngineOptions(device, /*graphs=*/true));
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
      {"check", Check}, {"compare", Compare}, {"time", Time}, {"profile", ProfileStep}};
  if (arguments.size() < 2 || !commands.contains(arguments[0])) {
    throw BadInput("usage: sweep_timer check|compare|time|profile cuda|cpu NAME=NUMBER...");
  }
  commands.at(arguments[0])(Sweep(std::span(arguments).subspan(2)), DeviceNamed(arguments[1]));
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
