#include "ingest/specs/sweep_input.h"

#include <algorithm>
#include <array>
#include <utility>

#include "common/base/text.h"
#include "common/os/bundle.h"
#include "common/preprocessing/examples.h"
#include "common/preprocessing/series.h"
#include "ingest/cells/ranges.h"
#include "ingest/datasets/corpus_reader.h"
#include "ingest/datasets/series_reader.h"
#include "ingest/datasets/splitting.h"
#include "ingest/datasets/text_features.h"
#include "ingest/specs/default_split.h"
#include "ingest/specs/program_section.h"
#include "ingest/specs/spec_reader.h"
#include "ingest/tables/table.h"

namespace trawl::ingest {
namespace {

template <typename Data>
Read<Data> WithItsReading(Read<Data> read) {
  read.data.reading.insert(0, WriteReading(read.reading));
  return read;
}

Read<Dataset> ReadForecastData(const DataRequest& request, const Dataset* trained_on = nullptr) {
  Read<Dataset> read = ReadSeries(request, trained_on);
  SpreadTextFeatures(read.data, trained_on, Printable(request.path().native()), read.notes);
  return read;
}

void RequireDatesForCalendar(const v1::Spec& spec, const Dataset& dataset) {
  const auto calendar = std::ranges::find(spec.parameters(), "calendar", &v1::Parameter::name);
  if (dataset.times.empty() && calendar != spec.parameters().end() &&
      std::ranges::any_of(calendar->choices().values(), &v1::Value::flag)) {
    throw SpecError("parameters.calendar",
                    "the data has no dates, so it has no calendar; remove 'calendar', or name the "
                    "column of dates with data.time");
  }
}

void RequirePaths(const DataRequest& request) {
  constexpr std::array kKeys{"path", "validation", "test"};
  for (const Part part : kParts) {
    std::error_code unseen;
    if (request.path(part).empty() || exists(request.path(part), unseen)) continue;
    const char* key = kKeys[static_cast<std::size_t>(part)];
    throw SpecError(Concat("data.", key),
                    Concat("cannot read ", Printable(request.path(part).native()), "; check '", key,
                           "', which is relative to the spec's folder"));
  }
}

// Series that are too short for a window are left out of training, but one must be long enough.
void RequireWindows(const v1::Spec& spec, const Series& series) {
  const Index history = MostHistory(spec);
  if (series.KnownWindows(Part::kTrain, history) > 0) return;
  throw BadInput(
      "no series has the ", FormatCount(history + series.shape().horizon, "row"),
      " to train on that the window and the horizon need; lower the window, or add rows");
}

void NoteUnmodelled(const Series& series, std::vector<std::string>& notes) {
  for (const Pattern pattern : {Pattern::kShort, Pattern::kConstant, Pattern::kIntermittent}) {
    std::vector<std::string> names;
    for (std::size_t s = 0; s < series.groups().size(); ++s) {
      const SeriesProfile& profile = series.profile().series[s];
      if (!profile.modelled && profile.pattern == pattern) names.push_back(series.groups()[s].name);
    }
    if (names.empty()) continue;
    notes.push_back(Concat(SomeQuoted(names), names.size() == 1 ? " is " : " are ", Name(pattern),
                           " in the training part, and so left out of training and of the scores; ",
                           "'trawl predict' still forecasts every series"));
  }
}

// Each CheckAndEncode returns the upload.
std::string CheckAndEncode(const v1::Spec& spec, const Dataset& dataset,
                           std::vector<std::string>& notes) {
  if (2 * std::ssize(dataset.gaps) > dataset.rows()) {
    throw BadInput("column ", Quoted(dataset.columns[0]), " is mostly gaps: it is missing in ",
                   FormatCount(std::ssize(dataset.gaps)), " of ",
                   FormatCount(dataset.rows(), "row"),
                   "; remove the stretches without it, or choose another target");
  }
  ValidateSpecForData(spec, dataset.shape());
  RequireDatesForCalendar(spec, dataset);
  const Series series(dataset);
  RequireWindows(spec, series);
  NoteUnmodelled(series, notes);
  return EncodeDataset(dataset);
}

std::string CheckAndEncode(const v1::Spec& spec, Corpus corpus,
                           std::vector<std::string>& /*notes*/) {
  ValidateSpecForData(spec, corpus.shape());
  std::string bytes = EncodeCorpus(corpus);
  const Examples scaled(std::move(corpus));
  return bytes;
}

template <typename Data>
SweepInput Assemble(const SpecFile& file, Read<Data> read) {
  const std::string name = Printable(file.data.path().native());
  SweepInput input{
      .spec = file.spec, .shape = read.data.shape(), .notes = file.notes, .summary = read.summary};
  for (const Part part : {Part::kValidation, Part::kTest}) {
    if (std::error_code unseen; equivalent(file.data.path(), file.data.path(part), unseen)) {
      input.notes.push_back(Concat(name, " is also the ", Name(part),
                                   " part, so the model is scored on what it was trained on"));
    }
  }
  Append(input.notes, read.notes);
  try {
    input.upload = CheckAndEncode(file.spec, WithItsReading(std::move(read)).data, input.notes);
  } catch (const SpecError& error) {
    if (error.key() != "data") throw file.Locate(error);
    throw BadInput(name, ": ", error.what());
  } catch (const Error& error) {
    throw BadInput(name, ": ", error.what());
  }
  return input;
}

SweepInput AssembleProgram(SpecFile file, const std::filesystem::path& spec_path) {
  Project project = SurveyProject(ReadProject(file.source, spec_path, file.notes));
  if (IsUtf8(project.folder.native()))
    file.spec.mutable_program()->set_project_folder(project.folder.native());
  std::vector<std::string> secrets;
  for (const auto& [path, reason] : project.left) {
    if (reason == Reason::kSecret) secrets.push_back(path);
  }
  if (!secrets.empty()) {
    file.notes.push_back(Concat("files that may hold credentials stay behind: ",
                                SomeQuoted(secrets), "; to send one, name it under 'files'"));
  }
  if (!project.exposed.empty()) {
    file.notes.push_back(
        Concat(SomeQuoted(project.exposed),
               " must travel, so the coordinator will store what seems to be a "
               "credential there; read that from the worker's environment instead"));
  }
  std::vector<std::string> paths;
  paths.reserve(project.sent.size());
  for (const auto& [path, bytes] : project.sent) paths.push_back(path);
  return {.spec = std::move(file.spec),
          .upload = PackFiles(project.folder, paths, EncodeManifest(project.manifest)),
          .notes = std::move(file.notes),
          .summary = Concat("The program travels with ", FormatCount(std::ssize(paths), "file"),
                            " (", FormatBytes(static_cast<double>(project.bytes())), ") from ",
                            Printable(project.folder.native()),
                            "; 'trawl plan' lists what is sent and what stays."),
          .project = std::move(project)};
}

// The validation rows help to choose a model, so they may help to choose its season.
Index SeasonBeforeTest(Dataset dataset) {
  const auto join = [](Split& split) { split.train += std::exchange(split.validation, 0); };
  join(dataset.split);
  for (Group& group : dataset.groups) join(group.split);
  return SeasonOf(dataset);
}

Reading Overridden(Reading reading, Dialect dialect) {
  dialect.FillFrom(reading.dialect);
  reading.dialect = std::move(dialect);
  reading.stored = true;
  return reading;
}

}  // namespace

SweepInput ReadSweepInput(const std::filesystem::path& spec_path, Edition edition) {
  SpecFile file = ReadSpec(spec_path);
  file.data.reading.dialect.edition = edition;
  if (IsProgram(file.spec)) return AssembleProgram(std::move(file), spec_path);
  try {
    RequirePaths(file.data);
    return file.data.reading.task == Task::kForecast ? Assemble(file, ReadForecastData(file.data))
                                                     : Assemble(file, ReadCorpus(file.data));
  } catch (const SpecError& error) {
    throw file.Locate(error);
  } catch (const TargetNeeded&) {
    throw file.Locate(SpecError("data", "'data' needs 'target', the column to forecast"));
  }
}

SweepInput ReadDefaultSweep(DataRequest request, const DefaultSweepOptions& options) {
  request.split = kAllToTrain;
  Read<Dataset> read = ReadSeries(request);
  Dataset& dataset = read.data;
  request.split = options.split ? *options.split : DefaultSplit(dataset);
  SplitSeries(dataset, request.split, Printable(request.path().native()), read.notes);
  SpreadTextFeatures(dataset, nullptr, Printable(request.path().native()), read.notes);
  request.season = dataset.season = SeasonBeforeTest(dataset);
  const std::string text = DefaultSpecText(request, dataset, options);
  SpecFile file = ParseSpec(text, request.path().filename());
  file.data = request;
  SweepInput input = Assemble(file, std::move(read));
  input.spec_text = text;
  return input;
}

Reading ReadingOf(const Dataset& dataset, Dialect dialect) {
  Reading reading = ParseReading(dataset.reading, Task::kForecast);
  if (reading.targets.empty()) reading.targets = {dataset.columns[0]};
  reading.features.assign(dataset.columns.begin() + 1, dataset.columns.end());
  std::vector<std::string> text_inputs;
  const auto list = [&](const std::vector<InputColumn>& columns, std::vector<std::string>& names) {
    names.clear();
    for (const InputColumn& column : columns) {
      names.push_back(column.name);
      if (column.is_text()) text_inputs.push_back(column.name);
    }
  };
  if (!dataset.features.empty()) list(dataset.features, reading.features);
  list(dataset.known.columns, reading.known);
  reading.text_inputs = std::move(text_inputs);
  return Overridden(std::move(reading), std::move(dialect));
}

Reading ReadingOf(const Corpus& corpus, Dialect dialect) {
  return Overridden(ParseReading(corpus.reading, corpus.task), std::move(dialect));
}

Read<Dataset> ReadLike(const Dataset& dataset, const std::filesystem::path& path, Dialect dialect) {
  return WithItsReading(ReadForecastData({.paths = {path},
                                          .reading = ReadingOf(dataset, std::move(dialect)),
                                          .horizon = dataset.horizon,
                                          .split = kAllToTrain,
                                          .season = SeasonOf(dataset),
                                          .pooled = dataset.pooled},
                                         &dataset));
}

Read<Corpus> ReadLike(const Corpus& corpus, const std::filesystem::path& path, Dialect dialect) {
  return WithItsReading(ReadCorpus(
      {.paths = {path}, .reading = ReadingOf(corpus, std::move(dialect)), .split = kAllToTrain}));
}

}  // namespace trawl::ingest
