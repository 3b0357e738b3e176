#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>

#include "client/session/client.h"
#include "client/session/destination.h"
#include "client/session/interruption.h"
#include "client/session/listener.h"
#include "client/session/local_coordinator.h"
#include "client/session/local_process.h"
#include "client/session/local_worker.h"
#include "client/session/state_copy.h"

namespace trawl::client {

// A front end's link to its coordinator. Locally it starts one if none is running, and may start a
// worker; what it started ends with it. While it lives, Ctrl-C throws Interrupted from its calls.
class Session {
 public:
  // What the session does to the state. Only kCreate makes a state directory, and the others throw
  // BadInput if there is none. If the directory is read-only or its disk is full, kRead is given a
  // temporary copy, and the others throw Failure. Deleting is tried on a full disk, since it has
  // the coordinator's reserve.
  enum class Access : std::uint8_t { kRead, kWrite, kCreate, kDelete };

  // The listener must outlive the session. `worker` is started if a local sweep needs one.
  // A process has at most one Interruption, so sessions that live at the same time must share one.
  Session(Destination destination, LocalWorker worker, Access access, Listener& listener,
          const Interruption* shared = nullptr);
  ~Session();
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;

  Client& client() { return *client_; }
  Listener& listener() const { return listener_; }
  const Destination& destination() const { return destination_; }
  const LocalWorker& wanted_worker() const { return wanted_worker_; }
  bool local() const { return destination_.local(); }
  bool started_coordinator() const { return coordinator_ && coordinator_->started_by_us(); }
  bool has_worker() const { return worker_.has_value(); }

  // Gives the listener a message.
  void Say(const auto&... parts) const { listener_.OnMessage(Concat(parts...)); }

  // False if the session reads a temporary copy, where any change would be lost.
  bool writable() const { return !obstacle_; }
  // Throws Failure, with the reason, unless the session is writable.
  void RequireWritable() const;

  // Pauses briefly after a call was Unavailable, and replaces a local coordinator that has died.
  void Recover();

  // Sees that a local coordinator has such a worker, by starting ours if it has none. Throws
  // Failure if ours has exited. Does nothing for a server.
  void EnsureWorker(const LocalWorker& wanted);
  // Waits for our worker to hand its runs and their checkpoints back to the coordinator.
  void StopWorker();

 private:
  void OpenLocal(const std::filesystem::path& state, Access access);

  Destination destination_;
  LocalWorker wanted_worker_;
  Listener& listener_;
  // Each member is torn down before those above it.
  std::optional<Interruption> own_interruption_;
  const Interruption& interruption_;
  std::optional<WriteObstacle> obstacle_;
  std::optional<StateCopy> copy_;
  std::optional<LocalCoordinator> coordinator_;
  std::unique_ptr<Client> client_;
  std::optional<LocalProcess> worker_;
};

}  // namespace trawl::client
