#pragma once

#include <deque>
#include <functional>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>

#include "common/base/text.h"
#include "worker/agent/epoch_spool.h"
#include "worker/agent/upload_queue.h"
#include "worker/runner/protocol.h"

namespace trawl::worker {

// A worker's side of the Sync protocol: the leases that it holds, and what it has yet to get
// acknowledged. It has no network, clock or thread, so a simulator can drive it.
//
// It may hold more short runs than it has slots. The training process starts them in the order of
// their grants, and reports a run's end before it starts another in that slot.
class LeaseTable {
 public:
  // A request takes no more epochs once it holds this much. Small enough that a backlog does not
  // hold up the heartbeat, even on a slow link.
  static constexpr Index kBatchBytes = Index{128} << 10;
  // A program's unacknowledged epochs beyond this many wait on disk.
  static constexpr Index kMostEpochsInMemory = 2000;
  // A checkpoint that fails this many uploads is dropped, so that it cannot hold a slot for ever.
  // Weights are a result, and so are tried for as long as the lease lasts.
  static constexpr Index kMostUploadFailures = 5;

  explicit LeaseTable(v1::WorkerProfile profile, Index batch_bytes = kBatchBytes);

  // News of a lease that is no longer held is dropped. A run that is out of memory on a GPU that it
  // has shared is handed back, and the slots are lowered for as long as its sweep has runs here.
  // `file` is as in WithFile.
  void Record(News news, const std::shared_ptr<const TemporaryFile>& file = nullptr);
  // Ends every run and timing job. Runs that were still waiting for a slot are not blamed.
  void RecordCrash(std::string_view reason);
  // Ends the work of a process that was killed on purpose. Only the `stalled` runs are blamed.
  void RecordKill(const std::set<LeaseKey>& stalled, std::string_view reason);

  // An upload that this returns must come back through RecordUpload.
  std::optional<Upload> NextUpload() { return uploads_.Start(); }
  void RecordUpload(Upload upload, bool stored);
  // Whether the upload that is out is no longer needed, since its run has finished or is lost.
  bool UploadIsObsolete() const { return uploads_.is_out_dropped(); }

  // Returns the orders that make every run checkpoint and end.
  Orders YieldAll();
  // Whether every run has ended, and has nothing left to upload.
  bool Settled() const;

  // Forgets nothing, so a request that gets no answer needs no further care.
  v1::SyncRequest NextRequest();
  // Takes the answer to `request`, and returns what the training process must do about it. News may
  // have been recorded in between.
  Orders Apply(const v1::SyncRequest& request, const v1::SyncResponse& response);

  // How long after the last answer the next request is due.
  Seconds SyncInterval() const;
  const v1::WorkerProfile& profile() const { return profile_; }
  Index busy_slots() const;
  bool HasRoom() const { return busy_slots() < profile_.slots(); }
  // The training windows visited under every lease so far.
  Index samples_trained() const { return samples_trained_; }
  // Whether the last request could not carry everything.
  bool HasBacklog() const { return backlog_; }

 private:
  struct Lease {
    v1::TrainingJob job;
    Index place = 0;  // In the order of all grants.
    Index samples = 0;
    Index epochs_trained = 0;
    std::deque<v1::EpochReport> unacknowledged;
    EpochSpool spool;  // The epochs that follow the unacknowledged ones.
    EndReason end_reason = v1::RunReport::MISHAP_UNSPECIFIED;
    std::string error;
    std::optional<std::string> log;  // It is kept until it is acknowledged.
    bool finished = false;
    bool yielding = false;
    bool has_shared_device = false;
    // The newest checkpoint that is small, or has been uploaded.
    std::optional<v1::Checkpoint> to_report;

    bool Ended() const;
    bool EndsWith(const v1::EpochReport& epoch) const;
    void DisownWeights(const std::string& hash);
  };

  bool Settled(const Lease& lease) const;
  bool AwaitsWeights(const Lease& lease, const v1::EpochReport& epoch) const;
  bool HasTrialToReport(const Lease& lease) const;
  void RecordEpoch(Lease& lease, v1::EpochReport epoch,
                   const std::shared_ptr<const TemporaryFile>& file);
  void RecordCheckpoint(Lease& lease, v1::Checkpoint checkpoint,
                        const std::shared_ptr<const TemporaryFile>& file);
  // Ends every run and timing job. The suspects that had a slot end with `mishap`, and the other
  // runs are handed back.
  void EndAll(const std::function<bool(const LeaseKey&)>& is_suspect, EndReason mishap,
              std::string_view reason);
  void Forget(const v1::LeaseId& lease);
  void LowerSlots(Lease& crowded);
  void RestoreSlots();
  // Adds the size of the report to `bytes`.
  v1::RunReport Report(const Lease& lease, Index& bytes);
  void Acknowledge(const v1::RunReport& sent);
  void Obey(const v1::SyncResponse::Verdict& verdict, Orders& orders);

  v1::WorkerProfile profile_;
  Index full_slots_;
  std::string crowded_sweep_;  // The last sweep for which the slots were lowered.
  Index batch_bytes_;
  Index sequence_ = 0;
  Index grants_ = 0;
  Index samples_trained_ = 0;
  std::optional<Seconds> lease_time_;  // Absent until the first answer.
  bool backlog_ = false;
  UploadQueue uploads_;
  std::map<LeaseKey, Lease> leases_;
  std::map<Index, std::optional<v1::TimingReport>> timings_;  // By id; absent while under way.
};

}  // namespace trawl::worker
