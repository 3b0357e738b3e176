#include "worker/programs/resident.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <nlohmann/json.hpp>
#include <utility>

#include "worker/programs/reaper.h"

namespace trawl::worker {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLog = "log";

// The sockets keep messages apart, so that a message needs no length before it.
std::pair<Descriptor, Descriptor> MakePacketSockets() {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw SystemFailure("cannot make a pair of sockets");
  return {Descriptor(ends[0]), Descriptor(ends[1])};
}

// It never waits. If the message cannot be sent, its descriptors simply reach nobody.
void SendWithDescriptors(const Descriptor& socket, std::string text,
                         const std::array<int, 3>& descriptors) {
  iovec bytes{.iov_base = text.data(), .iov_len = text.size()};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof descriptors)> room{};
  const msghdr message{.msg_iov = &bytes,
                       .msg_iovlen = 1,
                       .msg_control = room.data(),
                       .msg_controllen = room.size()};
  cmsghdr* const control = CMSG_FIRSTHDR(&message);
  control->cmsg_len = CMSG_LEN(sizeof descriptors);
  control->cmsg_level = SOL_SOCKET;
  control->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(control), descriptors.data(), sizeof descriptors);
  sendmsg(socket.get(), &message, MSG_NOSIGNAL | MSG_DONTWAIT);
}

// Returns the launch as it would be in another scratch folder, and copies what it needs to there.
// The run's parameters, metrics and checkpoint are its own, and are left out.
ProgramProcess::Launch CopyInto(const fs::path& scratch, ProgramProcess::Launch launch) {
  for (const char* name : {"TRAWL_CHECKPOINT_DIR", "TRAWL_METRICS_FILE", "TRAWL_PARAMETERS_FILE"})
    launch.variables.erase(name);
  const fs::path original = std::exchange(launch.scratch, scratch);
  const auto move = [&](std::string text) {
    if (!text.starts_with(original.native() + '/')) return text;
    text.erase(0, original.native().size() + 1);
    if (const fs::path top = text.substr(0, text.find_first_of("/:")); !exists(scratch / top)) {
      fs::copy(original / top, scratch / top,
               fs::copy_options::recursive | fs::copy_options::copy_symlinks);
    }
    return (scratch / text).native();
  };
  launch.folder = move(launch.folder);
  for (auto& [name, value] : launch.variables) value = move(value);
  return launch;
}

}  // namespace

Resident::Resident(const ProgramProcess::Launch& first)
    : reaper_(Start(first)), log_(open((scratch_.path() / kLog).c_str(), O_RDONLY | O_CLOEXEC)) {}

ChildProcess Resident::Start(const ProgramProcess::Launch& first) {
  ProgramProcess::Launch launch = CopyInto(scratch_.path(), first);
  launch.variables["TRAWL_PRELOAD_FD"] = std::to_string(ChildProcess::kPassedDescriptor);
  auto [ours, theirs] = MakePacketSockets();
  requests_ = std::move(ours);
  return StartReaper(launch, Reach::kDescendants,
                     {.log_file = scratch_.path() / kLog, .passed_descriptor = theirs.get()});
}

Resident::~Resident() { AwaitEnd(); }

Descriptor Resident::RequestFork(const ProgramProcess::Launch& launch, int output,
                                 int errors) const {
  const nlohmann::json request{{"folder", launch.folder.native()},
                               {"arguments", launch.arguments},
                               {"variables", launch.variables}};
  auto [ours, theirs] = MakePacketSockets();
  SendWithDescriptors(requests_, request.dump(), {theirs.get(), output, errors});
  return std::move(ours);
}

std::string Resident::TakeOutput() const {
  std::array<char, 65'536> block{};
  const ssize_t count = read(log_.get(), block.data(), block.size());
  return {block.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
}

bool Resident::WasKilled() {
  const std::scoped_lock lock(mutex_);
  const int signal = reaper_.Poll().value_or(ExitStatus()).signal;
  return signal == SIGKILL || signal == SIGTERM;
}

void Resident::AwaitEnd() {
  const std::scoped_lock lock(mutex_);
  reaper_.Signal(kReaperKill);
  reaper_.Wait();
}

Fork::Fork(std::shared_ptr<Resident> resident, const ProgramProcess::Launch& launch, int output,
           int errors)
    : resident_(std::move(resident)), link_(resident_->RequestFork(launch, output, errors)) {}

std::optional<ExitStatus> Fork::WaitFor(Seconds timeout) {
  pollfd link{.fd = link_.get(), .events = POLLIN};
  if (!link_ || poll(&link, 1, static_cast<int>(1000 * timeout.count())) <= 0) return status_;
  std::array<char, 32> text{};
  const bool closed =
      Uninterrupted([&] { return recv(link_.get(), text.data(), text.size() - 1, 0); }) <= 0;
  const auto number = static_cast<int>(std::strtol(text.data(), nullptr, 10));
  if (!closed && id_ == 0) {
    id_ = number;
    return std::nullopt;
  }
  link_ = {};
  if (!closed) {
    status_ = number < 0 ? ExitStatus{.signal = -number} : ExitStatus{.code = number};
  } else if (id_ != 0) {
    resident_->AwaitEnd();
    status_ = ExitStatus{.signal = SIGKILL};
  }
  return status_;
}

void Fork::Signal(int signal) {
  if (WaitFor(Seconds::zero())) return;
  if (id_ == 0) {
    link_ = {};
    status_ = ExitStatus{.signal = signal};
    return;
  }
  const std::string text = std::to_string(signal);
  send(link_.get(), text.data(), text.size(), MSG_NOSIGNAL | MSG_DONTWAIT);
}

}  // namespace trawl::worker
