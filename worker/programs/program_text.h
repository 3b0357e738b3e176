#pragma once

#include <string>
#include <string_view>

#include "common/os/bundle.h"

namespace trawl::worker {

// The text of a program's arguments, code and settings. It hints at what the program will do, so
// that its run can be prepared for that. Only the first few MB are searched.
class ProgramText {
 public:
  // Throws BadInput if the bundle's manifest is malformed.
  ProgramText(std::string arguments, const BundleContents& bundle);

  bool Has(std::string_view piece) const { return text_.find(piece) != std::string::npos; }
  // True if the text has every run of letters in `name`, and so could compute that name.
  bool HasPartsOf(std::string_view name) const;

  // True if a line prints the metric as `name=value` or in JSON.
  bool AssignsMetric(const std::string& metric) const;
  // True if a line has the metric's name as a string, and does not print it.
  bool LogsMetric(const std::string& metric) const;

 private:
  std::string text_;
};

}  // namespace trawl::worker
