#pragma once

#include <filesystem>
#include <string>

// LibTorch is several times the size of the rest of Trawl, so its engine is installed separately.

namespace trawl {

// Where that trawl-worker has the engine's module, if it has one. The file's name has Trawl's
// version, so that a module that an upgrade left behind is never loaded.
std::filesystem::path LibtorchModulePath(const std::filesystem::path& worker);

// Tells the user how to give that trawl-worker the module, as suits the way that it was installed.
std::string HowToAddLibtorch(const std::filesystem::path& worker);

}  // namespace trawl
