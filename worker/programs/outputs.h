#pragma once

#include <filesystem>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/os/bundle.h"

namespace trawl::worker {

struct OutputLimits {
  Index bytes = kMostStreamedBundleBytes;
  Index files = kMostBundleFiles;
};

struct Outputs {
  std::vector<SizedFile> files;  // Sorted by path.
  // Names what is left out and the patterns that match nothing, in valid UTF-8. Otherwise empty.
  std::string note;

  void AddNote(std::string_view text);
};

// Returns those of `paths` in `folder` that can be kept. Over a limit, these are the largest that
// fit, since a model is usually among them.
Outputs FitOutputs(const std::filesystem::path& folder, const std::set<std::string>& paths,
                   const OutputLimits& limits);

// Returns the files in `folder` that a spec's `outputs` match and that can be kept.
Outputs ChooseOutputs(const std::filesystem::path& folder, std::span<const std::string> patterns,
                      const OutputLimits& limits = {});

}  // namespace trawl::worker
