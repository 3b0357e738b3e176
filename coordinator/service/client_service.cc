#include <spdlog/spdlog.h>

#include <algorithm>
#include <memory>
#include <optional>
#include <random>
#include <string>
#include <utility>

#include "common/base/error.h"
#include "coordinator/access/guarded_port.h"
#include "coordinator/service/operations.h"
#include "coordinator/service/services.h"
#include "coordinator/store/trial_reader.h"
#include "trawl/v1/client.grpc.pb.h"

namespace trawl::coordinator {
namespace {

using grpc::ServerContext;
using grpc::Status;

constexpr Seconds kWatchInterval{0.25};
constexpr int kTrialsPerPage = 500;
constexpr int kEpochsPerPage = 2000;

// The name of the caller's token; empty if it needed none.
std::string OwnerOf(const ServerContext& context) {
  const std::shared_ptr<const grpc::AuthContext> caller = context.auth_context();
  if (!caller) return "";
  const auto names = caller->FindPropertyValues(kOwnerProperty);
  return names.empty() ? "" : std::string(names.front().data(), names.front().size());
}

// Eight random characters. No spreadsheet or parser takes one for a number, and none spells a word.
std::string NewSweepId() {
  constexpr std::size_t kLength = 8;
  // No vowels, and nothing that is easily misread.
  constexpr std::string_view kCharacters = "bcdfghjkmnpqrstvwxz23456789";
  constexpr std::string_view kLetters = kCharacters.substr(0, kCharacters.find('2'));

  std::random_device entropy;
  std::string id;
  while (id.size() < kLength) {
    const std::string_view choices = id.empty() ? kLetters : kCharacters;
    id += choices[entropy() % choices.size()];
  }
  return id;
}

bool HasEnded(const v1::Sweep& sweep) {
  return sweep.state() != v1::SWEEP_STATE_RUNNING && sweep.state() != v1::SWEEP_STATE_PAUSED;
}

// Attends a sweep for as long as it lives. That counts whether or not its group commits.
class Attendance {
 public:
  Attendance(Core& core, std::string sweep) : core_(core), sweep_(std::move(sweep)) {
    core_.loop.Post([&scheduler = core_.scheduler, id = sweep_] { scheduler.Attend(id); });
  }
  ~Attendance() {
    core_.loop.Post([&scheduler = core_.scheduler, id = sweep_] { scheduler.Leave(id); });
  }
  Attendance(const Attendance&) = delete;
  Attendance& operator=(const Attendance&) = delete;

 private:
  Core& core_;
  std::string sweep_;
};

class ClientService final : public v1::ClientService::Service {
 public:
  explicit ClientService(Core& core) : core_(core), loop_(core.loop), scheduler_(core.scheduler) {}

  Status HasDataset(ServerContext* /*context*/, const v1::HasDatasetRequest* request,
                    v1::HasDatasetResponse* response) override {
    return Answer([&] { response->set_present(HasSoundDataset(core_, request->hash())); });
  }

  Status UploadDataset(ServerContext* context, grpc::ServerReader<v1::UploadDatasetRequest>* reader,
                       v1::UploadDatasetResponse* response) override {
    return Answer([&] {
      std::string bytes;
      for (v1::UploadDatasetRequest request; reader->Read(&request);) {
        if (std::ssize(bytes) + std::ssize(request.chunk()) > kMostDatasetBytes) {
          throw BadInput("a data set may take at most ", FormatBytes(kMostDatasetBytes),
                         "; use fewer rows or features");
        }
        bytes += request.chunk();
      }
      if (!context->IsCancelled()) response->set_hash(StoreDataset(core_, bytes));
    });
  }

  Status PlanSweep(ServerContext* /*context*/, const v1::PlanSweepRequest* request,
                   v1::PlanSweepResponse* response) override {
    return Answer([&] { *response = coordinator::PlanSweep(core_, *request); });
  }

  Status SubmitSweep(ServerContext* context, const v1::SubmitSweepRequest* request,
                     v1::SubmitSweepResponse* response) override {
    return Answer([&] {
      const std::string id = NewSweepId();
      const std::string owner = OwnerOf(*context);
      *response = loop_.Call([&] { return scheduler_.Submit(*request, id, owner); });
      AwaitChange(*context, response->sweep().id());
      *response->mutable_sweep() = Describe(response->sweep().id());
      const v1::Sweep& sweep = response->sweep();
      spdlog::info("{} sweep {} {}: {}", response->resumed() ? "resumed" : "accepted", sweep.id(),
                   Quoted(sweep.name()), FormatCount(sweep.runs(), "run"));
    });
  }

  Status GetSweep(ServerContext* /*context*/, const v1::GetSweepRequest* request,
                  v1::GetSweepResponse* response) override {
    return Answer([&] { *response->mutable_sweep() = Describe(request->sweep()); });
  }

  Status WatchSweep(ServerContext* context, const v1::WatchSweepRequest* request,
                    grpc::ServerWriter<v1::WatchSweepResponse>* writer) override {
    return Answer([&] {
      const std::string id = loop_.Read(
          [&] { return scheduler_.Resolve(request->sweep(), Scheduler::Purpose::kRead); });
      std::optional<Attendance> attendance;
      if (request->attend()) attendance.emplace(core_, id);

      v1::WatchSweepResponse response;
      while (!context->IsCancelled()) {
        *response.mutable_sweep() = loop_.Read([&] { return scheduler_.Describe(id); });
        if (!writer->Write(response) || HasEnded(response.sweep())) return;
        loop_.Wait([&] { return scheduler_.HasEnded(id); }, kWatchInterval);
      }
    });
  }

  Status CancelSweep(ServerContext* context, const v1::CancelSweepRequest* request,
                     v1::CancelSweepResponse* response) override {
    return Answer([&] {
      const std::string id = ResolveUnchanging(*context, request->sweep());
      loop_.Call([&] { scheduler_.Cancel(id); });
      AwaitChange(*context, id);
      *response->mutable_sweep() = Describe(id);
    });
  }

  Status PauseSweep(ServerContext* /*context*/, const v1::PauseSweepRequest* request,
                    v1::PauseSweepResponse* response) override {
    return Answer([&] { *response->mutable_sweep() = Apply(&Scheduler::Pause, request->sweep()); });
  }

  Status ResumeSweep(ServerContext* /*context*/, const v1::ResumeSweepRequest* request,
                     v1::ResumeSweepResponse* response) override {
    return Answer(
        [&] { *response->mutable_sweep() = Apply(&Scheduler::Resume, request->sweep()); });
  }

  Status RetrySweep(ServerContext* context, const v1::RetrySweepRequest* request,
                    v1::RetrySweepResponse* response) override {
    return Answer([&] {
      const std::string id = ResolveUnchanging(*context, request->sweep());
      loop_.Call([&] { scheduler_.Retry(id); });
      AwaitChange(*context, id);
      response->set_trials(loop_.Read([&] { return scheduler_.QueuedByCommand(id).reopened; }));
      *response->mutable_sweep() = Describe(id);
    });
  }

  Status ExtendSweep(ServerContext* context, const v1::ExtendSweepRequest* request,
                     v1::ExtendSweepResponse* response) override {
    return Answer([&] {
      const std::string id = ResolveUnchanging(*context, request->sweep());
      const Extension extension(loop_.Read([&] { return scheduler_.RecordOf(id); }), *request);
      loop_.Call([&] { scheduler_.Extend(id, extension); });
      AwaitChange(*context, id);
      const Index added = loop_.Read([&] { return scheduler_.QueuedByCommand(id).added; });
      response->set_trials(std::max<Index>(added, 0));
      *response->mutable_sweep() = Describe(id);
    });
  }

  Status DeleteSweep(ServerContext* context, const v1::DeleteSweepRequest* request,
                     v1::DeleteSweepResponse* response) override {
    return Answer([&] {
      const Reserve::Release room(core_.reserve);
      const std::string id = ResolveUnchanging(*context, request->sweep());
      *response->mutable_sweep() = Describe(id);
      loop_.Call([&] { scheduler_.Delete(id); });
      AwaitChange(*context, id);
      ShrinkStore(*context);
    });
  }

  Status Backup(ServerContext* /*context*/, const v1::BackupRequest* /*request*/,
                grpc::ServerWriter<v1::BackupResponse>* writer) override {
    return Answer([&] {
      SendBackup(core_, [&](const v1::BackupResponse& piece) { return writer->Write(piece); });
    });
  }

  Status ListSweeps(ServerContext* /*context*/, const v1::ListSweepsRequest* /*request*/,
                    v1::ListSweepsResponse* response) override {
    return Answer([&] { *response = loop_.Read([&] { return scheduler_.ListSweeps(); }); });
  }

  Status ListTrials(ServerContext* /*context*/, const v1::ListTrialsRequest* request,
                    grpc::ServerWriter<v1::ListTrialsResponse>* writer) override {
    return Answer([&] {
      v1::ListTrialsResponse page;
      *page.mutable_sweep() = Describe(request->sweep());
      TrialReader trials(core_.database, page.sweep().id(), page.sweep().engine());
      while (std::optional<v1::Trial> trial = trials.Next()) {
        if (page.trials_size() == kTrialsPerPage && !writer->Write(std::exchange(page, {}))) return;
        *page.add_trials() = std::move(*trial);
      }
      writer->Write(page);
    });
  }

  Status GetTrial(ServerContext* /*context*/, const v1::GetTrialRequest* request,
                  v1::GetTrialResponse* response) override {
    return Answer([&] { *response = coordinator::GetTrial(core_, *request); });
  }

  Status ListEpochs(ServerContext* /*context*/, const v1::ListEpochsRequest* request,
                    grpc::ServerWriter<v1::ListEpochsResponse>* writer) override {
    return Answer([&] {
      v1::ListEpochsResponse page;
      ReadEpochs(core_.database, Describe(request->sweep()).id(), request->run(),
                 request->after_epoch(), [&](v1::Epoch epoch) {
                   *page.add_epochs() = std::move(epoch);
                   return page.epochs_size() < kEpochsPerPage ||
                          writer->Write(std::exchange(page, {}));
                 });
      writer->Write(page);
    });
  }

  Status GetLogs(ServerContext* /*context*/, const v1::GetLogsRequest* request,
                 v1::GetLogsResponse* response) override {
    return Answer([&] {
      for (std::string& text : loop_.Read([&] { return core_.store.ReadLogs(request->run()); }))
        response->add_attempts(std::move(text));
    });
  }

  Status DownloadBlob(ServerContext* /*context*/, const v1::DownloadBlobRequest* request,
                      grpc::ServerWriter<v1::DownloadBlobResponse>* writer) override {
    return Answer([&] { SendBlob(core_, request->hash(), /*offset=*/0, ChunksTo(*writer)); });
  }

  Status ListWorkers(ServerContext* /*context*/, const v1::ListWorkersRequest* /*request*/,
                     v1::ListWorkersResponse* response) override {
    return Answer([&] { *response = loop_.Read([&] { return scheduler_.ListWorkers(); }); });
  }

 private:
  // Gives a command that takes effect at once, and describes the sweep as it leaves it.
  v1::Sweep Apply(void (Scheduler::*command)(const std::string&), const std::string& id_or_name) {
    return loop_.Call([&] {
      const std::string id = scheduler_.Resolve(id_or_name, Scheduler::Purpose::kChange);
      (scheduler_.*command)(id);
      return scheduler_.Describe(id);
    });
  }

  // Waits until a command has reached all the rows of a sweep.
  void AwaitChange(const ServerContext& context, const std::string& id) {
    while (loop_.Read([&] { return scheduler_.IsChanging(id); })) {
      if (context.IsCancelled()) throw Unavailable("sweep ", id, " is still being changed");
      loop_.Wait([&] { return !scheduler_.IsChanging(id); }, kWatchInterval);
      // If the slices cannot be committed, as on a full disk, this one tells the caller why.
      loop_.Call([&] {
        if (scheduler_.IsChanging(id)) scheduler_.Advance();
      });
    }
  }

  // If this stops early, the pages that are left are used again, or go with the next deletion.
  void ShrinkStore(const ServerContext& context) try {
    for (bool more = true; more && !context.IsCancelled();)
      more = loop_.Call([&] { return core_.store.Shrink(); });
  } catch (const Error& error) {
    spdlog::warn("could not shrink the database: {}", error.what());
  }

  // The id of the sweep that a command is to change, once any earlier command is done with it.
  std::string ResolveUnchanging(const ServerContext& context, const std::string& id_or_name) {
    const std::string id =
        loop_.Read([&] { return scheduler_.Resolve(id_or_name, Scheduler::Purpose::kChange); });
    AwaitChange(context, id);
    return id;
  }

  v1::Sweep Describe(const std::string& id_or_name) {
    return loop_.Read([&] {
      return scheduler_.Describe(scheduler_.Resolve(id_or_name, Scheduler::Purpose::kRead));
    });
  }

  Core& core_;
  Loop& loop_;
  Scheduler& scheduler_;
};

}  // namespace

std::unique_ptr<grpc::Service> MakeClientService(Core& core) {
  return std::make_unique<ClientService>(core);
}

}  // namespace trawl::coordinator
