#include "worker/runner/program_blobs.h"

#include <utility>

#include "common/base/large_archive.h"
#include "common/net/limits.h"
#include "common/net/sha256.h"
#include "worker/training/attachment.h"

namespace trawl::worker {
namespace {

// The arrays of a checkpoint and of its attachment that hold the files.
constexpr std::string_view kAttachment = "attachment";
constexpr std::string_view kPayload = "payload";

// Packs `head` followed by a bundle.
PackedBlob Pack(std::string_view head, const std::filesystem::path& folder,
                std::span<const SizedFile> files, const std::function<void()>& on_progress) {
  PackedBlob blob;
  std::shared_ptr<TemporaryFile> file;
  if (std::ssize(head) + BundleBytes(files) > kMostInlineBytes)
    file = std::make_shared<TemporaryFile>();
  Sha256Stream digest;
  const ByteSink write = [&](std::string_view bytes) {
    digest.Add(bytes);
    if (file) {
      file->Append(bytes);
    } else {
      blob.data += bytes;
    }
    on_progress();
  };
  write(head);
  StreamBundle(folder, files, write);
  blob.hash = digest.Finish();
  blob.file = std::move(file);
  return blob;
}

}  // namespace

PackedBlob PackOutputs(const std::filesystem::path& folder, std::span<const SizedFile> files,
                       const std::function<void()>& on_progress) {
  return Pack("", folder, files, on_progress);
}

PackedBlob PackCheckpoint(const ProgramState& state, const std::filesystem::path& folder,
                          std::span<const SizedFile> files,
                          const std::function<void()>& on_progress) {
  const Index bundle_bytes = BundleBytes(files);
  const std::string attachment = ArchiveUpTo(
      EncodeAttachment({.metrics = state.metrics, .recorded_metrics = state.recorded_metrics}),
      kPayload, bundle_bytes);
  const std::string checkpoint = ArchiveUpTo(EncodeBareCheckpoint(state.position, ""), kAttachment,
                                             std::ssize(attachment) + bundle_bytes);
  return Pack(checkpoint + attachment, folder, files, on_progress);
}

ProgramState UnpackCheckpoint(std::string_view bytes, const std::filesystem::path& folder,
                              const std::function<void()>& on_progress) {
  const auto [checkpoint, attachment] = SplitOffArray(bytes, kAttachment);
  const auto [metrics, bundle] = SplitOffArray(attachment, kPayload);
  Attachment head = DecodeAttachment(metrics);
  ProgramState state{.position = DecodeBareCheckpoint(checkpoint).position,
                     .metrics = std::move(head.metrics),
                     .recorded_metrics = std::move(head.recorded_metrics)};
  UnpackFiles(bundle, folder, on_progress);
  return state;
}

}  // namespace trawl::worker
