#pragma once

#include <csignal>
#include <cstdint>

#include "common/os/child_process.h"
#include "worker/programs/program_process.h"

// A *reaper* is a copy of this executable whose one job is to start a program in a process group of
// its own, and to end that whole group: when the program exits, when it is told to, and when the
// thread that started it is gone, however that came about.
namespace trawl::worker {

// A reaper passes SIGTERM on to the group. On this signal it sends SIGKILL.
inline constexpr int kReaperKill = SIGUSR1;

// What a reaper ends: the program's group, or its descendants in other groups too.
enum class Reach : std::uint8_t { kGroup, kDescendants };

// `options` gives the program its descriptors. The reaper ends as the program did.
ChildProcess StartReaper(const ProgramProcess::Launch& launch, Reach reach, ChildOptions options);

}  // namespace trawl::worker
