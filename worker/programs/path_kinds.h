#pragma once

#include <filesystem>
#include <string>

// What the names in a project say about how a program treats them.
namespace trawl::worker {

// True for a folder's name such as "checkpoints". Trials that shared it would load one another's
// models.
bool IsWrittenByRuns(const std::string& name);

// True if any part of a relative path has a name such as "data" or "cache".
bool IsDataPath(const std::filesystem::path& path);

// True for a file's name such as "best.pt", under which a program may save a model.
bool IsModelFile(const std::filesystem::path& name);

}  // namespace trawl::worker
