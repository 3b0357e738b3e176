#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "common/base/integers.h"
#include "worker/programs/program_text.h"

namespace trawl::worker {

// A file's device, inode and time of modification. The stamp of a missing file is all zeros.
using FileStamp = std::tuple<Index, Index, Index>;
FileStamp StampOf(const std::filesystem::path& file);

// The folder in which one run of a program works. It has a private copy of the files that
// travelled. If this machine sees the project that they came from, it also has links to the rest of
// the project and to what lies beside it.
struct ProjectLayout {
  std::filesystem::path origin;  // Where the project lay when it was submitted.
  std::filesystem::path top;     // It holds `folder`, or is the same.
  std::filesystem::path folder;  // The run's working directory.
  bool sees_origin = false;
  std::map<std::filesystem::path, FileStamp> placed;  // The files and links that the run was given.
  std::map<std::string, FileStamp> shared;            // The project's files that are linked.
  std::vector<std::string> hidden;                    // The project's entries that are left out.

  // If the end of a failed run's log speaks of a file that the run was not given, returns a line
  // that says what to do, with a line break before it. Otherwise returns nothing.
  std::string ExplainFailure(const std::string& last_lines) const;
};

// Lays a project out under `top`, which must not exist, and changes nothing in `origin`. `outputs`
// are the spec's patterns. Throws Failure or BadInput.
ProjectLayout LayOutProject(std::string_view bundle, const ProgramText& text,
                            std::filesystem::path origin, std::span<const std::string> outputs,
                            const std::filesystem::path& top);

}  // namespace trawl::worker
