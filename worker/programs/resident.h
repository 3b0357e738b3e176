#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>

#include "worker/programs/program_process.h"
#include "worker/programs/run_folder.h"

namespace trawl::worker {

// A program that has been started once, to load what its runs need and then fork for each of them.
// docs/python.md has the protocol. It lives under a reaper, which ends all its forks when it ends.
// Any thread may use it.
class Resident {
 public:
  // Starts the command of `first` in a copy of its folder, which the run must not have touched yet.
  // It does not wait for the program to load.
  explicit Resident(const ProgramProcess::Launch& first);
  ~Resident();

  // Asks for a fork that prints to these descriptors, and returns the socket on which it answers.
  // The socket is closed with no answer if the resident ends first, or cannot take the request.
  Descriptor RequestFork(const ProgramProcess::Launch& launch, int output, int errors) const;

  // Returns what the resident has printed while loading, each part to only one caller.
  std::string TakeOutput() const;

  // Whether it was ended from outside, as when memory ran out. If it has ended in any other way,
  // then it will not fork, and neither would another.
  bool WasKilled();

  // Returns once the resident and all its forks are gone.
  void AwaitEnd();

 private:
  ChildProcess Start(const ProgramProcess::Launch& first);

  RunFolder scratch_;
  Descriptor requests_;
  std::mutex mutex_;  // Guards the reaper.
  ChildProcess reaper_;
  Descriptor log_;
};

// One run's fork of a Resident, which signals it and reaps it on our behalf. Destroying this object
// has the fork killed.
class Fork {
 public:
  Fork(std::shared_ptr<Resident> resident, const ProgramProcess::Launch& launch, int output,
       int errors);

  // The id of the process and of its group, or 0 until it has started.
  int id() const { return id_; }
  // True if the fork has not started and never will, so that the run must start in another way.
  bool declined() const { return id_ == 0 && !link_ && !status_; }
  Resident& resident() const { return *resident_; }

  // Waits that long at most for the fork to start or to end. Returns its status if it has ended.
  std::optional<ExitStatus> WaitFor(Seconds timeout);

  // Signals the fork's whole group. A fork that has not started ends at once, as if by the signal.
  void Signal(int signal);

 private:
  std::shared_ptr<Resident> resident_;
  Descriptor link_;
  int id_ = 0;
  std::optional<ExitStatus> status_;
};

}  // namespace trawl::worker
