#include "common/spec/inference_job.h"

#include <array>
#include <utility>

#include "common/base/archive.h"
#include "common/spec/recipes.h"

namespace trawl {
namespace {

constexpr ArchiveFormat kJobFormat{.kind = "trawl inference job", .version = 1};
constexpr ArchiveFormat kAnswerFormat{.kind = "trawl answer", .version = 1};

}  // namespace

std::string EncodeInferenceJob(const InferenceJob& job) {
  std::vector<double> scales;
  for (const Scale& scale : job.scales) scales.insert(scales.end(), {scale.mean, scale.deviation});
  const Writing& writing = job.writing;
  ArchiveWriter archive(kJobFormat);
  archive.AddText("point", job.point.SerializeAsString());
  archive.AddText("shape", ToProto(job.shape).SerializeAsString());
  archive.Add<double>("scales", scales);
  archive.Add<float>("weights", job.weights);
  archive.AddText("data", job.data);
  archive.Add<Index>("origins", job.origins);
  archive.Add<std::int32_t>("prompt", writing.prompt);
  archive.Add<Index>("writing", std::array{writing.length, writing.seed, writing.banned});
  archive.Add<double>("temperature", {&writing.temperature, 1});
  return std::move(archive).Finish();
}

InferenceJob DecodeInferenceJob(std::string_view bytes) {
  const ArchiveReader archive(kJobFormat, bytes);
  InferenceJob job{.weights = archive.Array<float>("weights"),
                   .data = std::string(archive.Text("data")),
                   .origins = archive.Array<Index>("origins")};
  const std::vector<double> scales = archive.Array<double>("scales");
  const std::vector<Index> writing = archive.Array<Index>("writing");
  const std::vector<double> temperature = archive.Array<double>("temperature");
  v1::DatasetShape shape;
  archive.Require(job.point.ParseFromString(archive.Text("point")) &&
                      shape.ParseFromString(archive.Text("shape")) && scales.size() % 2 == 0 &&
                      writing.size() == 3 && temperature.size() == 1,
                  "it is incomplete");
  job.shape = FromProto(shape);
  for (std::size_t at = 0; at < scales.size(); at += 2) {
    job.scales.push_back({.mean = scales[at], .deviation = scales[at + 1]});
  }
  job.writing = {.prompt = archive.Array<std::int32_t>("prompt"),
                 .length = writing[0],
                 .temperature = temperature[0],
                 .seed = writing[1],
                 .banned = writing[2]};
  return job;
}

std::string EncodeAnswer(std::span<const float> answer) {
  ArchiveWriter archive(kAnswerFormat);
  archive.Add("values", answer);
  return std::move(archive).Finish();
}

std::vector<float> DecodeAnswer(std::string_view bytes) {
  return ArchiveReader(kAnswerFormat, bytes).Array<float>("values");
}

}  // namespace trawl
