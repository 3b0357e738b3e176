#include "worker/agent/lease_table.h"

#include <algorithm>
#include <iterator>
#include <utility>
#include <vector>

#include "common/net/limits.h"

namespace trawl::worker {
namespace {

// A busy worker reports often enough for a smooth progress bar and a prompt cancel.
constexpr Seconds kBusyInterval{0.3};
// Trials that end in quick succession share a request.
constexpr Seconds kTrialInterval{0.05};
// Two heartbeats in a row can be lost before a lease is.
constexpr double kHeartbeatsPerLease = 3;

bool Same(const v1::WeightsCutoff& a, const v1::WeightsCutoff& b) {
  return a.wanted() == b.wanted() && a.has_value() == b.has_value() && a.value() == b.value();
}

}  // namespace

bool LeaseTable::Lease::Ended() const {
  // A program has no trial epochs, and runs until it exits. A model with none has nothing to train.
  const bool is_empty = !job.has_program() && job.trial_epochs().empty();
  return end_reason != v1::RunReport::MISHAP_UNSPECIFIED || finished || is_empty;
}

bool LeaseTable::Lease::EndsWith(const v1::EpochReport& epoch) const {
  return epoch.last() ||
         (!job.trial_epochs().empty() && epoch.epoch() >= *job.trial_epochs().rbegin());
}

void LeaseTable::Lease::DisownWeights(const std::string& hash) {
  for (v1::EpochReport& epoch : unacknowledged) {
    if (epoch.weights_hash() == hash) epoch.clear_weights_hash();
  }
}

LeaseTable::LeaseTable(v1::WorkerProfile profile, Index batch_bytes)
    : profile_(std::move(profile)), full_slots_(profile_.slots()), batch_bytes_(batch_bytes) {}

bool LeaseTable::Settled(const Lease& lease) const {
  return lease.Ended() && !uploads_.Has(lease.job.lease(), v1::BLOB_KIND_WEIGHTS) &&
         !uploads_.Has(lease.job.lease(), v1::BLOB_KIND_CHECKPOINT);
}

bool LeaseTable::AwaitsWeights(const Lease& lease, const v1::EpochReport& epoch) const {
  return uploads_.Has(lease.job.lease(), v1::BLOB_KIND_WEIGHTS, &epoch.weights_hash());
}

bool LeaseTable::HasTrialToReport(const Lease& lease) const {
  if (lease.unacknowledged.empty() || AwaitsWeights(lease, lease.unacknowledged[0])) return false;
  const auto has_passed_one = [&](const auto& epochs) {
    const auto next = std::ranges::lower_bound(epochs, lease.unacknowledged[0].epoch());
    return next != epochs.end() && *next <= lease.epochs_trained;
  };
  return has_passed_one(lease.job.trial_epochs()) || has_passed_one(lease.job.rungs());
}

void LeaseTable::Record(News news, const std::shared_ptr<const TemporaryFile>& file) {
  for (v1::RunReport& report : *news.mutable_runs()) {
    const auto held = leases_.find(LeaseKey(report.lease()));
    if (held == leases_.end() || held->second.Ended()) continue;
    Lease& lease = held->second;
    samples_trained_ += std::max<Index>(report.samples() - lease.samples, 0);
    lease.samples = report.samples();
    for (v1::EpochReport& epoch : *report.mutable_epochs())
      RecordEpoch(lease, std::move(epoch), file);
    lease.end_reason = report.mishap();
    lease.error = report.error();
    if (lease.end_reason == v1::RunReport::MISHAP_OUT_OF_GPU_MEMORY && lease.has_shared_device)
      LowerSlots(lease);
    if (report.has_log()) lease.log = std::move(*report.mutable_log());
    if (lease.finished || lease.end_reason == v1::RunReport::MISHAP_DIVERGED) {
      // Nothing will resume from an older checkpoint.
      uploads_.Drop(lease.job.lease(), v1::BLOB_KIND_CHECKPOINT);
      lease.to_report.reset();
    }
    // A run that has finished sends its last checkpoint only if it may be extended.
    const bool useful = lease.finished ? lease.job.cutoff().wanted() && !lease.job.has_program()
                                       : lease.end_reason != v1::RunReport::MISHAP_DIVERGED;
    if (report.has_checkpoint() && useful)
      RecordCheckpoint(lease, std::move(*report.mutable_checkpoint()), file);
  }
  for (const v1::TimingReport& report : news.timings()) timings_[report.id()] = report;
}

// A run sends weights only if they beat all that it sent before, and keeps one set at most. So on a
// slow link the older ones can be dropped, and do not pile up.
void LeaseTable::RecordEpoch(Lease& lease, v1::EpochReport epoch,
                             const std::shared_ptr<const TemporaryFile>& file) {
  const bool in_file = file && epoch.weights().empty() && !epoch.weights_hash().empty();
  if (in_file || std::ssize(epoch.weights()) > kMostInlineBytes) {
    const auto displaced = uploads_.Push({.lease = lease.job.lease(),
                                          .kind = v1::BLOB_KIND_WEIGHTS,
                                          .hash = epoch.weights_hash(),
                                          .data = std::exchange(*epoch.mutable_weights(), {}),
                                          .file = in_file ? file : nullptr});
    if (displaced) lease.DisownWeights(*displaced);
  }
  lease.epochs_trained = epoch.epoch();
  lease.finished = lease.EndsWith(epoch);
  const bool is_behind =
      !lease.spool.empty() || std::ssize(lease.unacknowledged) >= kMostEpochsInMemory;
  // A model's epochs stay in memory, where their weights can be disowned.
  if (is_behind && lease.job.has_program()) {
    lease.spool.Push(std::move(epoch));
  } else {
    lease.unacknowledged.push_back(std::move(epoch));
  }
}

void LeaseTable::RecordCheckpoint(Lease& lease, v1::Checkpoint checkpoint,
                                  const std::shared_ptr<const TemporaryFile>& file) {
  const bool in_file = file && checkpoint.data().empty();
  if (!in_file && std::ssize(checkpoint.data()) <= kMostInlineBytes) {
    lease.to_report = std::move(checkpoint);
    return;
  }
  uploads_.Push({.lease = lease.job.lease(),
                 .kind = v1::BLOB_KIND_CHECKPOINT,
                 .hash = checkpoint.hash(),
                 .data = std::exchange(*checkpoint.mutable_data(), {}),
                 .file = in_file ? file : nullptr,
                 .checkpoint = checkpoint});
}

void LeaseTable::Forget(const v1::LeaseId& lease) {
  for (const auto kind : {v1::BLOB_KIND_WEIGHTS, v1::BLOB_KIND_CHECKPOINT})
    uploads_.Drop(lease, kind);
  leases_.erase(LeaseKey(lease));
}

void LeaseTable::LowerSlots(Lease& crowded) {
  crowded.end_reason = v1::RunReport::MISHAP_YIELDED;
  crowded_sweep_ = crowded.job.lease().sweep();
  profile_.set_slots(std::max<Index>(std::min(profile_.slots(), busy_slots()) - 1, 1));
}

void LeaseTable::RestoreSlots() {
  const auto is_crowded = [&](const auto& held) { return held.first.sweep == crowded_sweep_; };
  if (!leases_.empty() && std::ranges::none_of(leases_, is_crowded))
    profile_.set_slots(full_slots_);
}

void LeaseTable::RecordCrash(std::string_view reason) {
  EndAll([](const LeaseKey& /*lease*/) { return true; }, v1::RunReport::MISHAP_CRASHED, reason);
}

void LeaseTable::RecordKill(const std::set<LeaseKey>& stalled, std::string_view reason) {
  EndAll([&](const LeaseKey& lease) { return stalled.contains(lease); },
         v1::RunReport::MISHAP_STALLED, reason);
}

void LeaseTable::EndAll(const std::function<bool(const LeaseKey&)>& is_suspect, EndReason mishap,
                        std::string_view reason) {
  std::map<Index, Lease*> by_place;
  for (auto& [key, lease] : leases_) {
    if (!lease.Ended()) by_place.emplace(lease.place, &lease);
  }
  Index slots_left = full_slots_;
  for (const auto& [place, lease] : by_place) {
    const bool is_blamed = slots_left-- > 0 && is_suspect(LeaseKey(lease->job.lease()));
    lease->end_reason = is_blamed ? mishap : v1::RunReport::MISHAP_YIELDED;
    if (is_blamed) lease->error = reason;
  }
  for (auto& [id, report] : timings_) {
    if (!report) report.emplace().set_id(id);
  }
}

void LeaseTable::RecordUpload(Upload upload, bool stored) {
  if (!uploads_.Finish()) return;
  Lease& lease = leases_.at(LeaseKey(upload.lease));
  const bool has_successor = uploads_.Has(upload.lease, upload.kind);
  const bool is_weights = upload.kind == v1::BLOB_KIND_WEIGHTS;
  if (stored) {
    if (!is_weights) lease.to_report = std::move(upload.checkpoint);
  } else if (!has_successor && (is_weights || ++upload.failures < kMostUploadFailures)) {
    uploads_.Push(std::move(upload));
  } else if (is_weights) {
    lease.DisownWeights(upload.hash);
  }
}

Index LeaseTable::busy_slots() const {
  Index slots = 0;
  for (const auto& [key, lease] : leases_) slots += std::max<Index>(lease.job.program().cores(), 1);
  return std::min(slots, full_slots_);
}

Orders LeaseTable::YieldAll() {
  Orders orders;
  for (const auto& [key, lease] : leases_) {
    v1::SyncResponse::Verdict verdict;
    *verdict.mutable_lease() = lease.job.lease();
    *verdict.mutable_cutoff() = lease.job.cutoff();
    verdict.set_yield(true);
    Obey(verdict, orders);
  }
  return orders;
}

bool LeaseTable::Settled() const {
  return std::ranges::all_of(leases_, [&](const auto& held) { return Settled(held.second); });
}

v1::RunReport LeaseTable::Report(const Lease& lease, Index& bytes) {
  v1::RunReport report;
  *report.mutable_lease() = lease.job.lease();
  *report.mutable_cards() = lease.job.cards();
  report.set_samples(lease.samples);
  const auto fits = [&](const google::protobuf::MessageLite& part) {
    const bool has_room = bytes < batch_bytes_;
    backlog_ = backlog_ || !has_room;
    bytes += static_cast<Index>(part.ByteSizeLong());
    return has_room;
  };
  if (lease.log) report.set_log(*lease.log);
  // An epoch is held back until its weights are uploaded, and the last until the checkpoint is.
  std::optional<Index> held_back;
  for (const v1::EpochReport& epoch : lease.unacknowledged) {
    if (AwaitsWeights(lease, epoch) ||
        (lease.EndsWith(epoch) && uploads_.Has(report.lease(), v1::BLOB_KIND_CHECKPOINT))) {
      held_back = epoch.epoch();
      break;
    }
    if (!fits(epoch)) return report;
    *report.add_epochs() = epoch;
  }
  if (!lease.spool.empty()) {
    backlog_ = true;
    return report;
  }
  if (lease.to_report && (!held_back || lease.to_report->epochs() < *held_back)) {
    if (!fits(*lease.to_report) && !lease.finished) return report;
    *report.mutable_checkpoint() = *lease.to_report;
  }
  // Reporting why a run ended gives up its lease, so that waits for the last upload.
  if (Settled(lease)) {
    report.set_mishap(lease.end_reason);
    report.set_error(lease.error);
  }
  return report;
}

v1::SyncRequest LeaseTable::NextRequest() {
  v1::SyncRequest request;
  *request.mutable_worker() = profile_;
  request.set_sequence(++sequence_);
  backlog_ = false;
  // The leases take turns to go first, so that one with a backlog does not starve the others.
  std::vector<const Lease*> held;
  for (const auto& [key, lease] : leases_) {
    held.push_back(&lease);
    request.add_runs();
  }
  Index bytes = 0;
  for (Index turn = 0; turn < std::ssize(held); ++turn) {
    const Index place = (sequence_ + turn) % std::ssize(held);
    *request.mutable_runs(static_cast<int>(place)) = Report(*held[place], bytes);
  }
  for (const auto& [id, report] : timings_) {
    if (report) *request.add_timings() = *report;
  }
  return request;
}

Orders LeaseTable::Apply(const v1::SyncRequest& request, const v1::SyncResponse& response) {
  lease_time_ = Seconds(response.lease_seconds());
  std::set<LeaseKey> reported;
  for (const v1::RunReport& sent : request.runs()) {
    Acknowledge(sent);
    reported.emplace(sent.lease());
  }
  for (const v1::TimingReport& sent : request.timings()) timings_.erase(sent.id());

  Orders orders;
  for (const v1::SyncResponse::Verdict& verdict : response.verdicts()) Obey(verdict, orders);
  for (const v1::TrainingJob& job : response.training_jobs()) {
    // A database restored from a backup can grant again the very lease that it has just stopped,
    // whose run is still winding down. Left unreported, it comes back under the next number.
    if (reported.contains(LeaseKey(job.lease()))) continue;
    // The coordinator should never send a program to a worker that does not allow them.
    if (job.has_program() && !profile_.allows_commands()) continue;
    Lease lease{.job = job, .place = ++grants_, .samples = job.checkpoint().samples()};
    if (leases_.try_emplace(LeaseKey(job.lease()), std::move(lease)).second) {
      *orders.add_training_jobs() = job;
    }
  }
  if (leases_.size() > 1) {
    for (auto& [key, lease] : leases_) lease.has_shared_device = true;
  }
  RestoreSlots();
  for (const v1::TimingJob& job : response.timing_jobs()) {
    if (timings_.try_emplace(job.id()).second) *orders.add_timing_jobs() = job;
  }
  return orders;
}

void LeaseTable::Acknowledge(const v1::RunReport& sent) {
  const auto held = leases_.find(LeaseKey(sent.lease()));
  if (held == leases_.end()) return;
  Lease& lease = held->second;
  const Index last_sent = sent.epochs().empty() ? 0 : sent.epochs().rbegin()->epoch();
  while (!lease.unacknowledged.empty() && lease.unacknowledged.front().epoch() <= last_sent) {
    lease.unacknowledged.pop_front();
  }
  while (!lease.spool.empty() && std::ssize(lease.unacknowledged) < kMostEpochsInMemory)
    std::ranges::move(lease.spool.TakeOldest(), std::back_inserter(lease.unacknowledged));
  if (sent.has_log() && lease.log == sent.log()) lease.log.reset();
  if (lease.to_report && lease.to_report->hash() == sent.checkpoint().hash()) {
    lease.to_report.reset();
  }
  if (lease.Ended() && lease.unacknowledged.empty() && sent.mishap() == lease.end_reason)
    Forget(sent.lease());
}

void LeaseTable::Obey(const v1::SyncResponse::Verdict& verdict, Orders& orders) {
  const auto held = leases_.find(LeaseKey(verdict.lease()));
  if (held == leases_.end()) return;
  Lease& lease = held->second;
  const bool newly_yields = verdict.yield() && !std::exchange(lease.yielding, true);
  if (!lease.Ended() &&
      (verdict.stop() || newly_yields || !Same(verdict.cutoff(), lease.job.cutoff()))) {
    *orders.add_verdicts() = verdict;
    *lease.job.mutable_cutoff() = verdict.cutoff();
  }
  if (verdict.stop()) Forget(verdict.lease());
}

Seconds LeaseTable::SyncInterval() const {
  if (!lease_time_ || backlog_) return Seconds::zero();
  for (const auto& [id, report] : timings_) {
    if (report) return Seconds::zero();
  }
  Seconds interval = std::max(*lease_time_ / kHeartbeatsPerLease, kTrialInterval);
  Index settled = 0;
  for (const auto& [key, lease] : leases_) {
    const bool is_settled = Settled(lease);
    if (is_settled) ++settled;
    const bool has_result = is_settled || HasTrialToReport(lease);
    interval = std::min(interval, has_result ? kTrialInterval : kBusyInterval);
  }
  // A slot with no run to take is idle until the answer comes. Of the runs that were granted ahead,
  // one half is reported while the other half trains.
  const Index others = std::ssize(leases_) - settled;
  return settled > 0 && others <= std::max(settled, full_slots_) ? Seconds::zero() : interval;
}

}  // namespace trawl::worker
