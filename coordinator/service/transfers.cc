#include "coordinator/service/transfers.h"

#include <spdlog/spdlog.h>

#include <filesystem>
#include <fstream>
#include <memory>
#include <utility>

#include "common/base/error.h"
#include "common/dataset/metrics.h"
#include "common/dataset/stored_data.h"
#include "common/model/checkpoint.h"
#include "common/os/bundle.h"
#include "coordinator/scheduler/checkpoints.h"
#include "coordinator/store/snapshot.h"

namespace trawl::coordinator {
namespace {

bool SendFile(const std::filesystem::path& source, const std::string& path, const FileSink& send) {
  std::ifstream file(source, std::ios::binary);
  for (std::string chunk = ReadChunk(file); !chunk.empty(); chunk = ReadChunk(file)) {
    v1::BackupResponse piece;
    piece.set_path(path);
    piece.set_chunk(std::move(chunk));
    if (!send(piece)) return false;
  }
  if (!file.eof()) throw Failure("the coordinator could not read ", source.string());
  return true;
}

UploadContent Examine(v1::BlobKind kind, std::string_view bytes) {
  if (kind == v1::BLOB_KIND_CHECKPOINT) return ReadCheckpointPosition(bytes);
  if (kind == v1::BLOB_KIND_WEIGHTS) return ReadOutline(bytes);
  throw BadInput("an upload must say whether it is a checkpoint or weights");
}

// All but the hash.
DatasetRecord ExamineDataset(std::string_view bytes) {
  if (IsBundle(bytes)) {
    ListBundle(bytes);
    return {.shape = {.columns = 0}};
  }
  const std::unique_ptr<const TrainingData> data = LoadTrainingData(bytes);
  return {.shape = data->shape(), .baselines = ScoreBaselines(*data)};
}

}  // namespace

void IncomingBlob::Append(std::string_view chunk) {
  if (std::ssize(bytes_) + std::ssize(chunk) > kMostCheckpointBytes) {
    throw BadInput("a checkpoint or a model may take at most ", FormatBytes(kMostCheckpointBytes));
  }
  bytes_ += chunk;
  const Index in_all = core_.incoming_bytes += std::ssize(chunk);
  if (in_all > kMostBytesInAll) {
    throw Unavailable("the coordinator is receiving too many uploads at once; try again");
  }
}

std::string IncomingBlob::Store(v1::BlobKind kind) {
  const UploadContent content = Examine(kind, bytes_);
  const StagedBlob blob = core_.store.blobs().Stage(bytes_);
  core_.loop.Call([&] { core_.store.AddUpload(blob, content, core_.clock.UnixSeconds()); });
  return blob.hash;
}

std::string StoreDataset(Core& core, std::string_view bytes) {
  DatasetRecord dataset = ExamineDataset(bytes);
  const StagedBlob blob = core.store.blobs().Stage(bytes);
  dataset.hash = blob.hash;
  core.loop.Call([&] { core.store.AddDataset(dataset, blob, core.clock.UnixSeconds()); });
  return dataset.hash;
}

bool HasSoundDataset(Core& core, const std::string& hash) {
  const std::unique_ptr<BlobReader> reader = core.loop.Read(
      [&] { return core.store.FindDataset(hash) ? core.store.OpenBlob(hash) : nullptr; });
  return reader && reader->Verify();
}

void SendBlob(Core& core, const std::string& hash, const ChunkSink& send) {
  const std::unique_ptr<BlobReader> reader =
      core.loop.Read([&] { return core.store.OpenBlob(hash); });
  if (!reader) throw BadInput("there is no data set, checkpoint or model ", Quoted(hash));
  for (std::string chunk = reader->Next(); !chunk.empty(); chunk = reader->Next()) {
    if (!send(std::move(chunk))) return;
  }
  if (reader->Verify()) return;

  spdlog::error("the stored copy of {} is damaged", hash);
  const bool is_dataset = core.loop.Call([&] {
    core.scheduler.DiscardCheckpoint(hash);
    return core.store.FindDataset(hash).has_value();
  });
  if (!is_dataset) throw BadInput("the coordinator's copy of ", hash, " is damaged");
  throw BadInput("the coordinator's copy of data set ", hash,
                 " is damaged; run or submit a sweep on the same data to upload it again");
}

void SendBackup(Core& core, const FileSink& send) {
  const Blobs& blobs = core.store.blobs();
  const Snapshot snapshot(core.database, blobs);
  for (const std::string& hash : snapshot.FileHashes()) {
    if (!blobs.OpenFile(hash)->Verify()) {
      spdlog::error("the stored copy of {} is damaged, and is left out of the backup", hash);
      v1::BackupResponse notice;
      notice.set_path("blobs/" + hash);
      notice.set_damaged(true);
      if (!send(notice)) return;
    } else if (!SendFile(blobs.FileOf(hash), "blobs/" + hash, send)) {
      return;
    }
  }
  SendFile(snapshot.database(), core.database.filename(), send);
}

}  // namespace trawl::coordinator
