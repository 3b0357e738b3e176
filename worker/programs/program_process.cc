#include "worker/programs/program_process.h"

#include <poll.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <utility>

#include "worker/programs/reaper.h"
#include "worker/programs/resident.h"

namespace trawl::worker {

ProgramProcess::ProgramProcess(Launch launch, std::shared_ptr<Resident> resident)
    : launch_(std::move(launch)) {
  Start(std::move(resident));
}

ProgramProcess::~ProgramProcess() {
  Kill();
  while (!WaitFor(Seconds(1))) continue;
}

void ProgramProcess::Start(std::shared_ptr<Resident> resident) {
  Pipe output;
  Pipe errors;
  if (resident) {
    fork_ = std::make_unique<Fork>(std::move(resident), launch_, output.writer.get(),
                                   errors.writer.get());
  } else {
    reaper_.emplace(StartReaper(
        launch_, Reach::kGroup,
        {.output_descriptor = output.writer.get(), .error_descriptor = errors.writer.get()}));
    fork_.reset();
  }
  output_ = std::move(output.reader);
  errors_ = std::move(errors.reader);
}

int ProgramProcess::root_id() const { return reaper_ ? reaper_->id() : fork_->id(); }

void ProgramProcess::Interrupt() { reaper_ ? reaper_->Signal(SIGTERM) : fork_->Signal(SIGTERM); }

void ProgramProcess::Kill() { reaper_ ? reaper_->Signal(kReaperKill) : fork_->Signal(SIGKILL); }

std::optional<ExitStatus> ProgramProcess::WaitFor(Seconds patience) {
  return reaper_ ? reaper_->WaitFor(patience) : fork_->WaitFor(patience);
}

std::optional<ExitStatus> ProgramProcess::Follow(Seconds patience, const Reader& read) {
  if (fork_ && fork_->id() == 0) return AwaitFork(patience, read);
  // A process that has left the group could print for ever.
  constexpr int kMostLastReads = 100;
  Read(patience, read);
  const std::optional<ExitStatus> status = WaitFor(output_ || errors_ ? Seconds::zero() : patience);
  for (int reads = 0; status && reads < kMostLastReads && Read(Seconds::zero(), read);) ++reads;
  return status;
}

std::optional<ExitStatus> ProgramProcess::AwaitFork(Seconds patience, const Reader& read) {
  const std::optional<ExitStatus> status = fork_->WaitFor(patience);
  if (const std::string printed = fork_->resident().TakeOutput(); !printed.empty())
    read(printed, /*is_standard_output=*/false);
  if (fork_->declined()) Start(nullptr);
  return status;
}

// Returns whether there was anything.
bool ProgramProcess::Read(Seconds patience, const Reader& read) {
  if (!output_ && !errors_) return false;
  std::array<pollfd, 2> pipes{
      {{.fd = output_.get(), .events = POLLIN}, {.fd = errors_.get(), .events = POLLIN}}};
  if (poll(pipes.data(), pipes.size(), static_cast<int>(1000 * patience.count())) <= 0)
    return false;
  std::array<char, 65'536> block{};
  for (const pollfd& pipe : pipes) {
    if (pipe.revents == 0) continue;
    const bool is_output = pipe.fd == output_.get();
    const ssize_t count =
        Uninterrupted([&] { return ::read(pipe.fd, block.data(), block.size()); });
    if (count > 0) {
      read({block.data(), static_cast<std::size_t>(count)}, is_output);
    } else {
      (is_output ? output_ : errors_) = {};
    }
  }
  return true;
}

}  // namespace trawl::worker
