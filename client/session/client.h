#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/net/address.h"
#include "common/net/credentials.h"
#include "trawl/v1/client.pb.h"

namespace trawl::client {

// A sweep and one of its trials, as the user names them.
struct Selection {
  std::string sweep;  // An id, a name or a trial's id. If it is empty, the latest sweep is meant.
  std::string trial;  // An id or a number. If it is empty, the best trial is meant.
};

// The coordinator's client API, without gRPC's headers. Calls block and throw Error: Unavailable if
// the coordinator cannot be reached, NotFound for an unknown sweep or trial, and Interrupted as
// soon as `stop` is requested. An exception from a callback ends its call and passes through.
class Client {
 public:
  // `socket` is a StateDirectory's address; `label` is how messages name the place.
  Client(const std::string& socket, std::string label, std::stop_token stop);
  // Throws BadInput if the credentials would not be safe at that address.
  Client(const Address& server, const Credentials& credentials, std::stop_token stop);
  ~Client();
  Client(const Client&) = delete;
  Client& operator=(const Client&) = delete;

  // Gives a coordinator that is just starting time to listen. If it does not, the next call fails.
  void AwaitConnection(Seconds timeout);

  // Sends the bytes unless the coordinator has them, and returns their hash.
  std::string StoreDataset(std::string_view bytes);

  // Returns a data set or kept weights, checked against the hash.
  std::string Download(const std::string& hash);
  // Hands a file over a piece at a time. The hash is checked after the last piece.
  void Download(const std::string& hash, const std::function<void(std::string_view)>& on_piece);

  v1::PlanSweepResponse PlanSweep(const v1::PlanSweepRequest& request);
  v1::SubmitSweepResponse SubmitSweep(const v1::SubmitSweepRequest& request);
  v1::Sweep GetSweep(const std::string& sweep);
  v1::Sweep CancelSweep(const std::string& sweep);
  v1::Sweep PauseSweep(const std::string& sweep);
  v1::Sweep ResumeSweep(const std::string& sweep);
  v1::RetrySweepResponse RetrySweep(const std::string& sweep);
  v1::ExtendSweepResponse ExtendSweep(const v1::ExtendSweepRequest& request);
  v1::GetLogsResponse GetLogs(Index run);
  v1::Sweep DeleteSweep(const std::string& sweep);
  // With `wants_model` and nothing selected, the latest sweep may be a refit.
  v1::GetTrialResponse GetTrial(const Selection& selection, bool wants_model = false);
  v1::ListSweepsResponse ListSweeps();
  v1::ListWorkersResponse ListWorkers();

  void WatchSweep(const v1::WatchSweepRequest& request,
                  const std::function<void(const v1::WatchSweepResponse&)>& on_update);
  void ListTrials(const std::string& sweep,
                  const std::function<void(const v1::ListTrialsResponse&)>& on_page);
  // Visits the trials best first.
  void ForEachTrial(const std::string& sweep, const std::function<void(const v1::Trial&)>& visit);
  // Visits the epochs that follow `after_epoch` in one run, or in all if `run` is 0.
  void ForEachEpoch(const std::string& sweep, Index run,
                    const std::function<void(const v1::Epoch&)>& visit, Index after_epoch = 0);
  void Backup(const std::function<void(const v1::BackupResponse&)>& on_piece);

 private:
  class Call;
  struct Link;

  std::unique_ptr<Link> link_;
  std::unique_ptr<Link> bulk_link_;  // It carries uploads, downloads and backups.
};

// Returns what `attempt` does, or nothing if it is refused. A call is refused for a sweep or
// for weights that are not there, and those can be displaced, damaged or deleted at any moment.
template <typename Attempt>
auto UnlessRefused(const Attempt& attempt) -> std::optional<decltype(attempt())> {
  try {
    return attempt();
  } catch (const Error& error) {
    if (!error.is_refusal()) throw;
    return std::nullopt;
  }
}

}  // namespace trawl::client
