#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/os/child_process.h"
#include "common/os/descriptor.h"

namespace trawl::worker {

class Fork;
class Resident;

// One execution of a user's program, in a process group of its own. The whole group ends when the
// program exits, when this object is destroyed, and when the worker dies.
class ProgramProcess {
 public:
  static constexpr std::string_view kReaperFlag = "--keep-program";

  struct Launch {
    std::vector<std::string> arguments;  // The first is looked for on PATH.
    std::map<std::string, std::string> variables;
    std::filesystem::path folder;   // The program runs in it.
    std::filesystem::path scratch;  // Removed by a reaper that is orphaned.
    // If it is not empty, the launches that share it are forks of one process.
    std::string preload_key;
  };
  using Reader = std::function<void(std::string_view bytes, bool is_standard_output)>;

  // The program is a fork of `resident`. If there is none, or it will not fork, the program is
  // started afresh under a reaper.
  explicit ProgramProcess(Launch launch, std::shared_ptr<Resident> resident = nullptr);
  ~ProgramProcess();
  ProgramProcess(const ProgramProcess&) = delete;
  ProgramProcess& operator=(const ProgramProcess&) = delete;

  // Waits that long at most for the program to print. Once it has ended, passes on all that is left
  // and returns how it ended.
  std::optional<ExitStatus> Follow(Seconds patience, const Reader& read);

  // The id of the process from which all the program's processes descend, or 0 if there is none
  // yet.
  int root_id() const;

  // Interrupt sends SIGTERM to the whole group, and Kill sends SIGKILL.
  void Interrupt();
  void Kill();

 private:
  void Start(std::shared_ptr<Resident> resident);
  std::optional<ExitStatus> AwaitFork(Seconds patience, const Reader& read);
  std::optional<ExitStatus> WaitFor(Seconds patience);
  bool Read(Seconds patience, const Reader& read);

  Launch launch_;
  Descriptor output_;
  Descriptor errors_;
  // Exactly one of these two is present.
  std::optional<ChildProcess> reaper_;
  std::unique_ptr<Fork> fork_;
};

// The reaper's main, given the arguments after its flag. It ends as the program did.
int BeReaper(std::span<const char* const> arguments);

}  // namespace trawl::worker
