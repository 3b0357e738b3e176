#include "worker/programs/reaper.h"

#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <iterator>
#include <utility>

#include "common/os/files.h"
#include "worker/programs/run_folder.h"

namespace trawl::worker {
namespace {

constexpr int kOrphaned = SIGHUP;
constexpr int kCannotStart = 127;

// The places of a reaper's arguments. The variables, as NAME=VALUE, are followed by "--" and the
// program's arguments.
constexpr std::size_t kReach = 0;
constexpr std::size_t kScratch = 1;
constexpr std::size_t kFolder = 2;
constexpr std::size_t kFirstVariable = 3;
constexpr std::string_view kEveryDescendant = "descendants";

[[noreturn]] void BecomeProgram(std::span<const char* const> arguments, const sigset_t& blocked) {
  setpgid(0, 0);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  sigprocmask(SIG_UNBLOCK, &blocked, nullptr);
  auto argument = arguments.begin() + kFirstVariable;
  for (; std::string_view(*argument) != "--"; ++argument) putenv(const_cast<char*>(*argument));
  std::vector<const char*> command(argument + 1, arguments.end());
  command.push_back(nullptr);
  if (chdir(arguments[kFolder]) == 0 && command[0] != nullptr)
    execvp(command[0], const_cast<char* const*>(command.data()));
  std::cerr
      << SystemFailure("cannot start ", Quoted(command[0] == nullptr ? "" : command[0])).what()
      << '\n';
  _exit(kCannotStart);
}

// The program is left unreaped, so that its group's id cannot pass to another.
bool HasExited(pid_t program) {
  siginfo_t facts{};
  return waitid(P_PID, program, &facts, WEXITED | WNOHANG | WNOWAIT) != 0 || facts.si_pid != 0;
}

// A subreaper inherits the children of each process that it ends, so this reaches every descendant.
void EndChildren() {
  while (true) {
    std::ifstream list(Concat("/proc/self/task/", getpid(), "/children"));
    const std::vector<pid_t> children(std::istream_iterator<pid_t>(list), {});
    if (children.empty()) return;
    for (const pid_t child : children) {
      kill(-child, SIGKILL);
      kill(child, SIGKILL);
    }
    for (const pid_t child : children) waitpid(child, nullptr, 0);
  }
}

int EndAs(int status) {
  if (!WIFSIGNALED(status)) return WEXITSTATUS(status);
  const rlimit no_dump{};
  setrlimit(RLIMIT_CORE, &no_dump);
  sigset_t none;
  sigemptyset(&none);
  std::signal(WTERMSIG(status), SIG_DFL);
  sigprocmask(SIG_SETMASK, &none, nullptr);
  raise(WTERMSIG(status));
  return EXIT_FAILURE;
}

}  // namespace

int BeReaper(std::span<const char* const> arguments) {
  if (arguments.size() <= kFirstVariable ||
      std::ranges::count(arguments.subspan(kFirstVariable), std::string_view("--")) == 0) {
    throw BadInput(ProgramProcess::kReaperFlag, " is for the worker's own use");
  }
  sigset_t signals;
  sigemptyset(&signals);
  for (const int signal : {SIGCHLD, SIGTERM, kReaperKill, kOrphaned}) sigaddset(&signals, signal);
  sigprocmask(SIG_BLOCK, &signals, nullptr);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t program = fork();
  if (program < 0) throw SystemFailure("cannot start the program");
  if (program == 0) BecomeProgram(arguments, signals);
  setpgid(program, program);  // Whichever of the two comes first.

  int signal = SIGCHLD;
  while (signal != kReaperKill && signal != kOrphaned && !HasExited(program)) {
    sigwait(&signals, &signal);
    if (signal == SIGTERM) kill(-program, SIGTERM);
  }
  kill(-program, SIGKILL);
  kill(program, SIGKILL);  // It may have left its group.
  int status = 0;
  waitpid(program, &status, 0);
  while (waitpid(-program, nullptr, 0) > 0) {
  }
  if (arguments[kReach] == kEveryDescendant) {
    EndChildren();
    // The forks had no reapers of their own to remove their folders.
    if (signal == kOrphaned) RemoveAbandonedRunFolders();
  }
  if (signal == kOrphaned) RemoveRunFolder(arguments[kScratch]);
  return EndAs(status);
}

ChildProcess StartReaper(const ProgramProcess::Launch& launch, Reach reach, ChildOptions options) {
  std::vector<std::string> command{OwnExecutable(), std::string(ProgramProcess::kReaperFlag),
                                   std::string(reach == Reach::kGroup ? "group" : kEveryDescendant),
                                   launch.scratch, launch.folder};
  for (const auto& [name, value] : launch.variables) command.push_back(Concat(name, "=", value));
  command.emplace_back("--");
  command.insert(command.end(), launch.arguments.begin(), launch.arguments.end());
  options.isolation = ChildOptions::Isolation::kOwnSession;
  options.parent_death_signal = kOrphaned;
  return ChildProcess(std::move(command), options);
}

}  // namespace trawl::worker
