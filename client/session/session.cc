#include "client/session/session.h"

#include <csignal>
#include <utility>
#include <vector>

#include "common/net/address.h"

namespace trawl::client {
namespace {

constexpr Seconds kConnectTimeout(3);
constexpr Seconds kRecoveryPause(0.1);
// A worker exits by itself within ten seconds of its last progress in handing its runs back. This
// leaves time for the largest checkpoint, and only ends a worker that hangs.
constexpr Seconds kWorkerGrace(900);

}  // namespace

Session::Session(Destination destination, LocalWorker worker, Access access, Listener& listener,
                 const Interruption* shared)
    : destination_(std::move(destination)),
      wanted_worker_(std::move(worker)),
      listener_(listener),
      interruption_(shared != nullptr ? *shared : own_interruption_.emplace()) {
  if (local()) OpenLocal(destination_.state, access);
  if (coordinator_) {
    client_ =
        std::make_unique<Client>(coordinator_->state().SocketAddress(),
                                 Printable(destination_.state.native()), interruption_.token());
  } else {
    const Address address = ParseAddress(destination_.server);
    client_ = std::make_unique<Client>(address, LoadCredentials(destination_.credentials),
                                       interruption_.token());
    client_->AwaitConnection(kConnectTimeout);
  }
}

Session::~Session() { StopWorker(); }

void Session::OpenLocal(const std::filesystem::path& state, Access access) {
  if (access != Access::kCreate && !destination_.HasState()) {
    throw BadInput(
        "there are no sweeps in ", Quoted(state.native()),
        "; start one with 'trawl run SPEC', or say where they are with --state or --server");
  }
  if (!StateDirectory::IsListening(state))
    obstacle_ = FindWriteObstacle(state, StateDirectory::kLeastRoomBytes);
  if (!obstacle_ || (access == Access::kDelete && obstacle_->lacks_room)) {
    try {
      coordinator_.emplace(state).Ensure(interruption_);
      obstacle_.reset();
      return;
    } catch (const Error&) {
      interruption_.Check();
      // A coordinator that lacks room to open the database has none to say so in its log.
      coordinator_.reset();
      obstacle_ = FindWriteObstacle(state, StateCopy::BytesToOpen(state));
      if (!obstacle_) throw;
    }
  }
  if (access != Access::kRead) RequireWritable();
  coordinator_.emplace(copy_.emplace(state).path()).Ensure(interruption_);
}

void Session::RequireWritable() const {
  if (obstacle_) throw Failure(obstacle_->message);
}

void Session::Recover() {
  interruption_.Sleep(kRecoveryPause);
  if (coordinator_) coordinator_->Ensure(interruption_);
}

void Session::EnsureWorker(const LocalWorker& wanted) {
  if (!coordinator_) return;
  if (worker_) {
    interruption_.Check();  // A service manager may have signalled the worker along with us.
    worker_->CheckAlive();
    return;
  }
  // The lock is held until ours has registered, so that commands that start together share it.
  const FileLock starting = coordinator_->LockForStarting(interruption_);
  const auto has_worker = [&] { return wanted.IsAmong(client_->ListWorkers()); };
  if (has_worker()) return;

  const StateDirectory& state = coordinator_->state();
  std::vector<std::string> flags = wanted.Flags();
  flags.insert(flags.end(), {"--cache", state.cache()});
  // The worker has its own group, so that Ctrl-C reaches only us and we choose who leaves first.
  worker_
      .emplace("worker", wanted.Executable(), state, flags,
               ChildOptions{.isolation = ChildOptions::Isolation::kOwnGroup,
                            .parent_death_signal = SIGTERM})
      .Await(has_worker, interruption_);
}

void Session::StopWorker() {
  if (worker_) worker_->process().Terminate(kWorkerGrace);
  worker_.reset();
}

}  // namespace trawl::client
