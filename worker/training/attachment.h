#pragma once

#include <string>
#include <string_view>

#include "common/scoring/measures.h"

namespace trawl {

// What a run attaches to its checkpoints: the metrics and weights of its best epoch, or the metrics
// that its program last printed and the files that it has saved.
struct Attachment {
  Metrics metrics;
  std::string payload;
  std::string recorded_metrics;  // Only a program has these, and an older checkpoint lacks them.
};

std::string EncodeAttachment(const Attachment& attachment);
// Throws BadInput.
Attachment DecodeAttachment(std::string_view bytes);

}  // namespace trawl
