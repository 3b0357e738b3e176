#include "common/data/corpus.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "common/base/archive.h"

namespace trawl {
namespace {

constexpr ArchiveFormat kCorpusFormat{.kind = "trawl corpus", .version = 1};

Index LabelCount(const Corpus& corpus) {
  if (!ScoresEveryStep(corpus.task)) return std::ssize(corpus.ends);
  return corpus.rows() + (corpus.task == Task::kLanguage ? 1 : 0);
}

void CheckSequences(const Corpus& corpus, const ArchiveReader& archive) {
  archive.Require(corpus.sequences.train > 0 && corpus.sequences.total() == std::ssize(corpus.ends),
                  "its split does not fit its sequences");
  archive.Require(corpus.names.empty() || corpus.names.size() == corpus.ends.size(),
                  "its names do not fit its sequences");
  const Index most_steps = corpus.task == Task::kImage ? 1 : Corpus::kMostRows;
  Index row = 0;
  for (const Index end : corpus.ends) {
    archive.Require(end > row && end <= std::min(row + most_steps, Corpus::kMostRows),
                    "a sequence's length is out of range");
    row = end;
  }
}

void CheckArrays(const Corpus& corpus, const ArchiveReader& archive) {
  const bool text = corpus.task == Task::kLanguage;
  const bool image = corpus.task == Task::kImage;
  const Index columns = std::ssize(corpus.columns);
  archive.Require(image ? columns == Corpus::kChannels : (columns == 0) == text,
                  "its columns do not suit its task");
  archive.Require(std::ssize(corpus.values) == (image ? 0 : corpus.rows() * columns),
                  "its values do not match its shape");
  archive.Require(std::ranges::none_of(corpus.values, [](float x) { return std::isinf(x); }),
                  "a value is infinite");
  archive.Require(corpus.side <= Corpus::kLargestSide && (corpus.side > 0) == image &&
                      std::ssize(corpus.pixels) ==
                          corpus.rows() * corpus.side * corpus.side * Corpus::kChannels,
                  "its pixels do not match its shape");

  const Index classes = std::ssize(corpus.classes);
  archive.Require(classes >= 2 && classes <= Corpus::kMostClasses, "its classes are out of range");
  const auto is_label = [&](Index label) { return label >= (text ? 0 : -1) && label < classes; };
  archive.Require(std::ssize(corpus.labels) == LabelCount(corpus) &&
                      std::ranges::all_of(corpus.labels, is_label),
                  "its labels do not match its rows or its classes");
}

}  // namespace

RowRange Corpus::RowsOf(Index sequence) const {
  return {.begin = sequence == 0 ? 0 : ends[sequence - 1], .end = ends[sequence]};
}

RowRange Corpus::RowsOf(Part part) const {
  const auto row_of = [this](Index sequence) { return sequence == 0 ? 0 : ends[sequence - 1]; };
  return {.begin = row_of(sequences.rows(part).begin), .end = row_of(sequences.rows(part).end)};
}

RowRange Corpus::LabelsOf(Part part) const {
  if (!ScoresEveryStep(task)) return sequences.rows(part);
  const Index ahead = task == Task::kLanguage ? 1 : 0;
  return {.begin = RowsOf(part).begin + ahead, .end = RowsOf(part).end + ahead};
}

std::vector<Index> Corpus::CountClasses(Part part) const {
  std::vector<Index> counts(classes.size());
  for (auto [at, end] = LabelsOf(part); at < end; ++at) {
    if (labels[at] >= 0) ++counts[labels[at]];
  }
  return counts;
}

DatasetShape Corpus::shape() const {
  DatasetShape shape{.columns = std::max<Index>(std::ssize(columns), 1),
                     .task = task,
                     .classes = std::ssize(classes),
                     .sequences = sequences,
                     .longest = side};
  for (const Part part : kParts) shape.split[part] = RowsOf(part).size();
  for (Index s = 0; s < std::ssize(ends); ++s)
    shape.longest = std::max(shape.longest, RowsOf(s).size());
  return shape;
}

bool IsCorpus(std::string_view bytes) { return IsArchive(kCorpusFormat, bytes); }

std::string EncodeCorpus(const Corpus& corpus) {
  ArchiveWriter archive(kCorpusFormat);
  const Split& split = corpus.sequences;
  archive.Add<Index>("shape", std::array{static_cast<Index>(corpus.task), corpus.side, split.train,
                                         split.validation, split.test});
  archive.AddTexts("classes", corpus.classes);
  archive.AddTexts("columns", corpus.columns);
  archive.Add<Index>("ends", corpus.ends);
  archive.AddTexts("names", corpus.names);
  archive.Add<float>("values", corpus.values);
  archive.Add<std::int32_t>("labels", corpus.labels);
  archive.Add<std::uint8_t>("pixels", corpus.pixels);
  archive.AddText("reading", corpus.reading);
  return std::move(archive).Finish();
}

Corpus DecodeCorpus(std::string_view bytes) {
  const ArchiveReader archive(kCorpusFormat, bytes);
  const std::vector<Index> shape = archive.Array<Index>("shape");
  const auto in_range = [](Index size) { return size >= 0 && size <= Corpus::kMostRows; };
  archive.Require(shape.size() == 5 && std::ranges::all_of(shape, in_range) && shape[0] > 0 &&
                      shape[0] < std::ssize(kTaskNames),
                  "its shape is out of range");
  Corpus corpus{.task = static_cast<Task>(shape[0]),
                .classes = archive.Texts("classes"),
                .columns = archive.Texts("columns"),
                .ends = archive.Array<Index>("ends"),
                .names = archive.Texts("names"),
                .sequences = {.train = shape[2], .validation = shape[3], .test = shape[4]},
                .values = archive.Array<float>("values"),
                .labels = archive.Array<std::int32_t>("labels"),
                .side = shape[1],
                .pixels = archive.Array<std::uint8_t>("pixels"),
                .reading = std::string(archive.Text("reading"))};
  CheckSequences(corpus, archive);
  CheckArrays(corpus, archive);
  return corpus;
}

}  // namespace trawl
