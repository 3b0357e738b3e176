#pragma once

#include <memory>

#include "worker/programs/program_process.h"

namespace trawl::worker {

// Starts the programs of a training process. Any thread may use it.
class Launcher {
 public:
  std::unique_ptr<ProgramProcess> Start(const ProgramProcess::Launch& launch) {
    return std::make_unique<ProgramProcess>(launch);
  }
};

}  // namespace trawl::worker
