#include "ingest/specs/data_section.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <yaml-cpp/emitter.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <vector>

#include "common/base/text.h"
#include "common/data/corpus.h"
#include "common/data/dataset.h"
#include "common/spec/parameters.h"
#include "ingest/calendar/dates.h"
#include "ingest/cells/ranges.h"
#include "ingest/media/sound.h"

namespace trawl::ingest {
namespace {

SplitRule ReadSplit(const YamlNode& node) {
  const auto refuse = [&](const auto&... problem) {
    return node.Refusal("'split' ", problem...,
                        "; give train, validation and test as fractions, such as "
                        "[0.7, 0.15, 0.15], or as counts");
  };
  const std::span<const YamlNode> entries = node.Entries();
  if (entries.size() != 3) throw refuse("needs three numbers");
  const SplitFractions parts{entries[0].Real(), entries[1].Real(), entries[2].Real()};
  const auto [train, validation, test] = parts;
  if (train <= 0 || validation <= 0 || test < 0) {
    throw refuse("needs train and validation above 0, and test at 0 or above");
  }
  const auto is_count = [](double x) { return x == std::floor(x) && x <= Dataset::kMostValues; };
  if (std::ranges::all_of(parts, is_count)) {
    return Split{.train = std::llround(train),
                 .validation = std::llround(validation),
                 .test = std::llround(test)};
  }
  const double sum = train + validation + test;
  if (std::abs(sum - 1) > 1e-6) throw refuse("adds up to ", sum, ", not 1");
  return parts;
}

// Returns the text as YAML writes it, quoted if need be.
std::string Scalar(const std::string& text) {
  YAML::Emitter emitter;
  emitter << YAML::Flow << YAML::BeginSeq << text << YAML::EndSeq;
  return {emitter.c_str() + 1, emitter.size() - 2};
}

std::string Line(std::string_view key, const std::string& text) {
  return text.empty() ? "" : Concat("  ", key, ": ", Scalar(text), "\n");
}

std::string ListLine(std::string_view key, std::span<const std::string> texts) {
  if (texts.empty()) return "";
  return fmt::format("  {}: [{}]\n", key, fmt::join(Transformed(texts, Scalar), ", "));
}

Dialect ReadDialect(const YamlNode& node) {
  Dialect dialect{.missing = Transformed(node.EntriesOf("missing"), &YamlNode::text)};
  for (const DialectKey& key : DialectKeys()) {
    const YamlNode* value = node.Find(key.name);
    if (value == nullptr) continue;
    if (!key.words.empty()) value->OneOf({key.words.begin(), key.words.end()});
    dialect.*key.value = value->Text();
  }
  return dialect;
}

std::string WriteDialect(const Dialect& dialect) {
  std::string lines = ListLine("missing", dialect.missing);
  for (const DialectKey& key : DialectKeys()) lines += Line(key.name, dialect.*key.value);
  return lines;
}

using enum Task;

constexpr TaskSet kTabular{kForecast, kClassify, kLabel};

struct Key {
  std::string_view name;
  TaskSet tasks;
};

constexpr auto kDataKeys =
    std::to_array<Key>({{"path"},
                        {"validation"},
                        {"test"},
                        {"split"},
                        {"target", {kForecast, kClassify, kLabel, kImage}},
                        {"features", kTabular},
                        {"group", kTabular},
                        {"known", {kForecast}},
                        {"horizon", {kForecast}},
                        {"season", {kForecast}},
                        {"pooled", {kForecast}},
                        {"missing", kTabular},
                        {"time", kTabular},
                        {"decimal", kTabular},
                        {"dates", kTabular},
                        {"separator", {kForecast, kClassify, kLabel, kImage}},
                        {"encoding"},
                        {"sheet", kTabular},
                        {"absent", {kForecast}},
                        {"audio", {kClassify}},
                        {"sample_rate", {kClassify}},
                        {"max_length", {kClassify}},
                        {"unit", {kLanguage}},
                        {"max_vocabulary", {kLanguage}},
                        {"size", {kImage}},
                        {"exif", {kImage}}});

void CheckKeys(const YamlNode& node, Task task) {
  if (const YamlNode* stray = node.Find("steps_per_epoch")) throw stray->Refusal(kNoStepsPerEpoch);
  std::vector<std::string_view> known;
  for (const auto& [name, tasks] : kDataKeys) {
    if (tasks.contains(task)) {
      known.push_back(name);
    } else if (const YamlNode* stray = node.Find(name)) {
      throw stray->Refusal(Quoted(name), " does not go with task ", Name(task),
                           "; remove it, or set 'task'");
    }
  }
  node.ExpectKeys(known);
}

void ReadCount(const YamlNode& node, std::string_view key, Index least, Index most, Index& count) {
  const YamlNode* found = node.Find(key);
  if (found == nullptr) return;
  count = found->Integer();
  if (count < least || count > most)
    throw found->Refusal(Quoted(key), " must be from ", FormatCount(least), " to ",
                         FormatCount(most));
}

// Reads a key that holds one name or a list of them.
std::vector<std::string> ReadNames(const YamlNode& node, std::string_view key) {
  return Transformed(node.EntriesOf(key), &YamlNode::Text);
}

Reading ReadReading(const YamlNode& node, Task task) {
  Reading reading{.task = task,
                  .targets = ReadNames(node, "target"),
                  .features = ReadNames(node, "features"),
                  .known = ReadNames(node, "known"),
                  .groups = ReadNames(node, "group"),
                  .dialect = ReadDialect(node)};
  std::erase(reading.targets, "");
  std::erase(reading.groups, "");
  if (task != kForecast && reading.targets.size() > 1)
    throw node.Find("target")->Refusal("task ", Name(task), " learns one column; name only one");
  if (const YamlNode* audio = node.Find("audio"))
    reading.audio = static_cast<Audio>(audio->OneOf({"mel", "raw"}));
  if (const YamlNode* unit = node.Find("unit"))
    reading.unit = static_cast<Unit>(unit->OneOf({"char", "word"}));
  ReadCount(node, "sample_rate", kLeastSampleRate, kMostSampleRate, reading.sample_rate);
  ReadCount(node, "max_length", 1, kMostSteps, reading.max_length);
  ReadCount(node, "max_vocabulary", 3, Corpus::kMostClasses, reading.max_vocabulary);
  ReadCount(node, "size", 2, Corpus::kLargestSide, reading.size);
  if (const YamlNode* exif = node.Find("exif")) reading.exif = exif->OneOf({"false", "true"}) == 1;
  return reading;
}

std::filesystem::path ReadPath(const YamlNode* node, const std::filesystem::path& folder) {
  if (node == nullptr) return {};
  if (node->Text().empty() || Printable(node->text) != node->text) {
    throw node->Refusal(Quoted(node->key),
                        " must name a file or a folder, with no control characters");
  }
  return folder / node->text;
}

std::string Line(std::string_view key, Index count) {
  return count == 0 ? "" : Concat("  ", key, ": ", count, "\n");
}

std::string SplitLine(const SplitRule& rule) {
  if (const auto* counts = std::get_if<Split>(&rule))
    return fmt::format("  split: [{}, {}, {}]\n", counts->train, counts->validation, counts->test);
  const auto& [train, validation, test] = std::get<SplitFractions>(rule);
  return fmt::format("  split: [{}, {}, {}]\n", FormatNumber(train), FormatNumber(validation),
                     FormatNumber(test));
}

// Writes one name as it stands, and several as a list.
std::string NamesLine(std::string_view key, std::span<const std::string> names) {
  return names.size() == 1 ? Line(key, names[0]) : ListLine(key, names);
}

std::string ColumnLines(const Reading& reading) {
  return NamesLine("target", reading.targets) + ListLine("features", reading.features);
}

std::string ReadingLines(const Reading& reading) {
  std::string lines = WriteDialect(reading.dialect) + NamesLine("group", reading.groups) +
                      ListLine("known", reading.known);
  if (reading.task != kForecast) lines += ColumnLines(reading);
  lines += ListLine("optional_features", reading.optional_features);
  if (reading.sample_rate != 0)
    lines += Line("audio", reading.audio == Audio::kRaw ? "raw" : "mel");
  lines += Line("sample_rate", reading.sample_rate) + Line("max_length", reading.max_length);
  if (reading.task == kLanguage) {
    lines += Line("unit", reading.unit == Unit::kWord ? "word" : "char") +
             Line("max_vocabulary", reading.max_vocabulary);
  }
  if (reading.task == kImage)
    lines += Line("size", reading.size) + Line("exif", reading.exif ? "true" : "");
  return lines;
}

}  // namespace

DataRequest ReadData(const YamlNode& node, Task task, const std::filesystem::path& folder) {
  CheckKeys(node, task);
  DataRequest data{
      .paths = {ReadPath(&node.Require("path", "the file to read"), folder),
                ReadPath(node.Find("validation"), folder), ReadPath(node.Find("test"), folder)},
      .reading = ReadReading(node, task)};
  ReadCount(node, "horizon", 1, Dataset::kMostValues, data.horizon);
  ReadCount(node, "season", 1, kMostSteps, data.season);
  if (const YamlNode* pooled = node.Find("pooled"))
    data.pooled = pooled->OneOf({"false", "true"}) == 1;

  const bool validation = node.Find("validation") != nullptr;
  const bool test = node.Find("test") != nullptr;
  if (validation || test)
    data.split = validation ? SplitFractions{1, 0, 0} : SplitFractions{0.85, 0.15, 0};
  if (const YamlNode* split = node.Find("split")) {
    data.split = ReadSplit(*split);
    const auto* fractions = std::get_if<SplitFractions>(&data.split);
    if (validation || (test && (fractions == nullptr || fractions->back() > 0))) {
      throw split->Refusal(
          validation ? "with a file for 'validation', all of 'path' is trained on; remove 'split'"
                     : "with a file for 'test', 'split' must be fractions that end in 0, such as "
                       "[0.9, 0.1, 0]");
    }
  }
  return data;
}

SplitRule ParseSplit(const std::string& text) {
  const std::string list = text.starts_with('[') ? text : Concat("[", text, "]");
  return ReadSplit(ParseYaml("split: " + list, "--split").Require("split", "its three parts"));
}

std::string WriteData(const DataRequest& request) {
  return Line("path", request.path()) + ColumnLines(request.reading) +
         Line("horizon", request.horizon) + Line("season", request.season) +
         SplitLine(request.split) + ReadingLines(request.reading);
}

std::string WriteReading(const Reading& reading) {
  const bool has_edition =
      kTabular.contains(reading.task) && reading.dialect.edition == Edition::kLatest;
  // A forecast's target is its data set's first column, unless it may stand for several series.
  const bool has_targets =
      has_edition && reading.task == kForecast &&
      (reading.targets.size() > 1 || reading.target().find_first_of("*,/") != std::string::npos);
  return (has_targets ? NamesLine("target", reading.targets) : "") + ReadingLines(reading) +
         Line("edition", has_edition ? 2 : 0);
}

Reading ParseReading(const std::string& text, Task task) {
  const YamlNode node = ParseYaml(WithoutOffsetsLine(text), "the sweep's data");
  Reading reading = ReadReading(node, task);
  if (node.Find("edition") == nullptr) reading.dialect.edition = Edition::kFirst;
  // A data set's images were turned only if it says so.
  reading.exif = node.Find("exif") != nullptr;
  reading.optional_features = ReadNames(node, "optional_features");
  return reading;
}

}  // namespace trawl::ingest
