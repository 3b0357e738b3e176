#pragma once

#include <filesystem>
#include <string_view>

namespace trawl::worker {

// Makes `folder` the working directory of a run, with the files of `bundle` in it. `origin` is
// where the project lay when it was submitted.
void LayOutProject(std::string_view bundle, const std::filesystem::path& origin,
                   const std::filesystem::path& folder);

}  // namespace trawl::worker
