#include "coordinator/workload/program_workload.h"

namespace trawl::coordinator {

std::string ProgramWorkload::EngineReason() const {
  std::string reason = "for workers with --allow-commands";
  for (const std::string& label : needs_.program->labels()) reason += " --label " + label;
  return reason;
}

void ProgramWorkload::CompleteJob(const v1::WorkerProfile& worker, v1::TrainingJob& job) const {
  *job.mutable_program() = *needs_.program;
  job.mutable_program()->set_cores(needs_.Slots(worker));
}

}  // namespace trawl::coordinator
