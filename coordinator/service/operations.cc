#include "coordinator/service/operations.h"

#include <algorithm>
#include <charconv>
#include <limits>
#include <utility>
#include <vector>

#include "common/base/error.h"
#include "common/spec/engines.h"
#include "common/spec/recipes.h"
#include "common/spec/spec.h"
#include "coordinator/planner/planner.h"
#include "coordinator/store/trial_reader.h"
#include "coordinator/workload/program_workload.h"

namespace trawl::coordinator {
namespace {

constexpr Seconds kTimingPatience{20};

std::vector<v1::WorkerProfile> ProfilesOf(Device device, const v1::ListWorkersResponse& fleet) {
  std::vector<v1::WorkerProfile> profiles;
  for (const auto& worker : fleet.workers()) {
    if (DeviceOf(worker.profile()) == device) profiles.push_back(worker.profile());
  }
  return profiles;
}

double LargestMemoryBytes(const std::vector<v1::WorkerProfile>& profiles) {
  if (profiles.empty()) return std::numeric_limits<double>::infinity();
  return static_cast<double>(
      std::ranges::max_element(profiles, {}, &v1::WorkerProfile::memory_bytes)->memory_bytes());
}

std::vector<TimedWorker> TimeOnWorkers(Core& core, const v1::TimingJob& job) {
  Scheduler& scheduler = core.scheduler;
  const Index id = core.loop.Read([&] { return scheduler.RequestTimings(job); });
  core.loop.Wait([&] { return scheduler.timings().IsSettled(id); }, kTimingPatience);
  return core.loop.Read([&] { return scheduler.timings().Collect(id); });
}

v1::PlanSweepResponse PlanOnWorkers(Core& core, const v1::Spec& spec, const DatasetShape& shape,
                                    const v1::ListWorkersResponse& fleet) {
  const std::vector<v1::WorkerProfile> gpus = ProfilesOf(Device::kGpu, fleet);
  const Planner planner(spec, shape, LargestMemoryBytes(ProfilesOf(Device::kCpu, fleet)));
  const v1::TimingJob job = planner.TimingJob();
  if (job.points().empty()) return planner.Plan({}, gpus);

  v1::PlanSweepResponse plan = planner.Plan(TimeOnWorkers(core, job), gpus);
  if (const Index untimed = fleet.workers_size() - plan.workers(); untimed > 0) {
    plan.add_warnings(Concat("the estimate leaves out ", FormatCount(untimed, "worker"),
                             " that could not time the models within ",
                             FormatDuration(kTimingPatience)));
  }
  return plan;
}

v1::PlanSweepResponse PlanModels(Core& core, const v1::Spec& spec, const DatasetShape& shape) {
  ValidateSpecForData(spec, shape);
  const auto fleet = core.loop.Read([&] { return core.scheduler.ListWorkers(); });
  v1::ListWorkersResponse able;
  for (const auto& worker : fleet.workers()) {
    if (!NeedsLibtorch(spec) || HasLibtorch(worker.profile())) *able.add_workers() = worker;
  }
  v1::PlanSweepResponse plan = PlanOnWorkers(core, spec, shape, able);
  if (const Index unable = fleet.workers_size() - able.workers_size(); unable > 0) {
    plan.add_warnings(able.workers().empty()
                          ? std::string(kNoWorkerHasLibtorch)
                          : Concat("the estimate leaves out ", FormatCount(unable, "worker"),
                                   " without the add-on trawl_libtorch"));
  }
  return plan;
}

// A program is never run just to be timed.
v1::PlanSweepResponse PlanProgram(const v1::Spec& spec) {
  const ProgramWorkload workload(spec.program());
  v1::PlanSweepResponse plan;
  plan.set_trials(PointCount(spec));
  plan.set_runs(PointCount(spec) * Repeats(spec));
  plan.set_engine(workload.Engine());
  plan.set_engine_reason(workload.EngineReason());
  return plan;
}

}  // namespace

v1::PlanSweepResponse PlanSweep(Core& core, const v1::PlanSweepRequest& request) {
  constexpr Index kSampledPoints = 100;
  v1::Spec spec = request.spec();
  ValidateSpec(spec);
  const bool open_ended = IsOpenEnded(spec);
  if (open_ended) spec.set_run_cap(std::min(kSampledPoints, PointCount(spec)));
  v1::PlanSweepResponse plan =
      IsProgram(spec) ? PlanProgram(spec) : PlanModels(core, spec, FromProto(request.shape()));

  const auto patience = std::ranges::find(spec.parameters(), "patience", &v1::Parameter::name);
  if (open_ended) {
    plan.add_warnings(Concat(
        "it draws points until it is stopped; these figures are for the first ", spec.run_cap()));
  } else if (spec.has_hyperband() || spec.metric().has_target() ||
             spec.max_duration_seconds() > 0 || patience != spec.parameters().end()) {
    plan.add_warnings(
        "these figures are for no early stopping, and so are the most that it can take");
  }
  return plan;
}

v1::GetTrialResponse GetTrial(Core& core, const v1::GetTrialRequest& request) {
  // A trial's id may stand where the sweep's would.
  const std::string& given = request.sweep();
  const bool as_sweep =
      request.trial().empty() && core.loop.Read([&] { return core.scheduler.IsTrialId(given); });
  const std::string& trial = as_sweep ? given : request.trial();
  const std::size_t dash = trial.find('-');
  const std::string owner = dash == std::string::npos ? "" : trial.substr(0, dash);
  const auto purpose =
      request.wants_model() ? Scheduler::Purpose::kUseModel : Scheduler::Purpose::kRead;
  v1::GetTrialResponse response = core.loop.Read([&] {
    const Scheduler& scheduler = core.scheduler;
    const std::string id = scheduler.Resolve(given.empty() || as_sweep ? owner : given, purpose);
    v1::GetTrialResponse found;
    *found.mutable_sweep() = scheduler.Describe(id);
    *found.mutable_spec() = scheduler.RecordOf(id).spec;
    const DatasetRecord& dataset = scheduler.RecordOf(id).dataset;
    found.set_dataset_hash(dataset.hash);
    if (dataset.shape) *found.mutable_shape() = ToProto(*dataset.shape);
    return found;
  });
  const v1::Sweep& sweep = response.sweep();
  if (trial.empty()) {
    if (sweep.has_best()) *response.mutable_trial() = sweep.best();
    return response;
  }

  const char* const end = trial.data() + trial.size();
  Index number = 0;
  const bool well_formed =
      std::from_chars(trial.data() + (owner.empty() ? 0 : dash + 1), end, number).ptr == end;
  std::optional<v1::Trial> found;
  if (well_formed && (owner.empty() || owner == sweep.id()))
    found = ReadTrial(core.database, sweep.id(), number);
  if (!found) {
    throw NotFound("sweep ", sweep.id(), " has no trial ", Quoted(trial),
                   "; 'trawl results --format csv' lists them");
  }
  *response.mutable_trial() = *std::move(found);
  return response;
}

}  // namespace trawl::coordinator
