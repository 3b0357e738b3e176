#include "tests/simulation/model_worker.h"

#include <algorithm>
#include <span>
#include <utility>

namespace trawl::simulation {
namespace {

constexpr Index kPatienceSeconds = 3;
// Runs claim to be so short that the coordinator grants them ahead wherever else it may.
constexpr double kClaimedEpochSeconds = 1e-4;

}  // namespace

bool ModelWorker::Lease::IsTraining() const {
  return unacknowledged.mishap() == v1::RunReport::MISHAP_UNSPECIFIED && !has_exited &&
         (job.has_program() || run.epochs() < *job.trial_epochs().rbegin());
}

void ModelWorker::Lease::Step() {
  if (job.has_program() && run.epochs() == ModelRun::kProgramEpochs) {
    v1::EpochReport& last = *unacknowledged.add_epochs();
    last.set_epoch(run.epochs() + 1);
    last.set_last(true);
    (*last.mutable_trial_metrics())["val_loss"] = run.loss();
    has_exited = true;
  } else if (const std::optional<v1::EpochReport> epoch = run.Step()) {
    v1::EpochReport& report = *unacknowledged.add_epochs() = *epoch;
    report.set_seconds(kClaimedEpochSeconds * static_cast<double>(epoch->epoch()));
  }
}

ModelWorker::ModelWorker(v1::WorkerProfile profile, bool sick, Dice& dice)
    : profile_(std::move(profile)), sick_(sick), dice_(dice) {}

void ModelWorker::Train() {
  // The runs take the slots in the order of their grants, and the others wait.
  std::vector<Lease*> training;
  for (Lease& lease : leases_) {
    if (lease.IsTraining()) training.push_back(&lease);
  }
  const auto started = std::span(training).first(std::min(std::ssize(training), profile_.slots()));
  const bool crash =
      std::ranges::any_of(started, [](const Lease* lease) { return lease->run.crashes(); });
  if (crash) {
    for (Lease* lease : training) lease->unacknowledged.set_mishap(v1::RunReport::MISHAP_YIELDED);
  }
  for (Lease* const held : started) {
    Lease& lease = *held;
    v1::RunReport& report = lease.unacknowledged;
    if (sick_) {
      report.set_mishap(v1::RunReport::MISHAP_FAILED);
    } else if (crash) {
      report.set_mishap(v1::RunReport::MISHAP_CRASHED);
    } else if (lease.run.diverges()) {
      report.set_mishap(v1::RunReport::MISHAP_DIVERGED);
    } else {
      lease.Step();
      if (dice_.Between(1, 4) == 1) *report.mutable_checkpoint() = lease.run.Save();
    }
  }
}

std::optional<v1::SyncRequest> ModelWorker::Call(Index now) {
  if (deadline_ && now < *deadline_) return std::nullopt;
  deadline_ = now + kPatienceSeconds;
  return NextRequest();
}

v1::SyncRequest ModelWorker::Leave() {
  for (Lease& lease : leases_) {
    if (lease.IsTraining()) *lease.unacknowledged.mutable_checkpoint() = lease.run.Save();
  }
  v1::SyncRequest request = NextRequest();
  request.set_leaving(true);
  return request;
}

v1::SyncRequest ModelWorker::NextRequest() {
  v1::SyncRequest request;
  *request.mutable_worker() = profile_;
  request.set_sequence(++sequence_);
  for (const Lease& lease : leases_) {
    v1::RunReport& report = *request.add_runs() = lease.unacknowledged;
    *report.mutable_lease() = lease.job.lease();
    report.set_samples(lease.run.samples());
  }
  return request;
}

void ModelWorker::Hear(const v1::SyncRequest& request, const v1::SyncResponse& response) {
  if (!deadline_ || request.worker().id() != profile_.id() || request.sequence() != sequence_) {
    return;
  }
  deadline_.reset();
  for (int i = 0; i < response.verdicts_size(); ++i) Obey(request.runs(i), response.verdicts(i));
  for (const v1::TrainingJob& job : response.training_jobs()) {
    leases_.push_back({.job = job, .run = ModelRun(job.point(), job.seed())});
    if (job.has_checkpoint()) leases_.back().run.Restore(job.checkpoint());
  }
}

void ModelWorker::Obey(const v1::RunReport& sent, const v1::SyncResponse::Verdict& verdict) {
  const auto lease = std::ranges::find(leases_, verdict.lease().run(),
                                       [](const Lease& held) { return held.job.lease().run(); });
  if (verdict.stop()) {
    leases_.erase(lease);
    return;
  }
  v1::RunReport& report = lease->unacknowledged;
  report.mutable_epochs()->DeleteSubrange(0, sent.epochs_size());
  if (report.checkpoint().hash() == sent.checkpoint().hash()) report.clear_checkpoint();
  if (verdict.yield() && lease->IsTraining()) {
    *report.mutable_checkpoint() = lease->run.Save();
    report.set_mishap(v1::RunReport::MISHAP_YIELDED);
  }
}

}  // namespace trawl::simulation
