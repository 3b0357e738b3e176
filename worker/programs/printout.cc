#include "worker/programs/printout.h"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "common/base/text.h"
#include "common/net/limits.h"
#include "worker/programs/printed_metrics.h"

namespace trawl::worker {
namespace {

using Json = nlohmann::json;

constexpr std::size_t kLongestLine = 1 << 20;

}  // namespace

std::vector<MetricLine> Printout::Add(std::string_view bytes, bool is_standard_output) {
  log_ += bytes;
  if (std::ssize(log_) > 2 * kMostLogBytes) log_.erase(0, log_.size() - kMostLogBytes);
  std::vector<MetricLine> lines;
  if (!is_standard_output) return lines;
  for (const char c : bytes) {
    if (c != '\n' && line_.ends_with('\r')) {
      Drawing drawing = TakeDrawing();
      for (std::size_t form = 0; form < drawing.size(); ++form) {
        if (!drawing[form].empty()) overdrawn_[form] = std::move(drawing[form]);
      }
    }
    if (c == '\n') {
      std::ranges::move(Finish(), std::back_inserter(lines));
    } else {
      Append(c);
    }
  }
  return lines;
}

void Printout::Append(char c) {
  if (line_.size() == kLongestLine) {
    is_too_long_ = true;
    mentioned_metric_ = mentioned_metric_ || MentionsMetric();
    // The name may have begun already.
    line_.erase(0, line_.size() - std::min(metric_.size(), line_.size() / 2));
  }
  line_ += c;
}

// In JSON, the parts of a dotted name are apart.
bool Printout::MentionsMetric() const {
  return !metric_.empty() &&
         line_.find(metric_.substr(metric_.rfind('.') + 1)) != std::string::npos;
}

Printout::Drawing Printout::TakeDrawing() {
  Drawing drawing;
  if (!is_too_long_) {
    drawing = {ReadAssigned(line_, metric_), ReadLabelled(line_, metric_)};
  } else if (mentioned_metric_ || MentionsMetric()) {
    drawing.front().unreadable[metric_] = "part of a line of over 1 MB";
  }
  line_.clear();
  is_too_long_ = mentioned_metric_ = false;
  return drawing;
}

std::vector<MetricLine> Printout::Finish() {
  std::vector<MetricLine> lines;
  Drawing drawing = TakeDrawing();
  for (std::size_t form = 0; form < drawing.size(); ++form) {
    MetricLine& last = drawing[form];
    MetricLine earlier = std::exchange(overdrawn_[form], {});
    earlier.overdrawn = true;
    const auto is_redrawn = [&](const auto& item) {
      return last.numbers.contains(item.first) || last.unreadable.contains(item.first);
    };
    std::erase_if(earlier.numbers, is_redrawn);
    std::erase_if(earlier.unreadable, is_redrawn);
    if (!earlier.empty()) lines.push_back(std::move(earlier));
    if (!last.empty()) lines.push_back(std::move(last));
  }
  return lines;
}

std::string_view Printout::log() const {
  return std::string_view(log_).substr(std::max<Index>(std::ssize(log_) - kMostLogBytes, 0));
}

std::string Printout::LastLines() const {
  constexpr Index kMostBytes = 1000;
  constexpr Index kMostLines = 8;
  std::string_view text = Trimmed(log());
  text.remove_prefix(std::max<Index>(std::ssize(text) - kMostBytes, 0));
  while (std::ranges::count(text, '\n') >= kMostLines) text.remove_prefix(text.find('\n') + 1);
  return ValidUtf8(text);
}

std::string ValidUtf8(std::string_view text) {
  return Json::parse(Json(text).dump(-1, ' ', false, Json::error_handler_t::replace));
}

}  // namespace trawl::worker
