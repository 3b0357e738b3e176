#pragma once

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/os/child_process.h"
#include "common/os/descriptor.h"

namespace trawl::worker {

// A user's program, in a process group of its own. It is started through a *reaper*, a copy of this
// executable whose one job is to end that whole group: when the program exits, when it is told to,
// and when the thread that started it is gone, however that came about.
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

  explicit ProgramProcess(const Launch& launch);
  ~ProgramProcess();
  ProgramProcess(const ProgramProcess&) = delete;
  ProgramProcess& operator=(const ProgramProcess&) = delete;

  // Waits that long at most for the program to print. Once it has ended, passes on all that is left
  // and returns how it ended.
  std::optional<ExitStatus> Follow(Seconds patience, const Reader& read);

  // The reaper's process id. The program's processes all descend from it.
  int reaper_id() const { return reaper_.id(); }

  // Interrupt sends SIGTERM to the whole group, and Kill sends SIGKILL.
  void Interrupt() const;
  void Kill() const;

 private:
  bool Read(Seconds patience, const Reader& read);

  Pipe output_;
  Pipe errors_;
  ChildProcess reaper_;
};

// The reaper's main, given the arguments after its flag. It ends as the program did.
int BeReaper(std::span<const char* const> arguments);

}  // namespace trawl::worker
