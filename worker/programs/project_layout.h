#pragma once

#include <filesystem>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "common/base/integers.h"
#include "worker/programs/outputs.h"

namespace trawl::worker {

// The folder in which one run of a program works. It has a private copy of the files that
// travelled. If this machine sees the project that they came from, it also has links to the rest of
// the project and to what lies beside it. Nothing in the project is ever changed or removed here.
class ProjectLayout {
 public:
  // Lays the project out under `top`, which must not exist. `origin` is where it lay when it was
  // submitted, and `outputs` are the spec's patterns. Throws Failure or BadInput.
  ProjectLayout(std::string_view bundle, std::filesystem::path origin,
                std::span<const std::string> outputs, std::filesystem::path top);

  // The run's working directory.
  const std::filesystem::path& folder() const { return folder_; }

  // If the end of a failed run's log speaks of a file that the run was not given, returns a line
  // that says what to do, with a line break before it. Otherwise returns nothing.
  std::string ExplainFailure(const std::string& last_lines) const;

  struct Harvest {
    Outputs outputs;
    std::string remark;  // For the log. It names what the run wrote and `outputs` does not keep.
  };
  // Chooses the outputs among what the run itself wrote. Call it once, after the program has ended.
  Harvest Collect() const;

 private:
  class Builder;

  // A file's device, inode and time of modification. The stamp of a missing file is all zeros.
  using Stamp = std::tuple<Index, Index, Index>;
  static Stamp StampOf(const std::filesystem::path& file);

  std::filesystem::path origin_;
  std::vector<std::string> outputs_;
  std::filesystem::path top_;
  std::filesystem::path folder_;
  bool sees_origin_ = false;
  std::map<std::filesystem::path, Stamp> placed_;  // The files and links that the run was given.
  std::map<std::string, Stamp> shared_;            // The project's files that are linked.
  std::vector<std::string> hidden_;                // The project's entries that are left out.
};

}  // namespace trawl::worker
