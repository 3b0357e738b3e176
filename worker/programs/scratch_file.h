#pragma once

#include <filesystem>
#include <fstream>
#include <string_view>

#include "common/os/descriptor.h"

namespace trawl::worker {

// Writes a file that need not outlast a crash, without waiting for the disk. Throws Failure.
inline void WriteScratchFile(const std::filesystem::path& path, std::string_view bytes) {
  if (std::ofstream file(path); !(file << bytes << std::flush))
    throw SystemFailure("cannot write ", path.native());
}

}  // namespace trawl::worker
