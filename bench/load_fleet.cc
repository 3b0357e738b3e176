#include "bench/load_fleet.h"

#include <grpcpp/grpcpp.h>

#include <algorithm>
#include <map>
#include <random>

#include "common/base/error.h"
#include "common/base/random.h"
#include "common/model/checkpoint.h"
#include "common/net/limits.h"
#include "common/net/sha256.h"
#include "trawl/v1/worker.grpc.pb.h"

namespace trawl::bench {
namespace {

constexpr Index kEpochsPerReport = 10;

v1::Checkpoint FirstCheckpoint(Index run) {
  static const WeightsLayout layout({.body = {.layers = {{LoadFleet::kNeurons}}}});
  // Each differs, or the store would keep just one.
  const std::vector<float> floats(layout.size, static_cast<float>(run));
  v1::Checkpoint checkpoint;
  checkpoint.set_data(EncodeCheckpoint(layout, {{floats, floats, floats}, {.steps = 1}}));
  checkpoint.set_hash(Sha256(checkpoint.data()));
  checkpoint.set_samples(1);
  return checkpoint;
}

struct Run {
  v1::TrainingJob job;
  Index epoch = -1;  // Until its checkpoint is sent.

  void Advance(v1::RunReport& report) {
    *report.mutable_lease() = job.lease();
    const Index last = epoch < 0 ? 0 : std::min(epoch + kEpochsPerReport, job.trial_epochs(0));
    if (epoch < 0) *report.mutable_checkpoint() = FirstCheckpoint(job.lease().run());
    for (Index next = std::max<Index>(epoch, 0) + 1; next <= last; ++next) {
      v1::EpochReport& entry = *report.add_epochs();
      entry.set_epoch(next);
      for (const char* name : {"train_loss", "val_loss", "val_rmse", "val_mae"}) {
        (*entry.mutable_metrics())[name] = Random(job.lease().run()).Uniform(next);
      }
    }
    epoch = last;
  }
};

void Work(const std::string& address, const v1::WorkerProfile& profile, Seconds pace,
          const std::stop_token& stop, std::atomic<Index>& failures) {
  grpc::ChannelArguments arguments;
  arguments.SetInt(GRPC_ARG_USE_LOCAL_SUBCHANNEL_POOL, 1);
  arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  const auto stub = v1::WorkerService::NewStub(
      grpc::CreateCustomChannel(address, grpc::InsecureChannelCredentials(), arguments));

  const Random jitter = Random(0).Fork(profile.id());
  std::map<Index, Run> runs;
  for (Index sequence = 1;; ++sequence) {
    const auto start = std::chrono::steady_clock::now();
    v1::SyncRequest request;
    *request.mutable_worker() = profile;
    request.set_sequence(sequence);
    request.set_leaving(stop.stop_requested());
    for (auto& [id, run] : runs) run.Advance(*request.add_runs());

    v1::SyncResponse response;
    if (grpc::ClientContext context; !stub->Sync(&context, request, &response).ok()) {
      ++failures;
      return;
    }
    if (request.leaving()) return;
    for (const v1::SyncResponse::Verdict& verdict : response.verdicts()) {
      if (verdict.stop()) runs.erase(verdict.lease().run());
    }
    for (const v1::TrainingJob& job : response.training_jobs()) runs[job.lease().run()] = {job};
    if (!runs.empty()) {
      // Jittered about the pace, as workers that started at different times are.
      std::this_thread::sleep_until(start + (pace * (0.5 + jitter.Uniform(sequence))));
      continue;
    }

    grpc::ClientContext context;
    const std::stop_callback cancel(stop, [&] { context.TryCancel(); });
    v1::AwaitWorkRequest wait;
    wait.set_worker_id(profile.id());
    v1::AwaitWorkResponse woken;
    if (!stub->AwaitWork(&context, wait, &woken).ok() && !stop.stop_requested()) ++failures;
  }
}

}  // namespace

LoadFleet::LoadFleet(const std::string& address, Index workers, Index slots, Seconds pace) {
  std::random_device entropy;
  for (Index i = 0; i < workers; ++i) {
    v1::WorkerProfile profile;
    profile.set_id(Concat(entropy(), "-", i));
    profile.set_name(profile.id());
    profile.set_slots(slots);
    profile.set_memory_bytes(Index{1} << 34);
    profile.set_protocol(kProtocolVersion);
    workers_.emplace_back(
        [=, this](const std::stop_token& stop) { Work(address, profile, pace, stop, failures_); });
  }
}

LoadFleet::~LoadFleet() {
  for (std::jthread& worker : workers_) worker.request_stop();
}

}  // namespace trawl::bench
