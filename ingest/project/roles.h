#pragma once

#include <cstdint>
#include <filesystem>

namespace trawl::ingest {

// What a file is to a program. The roles run from the most like code to the least.
enum class Role : std::uint8_t {
  kCode,
  kSettings,
  kJson,       // It may hold settings, data or results.
  kSmallData,  // A list, a table or an array, of a kind that is often kept beside the code.
  kOther,
};

// Judges a file by its name, or by its first line if it is executable.
Role RoleOf(const std::filesystem::path& file);

// True if this process's standard output or standard error goes to the file.
bool IsOwnOutput(const std::filesystem::path& file);

// True for a folder that a tool keeps for itself: an environment, a cache, a hidden folder, W&B's
// records, or one of Trawl's own.
bool IsToolFolder(const std::filesystem::path& folder);

}  // namespace trawl::ingest
