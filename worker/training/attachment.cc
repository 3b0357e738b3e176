#include "worker/training/attachment.h"

#include <utility>

#include "common/base/archive.h"
#include "common/base/error.h"

namespace trawl {
namespace {

// Stored checkpoints have this kind, so it must not change.
constexpr ArchiveFormat kFormat{.kind = "trawl keepsake", .version = 1};
constexpr std::string_view kMetric = "metric.";
constexpr std::string_view kRecorded = "recorded metrics";

}  // namespace

std::string EncodeAttachment(const Attachment& attachment) {
  ArchiveWriter archive(kFormat);
  for (const auto& [name, value] : attachment.metrics)
    archive.Add<double>(Concat(kMetric, name), {&value, 1});
  if (!attachment.recorded_metrics.empty()) archive.AddText(kRecorded, attachment.recorded_metrics);
  archive.AddText("payload", attachment.payload);
  return std::move(archive).Finish();
}

Attachment DecodeAttachment(std::string_view bytes) {
  const ArchiveReader archive(kFormat, bytes);
  Attachment attachment{.payload = std::string(archive.Text("payload"))};
  for (const auto& [name, array] : archive.arrays()) {
    if (name == kRecorded) attachment.recorded_metrics = array;
    if (!name.starts_with(kMetric)) continue;
    archive.Require(array.size() == sizeof(double), "a metric is not one number");
    attachment.metrics.emplace(name.substr(kMetric.size()), archive.Array<double>(name).front());
  }
  return attachment;
}

}  // namespace trawl
