#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "common/model/checkpoint.h"
#include "common/os/bundle.h"
#include "common/os/temporary_file.h"
#include "common/scoring/metrics.h"

// A program's outputs and checkpoints, packed without ever being held in memory. The outputs are a
// bundle. A checkpoint holds an Attachment whose payload is a bundle.
namespace trawl::worker {

struct PackedBlob {
  std::string hash;
  // The bytes are in `data` if they can travel inside a report, and otherwise in `file`.
  std::string data;
  std::shared_ptr<const TemporaryFile> file;
};

// What a checkpoint says of its run, besides the files.
struct ProgramState {
  Position position;
  Metrics metrics;
  std::string recorded_metrics;  // From RecordedMetrics::Encode, or empty.
};

// Packing calls `on_progress` often, and throws if $TMPDIR is full or a file cannot be read.
PackedBlob PackOutputs(const std::filesystem::path& folder, std::span<const SizedFile> files,
                       const std::function<void()>& on_progress);
PackedBlob PackCheckpoint(const ProgramState& state, const std::filesystem::path& folder,
                          std::span<const SizedFile> files,
                          const std::function<void()>& on_progress);

// Throws BadInput, before it writes anything, if `bytes` is no program's checkpoint.
ProgramState UnpackCheckpoint(std::string_view bytes, const std::filesystem::path& folder,
                              const std::function<void()>& on_progress);

}  // namespace trawl::worker
