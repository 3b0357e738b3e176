#pragma once

#include <array>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "worker/programs/metric_line.h"

namespace trawl::worker {

// What a program prints, in memory that does not grow with it.
class Printout {
 public:
  // A line that is too long to read leaves `metric` unreadable, if it mentions that name.
  explicit Printout(std::string metric = {}) : metric_(std::move(metric)) {}

  // Returns the metrics of each line of standard output that this completes, if it has any.
  std::vector<MetricLine> Add(std::string_view bytes, bool is_standard_output);
  // Returns the metrics of a last line that has no line break.
  std::vector<MetricLine> Finish();

  // The end of both streams, as they arrived.
  std::string_view log() const;
  // Returns the last few lines of the log, as valid UTF-8.
  std::string LastLines() const;

 private:
  // What one drawing of a line assigns, and what it labels.
  using Drawing = std::array<MetricLine, 2>;

  void Append(char c);
  bool MentionsMetric() const;
  // Reads the text since the last line break or carriage return, and forgets it.
  Drawing TakeDrawing();

  std::string metric_;
  std::string log_;
  std::string line_;  // The current line, or its end if it is too long.
  bool is_too_long_ = false;
  bool mentioned_metric_ = false;  // Whether the dropped part of the line did.
  Drawing overdrawn_;              // The metrics that this line last drew over.
};

// Replaces the bytes that are not UTF-8, which a protocol buffer's string must not have.
std::string ValidUtf8(std::string_view text);

}  // namespace trawl::worker
