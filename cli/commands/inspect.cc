#include <algorithm>
#include <cmath>

#include "cli/commands/commands.h"
#include "cli/commands/input.h"
#include "cli/commands/steps.h"
#include "cli/model/calendar.h"
#include "cli/readers/data/corpus_reader.h"
#include "cli/readers/data/files.h"
#include "cli/readers/data/sources.h"
#include "cli/readers/spec_reader.h"
#include "cli/readers/table/table.h"
#include "common/dataset/examples.h"
#include "common/dataset/metrics.h"

namespace trawl::cli {
namespace {

Inspection::Column Summarise(const Table::Column& column) {
  Inspection::Column summary{.name = column.name};
  Index known = 0;
  for (const double value : column.values) {
    if (std::isnan(value)) continue;
    if (known++ == 0) summary.first = summary.min = summary.max = value;
    summary.last = value;
    summary.min = std::min(summary.min, value);
    summary.max = std::max(summary.max, value);
  }
  summary.missing = std::ssize(column.values) - known;
  return summary;
}

void InspectTable(const DataRequest& request, Format format) {
  const Reading& reading = request.reading;
  if (reading.target.empty() && !reading.features.empty())
    throw BadInput("--features goes with --target");
  if (IsFolder(request.path()))
    throw BadInput(Printable(request.path().native()), " is a folder; inspect one of its tables");
  std::vector<std::string> columns = reading.features;
  if (!reading.target.empty()) columns.insert(columns.begin(), reading.target);
  const Table table = ReadTable({.path = request.path(),
                                 .columns = columns,
                                 .dialect = reading.dialect,
                                 .groups = reading.group});
  Inspection inspection{.rows = table.rows,
                        .header = table.header,
                        .has_target = !reading.target.empty(),
                        .time_columns = table.time_columns,
                        .notes = table.notes};
  std::ranges::transform(table.columns, std::back_inserter(inspection.columns), Summarise);
  if (!table.times.empty()) {
    const TimeFormat spell(table.times);
    inspection.first_time = spell(table.times.front());
    inspection.last_time = spell(table.times.back());
  }
  SayNotes(table.notes);
  PrintSummary(inspection, format);
}

void InspectCorpus(const DataRequest& request, Format format) {
  Read<Corpus> read = ReadCorpus(request);
  Corpus& corpus = read.data;
  CorpusInspection inspection{.shape = corpus.shape(),
                              .shortest = corpus.rows(),
                              .columns = corpus.columns,
                              .notes = read.notes};
  for (Index s = 0; s < std::ssize(corpus.ends); ++s)
    inspection.shortest = std::min(inspection.shortest, corpus.RowsOf(s).size());
  for (const std::string& name : corpus.classes) inspection.classes.push_back({.name = name});
  for (const Part part : kParts) {
    for (auto [at, end] = corpus.LabelsOf(part); at < end; ++at) {
      if (corpus.labels[at] != TrainingData::kNoLabel)
        ++inspection.classes[corpus.labels[at]].counts[part];
    }
  }
  inspection.baseline = BaselineMetrics(Examples(std::move(corpus)));
  SayNotes(read.notes);
  PrintSummary(inspection, format);
}

DataRequest WhatToInspect(const Options& options) {
  if (!IsSpec(options.file)) {
    const Task usual = options.unit ? Task::kLanguage : UsualTask(options.file);
    return RequestFor(options.file, options.task.value_or(usual), options);
  }
  RequireNoDataFlags(options);
  const SpecFile file = ReadSpec(options.file);
  if (IsProgram(file.spec))
    throw BadInput("a program reads its own data, so there is none to inspect");
  return file.data;
}

}  // namespace

int Inspect(const Options& options) {
  const DataRequest request = WhatToInspect(options);
  const Task task = request.reading.task;
  try {
    (task == Task::kForecast ? InspectTable : InspectCorpus)(request, options.format);
  } catch (const Error& error) {
    if (options.task || options.unit || !options.target.empty() || IsSpec(options.file)) throw;
    throw Error(error.kind(), Concat(error.what(), "\nIt was read for task ", Name(task),
                                     "; --task chooses another."));
  }
  return 0;
}

}  // namespace trawl::cli
