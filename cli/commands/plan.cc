#include "cli/commands/commands.h"
#include "cli/commands/input.h"
#include "cli/commands/steps.h"
#include "cli/report/words.h"
#include "common/os/scratch_folder.h"
#include "common/spec/recipes.h"

namespace trawl::cli {
namespace {

v1::PlanSweepResponse Estimate(const Options& options, const v1::PlanSweepRequest& request) {
  const Destination& destination = options.destination;
  // With --cores or --device, the question is about this machine and not the workers at hand.
  if (!destination.local() || (options.worker.IsDefault() && destination.IsUp())) {
    Session session(destination);
    if (!session.local() || !session.client().ListWorkers().workers().empty()) {
      return session.client().PlanSweep(request);
    }
  }
  // A coordinator and a worker of our own, so that planning leaves nothing behind.
  const ScratchFolder folder;
  Session session({.state = folder.path()});
  if (!request.spec().has_program()) session.EnsureWorker(options.worker);
  return session.client().PlanSweep(request);
}

}  // namespace

int Plan(const Options& options) {
  const SweepInput input = LoadInput(options);
  v1::PlanSweepRequest request;
  *request.mutable_spec() = input.spec;
  if (input.spec.has_program()) {
    PrintSummary(Estimate(options, request), options.format);
    return 0;
  }
  *request.mutable_shape() = ToProto(input.shape);
  Say("Read ", DescribeData(input.shape), ".");
  PrintSummary(Estimate(options, request), options.format);
  return 0;
}

}  // namespace trawl::cli
