#include "client/session/client.h"

#include <grpcpp/channel.h>

#include <algorithm>
#include <chrono>
#include <utility>

#include "client/session/interruption.h"
#include "common/net/channel.h"
#include "common/net/limits.h"
#include "common/net/sha256.h"
#include "common/net/status.h"
#include "trawl/v1/client.grpc.pb.h"

namespace trawl::client {
namespace {

using Stub = v1::ClientService::Stub;

constexpr Seconds kAnswerTimeout(30);
// Submitting writes up to a million trials, and planning waits for workers to time models.
constexpr Seconds kWorkTimeout(600);

std::chrono::system_clock::time_point After(Seconds delay) {
  return std::chrono::system_clock::now() +
         std::chrono::duration_cast<std::chrono::system_clock::duration>(delay);
}

template <typename Request>
Request About(const std::string& sweep) {
  Request request;
  request.set_sweep(sweep);
  return request;
}

}  // namespace

struct Client::Link {
  std::shared_ptr<grpc::Channel> channel;
  Stub stub{channel};
  std::string label;
  std::stop_token stop;
  bool plain_tcp = false;

  // A link to the same place through another channel.
  Link Over(std::shared_ptr<grpc::Channel> other) const {
    return {.channel = std::move(other), .label = label, .stop = stop, .plain_tcp = plain_tcp};
  }
};

// Makes one call, which a stop request cancels.
class Client::Call {
 public:
  explicit Call(Link& link) : link_(link), on_stop_(link.stop, [this] { context_.TryCancel(); }) {}

  template <typename Request, typename Response>
  Response Ask(grpc::Status (Stub::*method)(grpc::ClientContext*, const Request&, Response*),
               const Request& request, Seconds timeout = kAnswerTimeout) {
    context_.set_deadline(After(timeout));
    Response response;
    Check((link_.stub.*method)(&context_, request, &response));
    return response;
  }

  template <typename Request, typename Response>
  void Read(std::unique_ptr<grpc::ClientReader<Response>> (Stub::*method)(grpc::ClientContext*,
                                                                          const Request&),
            const Request& request, const auto& on_message) {
    const auto reader = (link_.stub.*method)(&context_, request);
    for (Response message; reader->Read(&message);) on_message(message);
    Check(reader->Finish());
  }

  v1::UploadDatasetResponse Upload(std::string_view bytes) {
    v1::UploadDatasetResponse response;
    const auto writer = link_.stub.UploadDataset(&context_, &response);
    v1::UploadDatasetRequest request;
    for (std::size_t at = 0; at < bytes.size(); at += kChunkBytes) {
      request.set_chunk(bytes.substr(at, kChunkBytes));
      if (!writer->Write(request)) break;
    }
    writer->WritesDone();
    Check(writer->Finish());
    return response;
  }

 private:
  void Check(const grpc::Status& status) const {
    if (status.ok()) return;
    if (link_.stop.stop_requested()) throw Interrupted();
    const Error error = ToError(status);
    const std::string message = Printable(error.what());
    if (IsTlsFailure(status)) throw Unavailable("cannot connect to ", link_.label, ": ", message);
    // The coordinator is there, and gives its own reason, such as a full disk.
    if (status.error_code() == grpc::UNAVAILABLE &&
        link_.channel->GetState(/*try_to_connect=*/false) == GRPC_CHANNEL_READY) {
      throw Unavailable("the coordinator at ", link_.label, " is unavailable: ", message);
    }
    // We did not cancel the call, so a coordinator that is shutting down did.
    if (error.kind() == Error::Kind::kUnavailable || status.error_code() == grpc::CANCELLED) {
      throw Unavailable("the coordinator at ", link_.label, " is unavailable (", message,
                        "); check that trawl-coordinator is running there",
                        link_.plain_tcp ? ", and pass --certificate if it uses TLS" : "");
    }
    throw Error(error.kind(), message);
  }

  Link& link_;
  grpc::ClientContext context_;
  std::stop_callback<std::function<void()>> on_stop_;
};

Client::Client(const std::string& socket, std::string label, std::stop_token stop)
    : link_(new Link{
          .channel = MakeChannel(socket), .label = std::move(label), .stop = std::move(stop)}),
      bulk_link_(new Link(link_->Over(link_->channel))) {}

Client::Client(const Address& server, const Credentials& credentials, std::stop_token stop)
    : link_(new Link{.channel = MakeChannel(server, credentials),
                     .label = server.ToString(),
                     .stop = std::move(stop),
                     .plain_tcp = credentials.certificate.empty()}),
      bulk_link_(new Link(link_->Over(MakeChannel(server, credentials, Traffic::kBulk)))) {}

Client::~Client() = default;

void Client::AwaitConnection(Seconds timeout) { link_->channel->WaitForConnected(After(timeout)); }

std::string Client::StoreDataset(std::string_view bytes) {
  v1::HasDatasetRequest request;
  request.set_hash(Sha256(bytes));
  if (!Call(*link_).Ask(&Stub::HasDataset, request).present() &&
      Call(*bulk_link_).Upload(bytes).hash() != request.hash()) {
    throw Failure("the data set was damaged on its way to ", link_->label, "; try again");
  }
  return request.hash();
}

std::string Client::Download(const std::string& hash) {
  std::string bytes;
  Download(hash, [&](std::string_view piece) { bytes += piece; });
  return bytes;
}

void Client::Download(const std::string& hash,
                      const std::function<void(std::string_view)>& on_piece) {
  v1::DownloadBlobRequest request;
  request.set_hash(hash);
  Sha256Stream digest;
  Call(*bulk_link_).Read(&Stub::DownloadBlob, request, [&](const auto& piece) {
    digest.Add(piece.chunk());
    on_piece(piece.chunk());
  });
  if (digest.Finish() != hash)
    throw Failure("a file was damaged on its way from ", link_->label, "; try again");
}

v1::PlanSweepResponse Client::PlanSweep(const v1::PlanSweepRequest& request) {
  return Call(*link_).Ask(&Stub::PlanSweep, request, kWorkTimeout);
}

v1::SubmitSweepResponse Client::SubmitSweep(const v1::SubmitSweepRequest& request) {
  return Call(*link_).Ask(&Stub::SubmitSweep, request, kWorkTimeout);
}

v1::Sweep Client::GetSweep(const std::string& sweep) {
  return Call(*link_).Ask(&Stub::GetSweep, About<v1::GetSweepRequest>(sweep)).sweep();
}

v1::Sweep Client::CancelSweep(const std::string& sweep) {
  const auto request = About<v1::CancelSweepRequest>(sweep);
  return Call(*link_).Ask(&Stub::CancelSweep, request, kWorkTimeout).sweep();
}

v1::Sweep Client::PauseSweep(const std::string& sweep) {
  const auto request = About<v1::PauseSweepRequest>(sweep);
  return Call(*link_).Ask(&Stub::PauseSweep, request, kWorkTimeout).sweep();
}

v1::Sweep Client::ResumeSweep(const std::string& sweep) {
  const auto request = About<v1::ResumeSweepRequest>(sweep);
  return Call(*link_).Ask(&Stub::ResumeSweep, request, kWorkTimeout).sweep();
}

v1::RetrySweepResponse Client::RetrySweep(const std::string& sweep) {
  const auto request = About<v1::RetrySweepRequest>(sweep);
  return Call(*link_).Ask(&Stub::RetrySweep, request, kWorkTimeout);
}

v1::ExtendSweepResponse Client::ExtendSweep(const v1::ExtendSweepRequest& request) {
  return Call(*link_).Ask(&Stub::ExtendSweep, request, kWorkTimeout);
}

v1::GetLogsResponse Client::GetLogs(Index run) {
  v1::GetLogsRequest request;
  request.set_run(run);
  return Call(*link_).Ask(&Stub::GetLogs, request);
}

v1::Sweep Client::DeleteSweep(const std::string& sweep) {
  const auto request = About<v1::DeleteSweepRequest>(sweep);
  return Call(*link_).Ask(&Stub::DeleteSweep, request, kWorkTimeout).sweep();
}

v1::GetTrialResponse Client::GetTrial(const Selection& selection, bool wants_model) {
  auto request = About<v1::GetTrialRequest>(selection.sweep);
  request.set_trial(selection.trial);
  request.set_wants_model(wants_model && selection.trial.empty());
  return Call(*link_).Ask(&Stub::GetTrial, request);
}

v1::ListSweepsResponse Client::ListSweeps() {
  return Call(*link_).Ask(&Stub::ListSweeps, v1::ListSweepsRequest());
}

v1::ListWorkersResponse Client::ListWorkers() {
  return Call(*link_).Ask(&Stub::ListWorkers, v1::ListWorkersRequest());
}

void Client::WatchSweep(const v1::WatchSweepRequest& request,
                        const std::function<void(const v1::WatchSweepResponse&)>& on_update) {
  Call(*link_).Read(&Stub::WatchSweep, request, on_update);
}

void Client::ListTrials(const std::string& sweep,
                        const std::function<void(const v1::ListTrialsResponse&)>& on_page) {
  Call(*link_).Read(&Stub::ListTrials, About<v1::ListTrialsRequest>(sweep), on_page);
}

void Client::ForEachTrial(const std::string& sweep,
                          const std::function<void(const v1::Trial&)>& visit) {
  ListTrials(sweep, [&](const auto& page) { std::ranges::for_each(page.trials(), visit); });
}

void Client::ForEachEpoch(const std::string& sweep, Index run,
                          const std::function<void(const v1::Epoch&)>& visit, Index after_epoch) {
  auto request = About<v1::ListEpochsRequest>(sweep);
  request.set_run(run);
  request.set_after_epoch(after_epoch);
  Call(*link_).Read(&Stub::ListEpochs, request,
                    [&](const auto& page) { std::ranges::for_each(page.epochs(), visit); });
}

void Client::Backup(const std::function<void(const v1::BackupResponse&)>& on_piece) {
  Call(*bulk_link_).Read(&Stub::Backup, v1::BackupRequest(), on_piece);
}

}  // namespace trawl::client
