#include "ingest/datasets/series_reader.h"

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "ingest/calendar/dates.h"
#include "ingest/cells/cells.h"
#include "ingest/datasets/absent_rows.h"
#include "ingest/datasets/input_columns.h"
#include "ingest/datasets/splitting.h"
#include "ingest/datasets/tables.h"

namespace trawl::ingest {
namespace {

// One series, from the table that is split and any that continue it.
struct JoinedSeries {
  SeriesTable past;
  Split added;  // The rows of those others.
  // The rows that follow the last known target, as the file has them: with their times, and with
  // none added for an absent time. They are not in `past`, and never move a forecast's start.
  Table future;
};

void Continue(JoinedSeries& one, const Table& later, Part part) {
  Table& table = one.past.table;
  if (later.times.empty()) table.times.clear();
  if (later.offsets.empty()) table.offsets.clear();
  if (!table.offsets.empty()) Append(table.offsets, later.offsets);
  if (!table.times.empty()) {
    if (later.times.front() <= table.times.back()) {
      throw BadInput(later.file, " starts before the rows that come before the ", Name(part),
                     " part end; a forecast is scored on later times, so remove the overlap");
    }
    Append(table.times, later.times);
  }
  for (std::size_t c = 0; c < table.columns.size(); ++c)
    Append(table.columns[c].values, later.columns[c].values);
  table.rows += later.rows;
  one.added[part] = later.rows;
}

// The series of each part's own file or folder, by Part.
using PartTables = std::array<std::vector<SeriesTable>, kParts.size()>;

PartTables ReadPartTables(const DataRequest& request, Reading& reading,
                          std::vector<std::string>& notes) {
  PartTables parts;
  for (const Part part : kParts) {
    if (part == Part::kTrain || !request.path(part).empty())
      parts[static_cast<std::size_t>(part)] = ReadSeriesTables(request.path(part), reading, notes);
  }
  return parts;
}

std::vector<Table*> TablesOf(PartTables& parts) {
  std::vector<Table*> tables;
  for (std::vector<SeriesTable>& part_tables : parts) {
    for (SeriesTable& series : part_tables) tables.push_back(&series.table);
  }
  return tables;
}

std::vector<JoinedSeries> JoinParts(PartTables parts, const DataRequest& request) {
  std::vector<JoinedSeries> joined;
  std::map<std::string, std::size_t> places;
  for (SeriesTable& past : parts.front()) {
    places[past.name] = joined.size();
    joined.push_back({.past = std::move(past)});
  }
  for (const Part part : {Part::kValidation, Part::kTest}) {
    for (const auto& [name, table, summary] : parts[static_cast<std::size_t>(part)]) {
      if (!places.contains(name)) {
        throw BadInput(table.file, " continues no series of ", Printable(request.path().native()),
                       "; give them the same groups, or the same names in a folder");
      }
      Continue(joined[places[name]], table, part);
    }
  }
  return joined;
}

// The last times of the table that is split, and of the validation table, or else the first again.
using PartEnds = std::pair<Index, Index>;

// Adds the rows that are absent. One between two tables belongs to the later.
void FillAbsent(std::span<JoinedSeries> joined, const Dialect& dialect, const Dataset* trained_on,
                Remarks& remarks) {
  std::vector<SeriesTable*> series;
  std::vector<PartEnds> ends;
  for (JoinedSeries& one : joined) {
    const std::vector<Index>& times = one.past.table.times;
    if (times.empty()) return;
    series.push_back(&one.past);
    ends.emplace_back(times.end()[-one.added.total() - 1], times.end()[-one.added.test - 1]);
  }
  FillAbsentRows(series, dialect, trained_on, remarks.file, remarks.notes);
  for (std::size_t s = 0; s < joined.size(); ++s) {
    const auto rows_after = [&times = joined[s].past.table.times](Index end) {
      return std::ranges::count_if(times, [end](Index time) { return time > end; });
    };
    Split& added = joined[s].added;
    if (added.test > 0) added.test = rows_after(ends[s].second);
    if (added.validation > 0) added.validation = rows_after(ends[s].first) - added.test;
  }
}

// Moves each series' rows after its last known target into its `future`.
void SetFutureAside(std::span<JoinedSeries> joined, std::vector<std::string>& notes) {
  std::string first_note;
  Index series = 0;
  for (JoinedSeries& one : joined) {
    Table& table = one.past.table;
    const Index known = RowsToLastTarget(table);
    if (known == 0 || known == table.rows) continue;
    one.future = RowsOf(table, known, table.rows);
    table = RowsOf(table, 0, known);
    Index rows = one.future.rows;
    for (const Part part : {Part::kTest, Part::kValidation}) {
      const Index taken = std::min(rows, one.added[part]);
      one.added[part] -= taken;
      rows -= taken;
    }
    if (series++ > 0) continue;
    first_note = Concat(
        table.file, ": column ", Quoted(table.columns[0].name), " is blank in the last ",
        FormatCount(one.future.rows, "row"), ", so the forecast starts after ",
        table.times.empty() ? Concat("row ", known)
                            : TimeFormat(table.times)({table.times, table.offsets}, known - 1),
        ", where it was last known");
  }
  if (series == 0) return;
  if (series > 1) first_note += Concat("; likewise for ", FormatCount(series - 1), " more series");
  AddNotes({first_note}, notes);
}

// The first row in which the target is known, and every feature has been.
Index FirstUsable(const Table& table) {
  Index first = 0;
  for (const Table::Column& column : table.columns) {
    first =
        std::max(first, std::ranges::find_if_not(column.values, IsMissing) - column.values.begin());
  }
  const std::vector<double>& target = table.columns[0].values;
  return std::find_if_not(target.begin() + first, target.end(), IsMissing) - target.begin();
}

// Adds a table's rows from `first` on, and fills each gap with the last value before it.
void AddSeries(const Table& table, Index first, Dataset& dataset) {
  const Index width = std::ssize(table.columns);
  const Index shift = dataset.rows() - first;
  if ((shift + table.rows) * width > Dataset::kMostValues) {
    throw BadInput(table.file, " brings the data past the limit of ",
                   FormatCount(Dataset::kMostValues, "value"), "; use fewer rows or features");
  }
  dataset.values.resize((shift + table.rows) * width);
  for (Index c = 0; c < width; ++c) {
    double last = 0;
    for (Index row = 0; row < table.rows; ++row) {
      const double value = table.columns[c].values[row];
      if (!IsMissing(value)) last = value;
      if (row < first) continue;
      dataset.values[((shift + row) * width) + c] = last;
      if (c == 0 && IsMissing(value)) dataset.gaps.push_back(shift + row);
    }
  }
  if (!table.times.empty()) Append(dataset.times, std::span(table.times).subspan(first));
}

// The data set so far has every input among its columns. `futures` has one for each of its series.
void AddInputs(InputColumns inputs, std::span<const Table> futures, const Dataset* trained_on,
               Dataset& dataset, Remarks& remarks) {
  if (std::ranges::any_of(inputs.features, &InputColumn::is_text))
    dataset.features = std::move(inputs.features);
  if (inputs.known.empty()) return;
  const Timeline next = DatasetTimes(dataset).Next(dataset.horizon, trained_on);
  SeparateKnown(std::move(inputs.known), futures, next.times, dataset);
  if (trained_on == nullptr && std::ranges::all_of(dataset.known.future, IsMissing)) {
    remarks.notes.push_back(Concat(remarks.file,
                                   " has no future rows with the known columns, so give ",
                                   "'trawl predict' a file that has them after its last target"));
  }
}

}  // namespace

Read<Dataset> ReadSeries(const DataRequest& request, const Dataset* trained_on) {
  Read<Dataset> read{
      .data = {.horizon = request.horizon, .pooled = request.pooled, .season = request.season},
      .reading = request.reading};
  Dataset& dataset = read.data;
  Remarks remarks{.file = Printable(request.path().native())};
  PartTables parts = ReadPartTables(request, read.reading, remarks.notes);
  InputColumns inputs =
      SettleInputColumns(TablesOf(parts), std::ssize(read.reading.known), trained_on, remarks);
  std::vector<JoinedSeries> joined = JoinParts(std::move(parts), request);
  const bool first_edition = read.reading.dialect.edition == Edition::kFirst;
  FillAbsent(joined, read.reading.dialect, trained_on, remarks);
  if (!first_edition) SetFutureAside(joined, remarks.notes);
  dataset.columns = Transformed(joined[0].past.table.columns, &Table::Column::name);
  read.summary = joined[0].past.summary;
  std::vector<std::string> unusable;
  std::string first_unusable;
  std::vector<Split> appended;
  std::vector<std::int32_t> offsets;
  std::vector<Table> futures;
  for (auto& [past, added, future] : joined) {
    FillKnownPast(inputs.known, past.table);
    const Table& table = past.table;
    const Index first = FirstUsable(table);
    if (first >= table.rows - added.total()) {
      const std::string problem = std::ranges::all_of(table.columns[0].values, IsMissing)
                                      ? ": the target is missing in every row"
                                      : ": the target ends before some feature begins";
      if (joined.size() == 1) throw BadInput(table.file, problem, "; leave that one out");
      if (unusable.empty()) first_unusable = Concat(table.file, problem, ", so it has no forecast");
      unusable.push_back(past.name);
      continue;
    }
    const Index begin = dataset.rows();
    AddSeries(table, first, dataset);
    if (!table.offsets.empty()) Append(offsets, std::span(table.offsets).subspan(first));
    appended.push_back(added);
    futures.push_back(std::move(future));
    if (!past.name.empty())
      dataset.groups.push_back({.name = past.name, .rows = {begin, dataset.rows()}});
  }
  if (unusable.size() > 1)
    first_unusable += "; nor have " + SomeQuoted(std::span(unusable).subspan(1));
  if (!unusable.empty()) AddNotes({first_unusable}, remarks.notes);
  if (appended.empty())
    throw remarks.Refusal(0, "no series has a row with the target and every feature");
  if (std::ssize(dataset.times) != dataset.rows()) dataset.times.clear();
  if (!first_edition && offsets.size() == dataset.times.size())
    dataset.reading = OffsetsLine(offsets);
  if (dataset.groups.empty()) dataset.pooled = false;
  SplitSeries(dataset, request.split, remarks.file, remarks.notes, appended);
  AddInputs(std::move(inputs), futures, trained_on, dataset, remarks);
  read.notes = std::move(remarks.notes);
  return read;
}

}  // namespace trawl::ingest
