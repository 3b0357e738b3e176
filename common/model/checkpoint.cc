#include "common/model/checkpoint.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "common/base/archive.h"

namespace trawl {
namespace {

constexpr ArchiveFormat kCheckpointFormat{.kind = "trawl checkpoint", .version = 1};

constexpr std::array kArrays{std::pair("weights", &ModelState::weights),
                             std::pair("first_moment", &ModelState::first_moment),
                             std::pair("second_moment", &ModelState::second_moment)};

// Tells apart models that happen to have as many weights.
std::vector<Index> Shapes(const WeightsLayout& layout) {
  std::vector<Index> shapes;
  for (const TensorSpec& tensor : layout.tensors) {
    shapes.insert(shapes.end(), {tensor.rows.size(), tensor.columns.size()});
  }
  return shapes;
}

bool IsSum(double sum) { return std::isfinite(sum) && sum >= 0; }

Position ReadPosition(const ArchiveReader& archive) {
  constexpr Index kMostCount = 1'000'000'000;
  const std::vector<Index> counts = archive.Array<Index>("position");
  const std::vector<double> sums = archive.Array<double>("sums");
  archive.Require(counts.size() == 2 && sums.size() == 2, "its position is incomplete");
  for (const Index count : counts) {
    archive.Require(count >= 0 && count <= kMostCount, "its position is out of range");
  }
  archive.Require(std::ranges::all_of(sums, IsSum), "its loss or its time is out of range");
  return {.epochs = counts[0], .steps = counts[1], .loss = sums[0], .seconds = sums[1]};
}

std::string Encode(const std::vector<Index>& shapes, const Checkpoint& checkpoint) {
  const Position& position = checkpoint.position;
  ArchiveWriter archive(kCheckpointFormat);
  archive.Add<Index>("position", std::array{position.epochs, position.steps});
  archive.Add<double>("sums", std::array{position.loss, position.seconds});
  archive.Add<double>("errors", checkpoint.errors);
  archive.Add<Index>("shapes", shapes);
  archive.AddText("attachment", checkpoint.attachment);
  for (const auto& [name, array] : kArrays) archive.Add<float>(name, checkpoint.model.*array);
  if (!checkpoint.model.carried.empty()) archive.Add<float>("carried", checkpoint.model.carried);
  if (!checkpoint.model.average.empty()) archive.Add<float>("average", checkpoint.model.average);
  return std::move(archive).Finish();
}

Checkpoint Decode(const std::vector<Index>& shapes, Index weights, std::string_view bytes) {
  const ArchiveReader archive(kCheckpointFormat, bytes);
  archive.Require(archive.Array<Index>("shapes") == shapes, "it is of another model");
  Checkpoint checkpoint{.position = ReadPosition(archive),
                        .errors = archive.Array<double>("errors"),
                        .attachment = std::string(archive.Text("attachment"))};
  archive.Require(std::ranges::all_of(checkpoint.errors, IsSum), "its errors are out of range");
  for (const auto& [name, array] : kArrays) {
    checkpoint.model.*array = archive.Array<float>(name);
    archive.Require(std::ssize(checkpoint.model.*array) == weights, "an array has the wrong size");
  }
  if (archive.arrays().contains("carried"))
    checkpoint.model.carried = archive.Array<float>("carried");
  if (archive.arrays().contains("average")) {
    checkpoint.model.average = archive.Array<float>("average");
    archive.Require(std::ssize(checkpoint.model.average) == weights, "an array has the wrong size");
  }
  return checkpoint;
}

}  // namespace

std::string EncodeCheckpoint(const WeightsLayout& layout, const Checkpoint& checkpoint) {
  return Encode(Shapes(layout), checkpoint);
}

Checkpoint DecodeCheckpoint(const WeightsLayout& layout, std::string_view bytes) {
  return Decode(Shapes(layout), layout.size, bytes);
}

std::string EncodeBareCheckpoint(const Position& position, std::string attachment) {
  return Encode({}, {.position = position, .attachment = std::move(attachment)});
}

Checkpoint DecodeBareCheckpoint(std::string_view bytes) { return Decode({}, 0, bytes); }

Position ReadCheckpointPosition(std::string_view bytes) {
  const ArchiveReader archive(kCheckpointFormat, bytes);
  for (const auto& [name, array] : kArrays) {
    archive.Require(archive.Text(name).size() == archive.Text("weights").size(),
                    "an array has the wrong size");
  }
  return ReadPosition(archive);
}

}  // namespace trawl
