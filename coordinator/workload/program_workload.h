#pragma once

#include "common/spec/start_points.h"
#include "coordinator/workload/workload.h"

namespace trawl::coordinator {

// The runs of a user's program. Nothing is known of their cost, so they are taken to be alike.
class ProgramWorkload final : public Workload {
 public:
  // A program's outputs are kept as a model's weights are, and may be any files.
  static constexpr std::string_view kOutline = "files";

  explicit ProgramWorkload(const v1::Program& program)
      : needs_{.cpu_bytes = 1, .gpu_bytes = 1, .program = std::make_shared<v1::Program>(program)} {}

  std::span<const Index> trial_epochs() const override { return {}; }
  bool SavesOnRequest() const override { return false; }
  bool IsKnownToWork() const override { return false; }
  v1::Engine Engine() const override { return v1::ENGINE_PROGRAM; }
  std::string EngineReason() const override;
  const Needs& least_needs() const override { return needs_; }
  Demand DemandOf(const v1::Point& /*point*/) const override { return {.needs = needs_}; }
  std::uint64_t IdentityOf(const v1::Point& point) const override { return Fingerprint(point); }
  std::string OutlineOf(const v1::Point& /*point*/) const override { return std::string(kOutline); }
  void CompleteJob(const v1::WorkerProfile& worker, v1::TrainingJob& job) const override;

 private:
  Needs needs_;
};

}  // namespace trawl::coordinator
