#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <string_view>

#include "common/base/integers.h"
#include "common/os/descriptor.h"

namespace trawl::worker {

// Follows the file to which a program appends its metrics, and gives the disk back the room of what
// it has read.
class MetricsFile {
 public:
  static constexpr Index kLongestLine = 1 << 20;
  // It gets each line that is not blank, cut off after kLongestLine bytes.
  using Reader = std::function<void(std::string_view line)>;

  // Creates the file. Throws Failure.
  explicit MetricsFile(std::filesystem::path path);

  // Reads the whole lines among the next megabyte.
  void Follow(const Reader& read);
  // Reads all that the file holds now, including a last line that has no line break.
  void Finish(const Reader& read);

 private:
  // Opens the file, and goes back to its start if the program has overwritten or replaced it.
  Descriptor Open();
  // Returns false at the end of the file.
  bool ReadBlock(const Descriptor& file, const Reader& read);
  void EndLine(const Reader& read);

  const std::filesystem::path path_;
  Index offset_ = 0;
  Index freed_ = 0;   // The file has a hole up to here.
  std::string tail_;  // The last bytes before `offset_`.
  std::string line_;
};

}  // namespace trawl::worker
