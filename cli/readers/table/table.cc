#include "cli/readers/table/table.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>
#include <optional>
#include <utility>

#include "cli/readers/table/body.h"
#include "cli/readers/table/layout.h"
#include "cli/readers/table/number_column.h"
#include "cli/readers/table/oddities.h"
#include "cli/readers/table/text_file.h"
#include "cli/readers/table/time_column.h"
#include "cli/readers/table/word_column.h"
#include "common/base/text.h"

namespace trawl::cli {
namespace {

std::vector<std::size_t> FindColumns(const Layout& layout, const std::vector<std::string>& wanted,
                                     const Remarks& remarks) {
  std::vector<std::size_t> places;
  for (const std::string& name : wanted) {
    const std::size_t place = layout.Find(Trimmed(name), remarks);
    if (std::ranges::count(places, place) > 0) {
      throw remarks.Refusal(layout.header_line, "column ", Quoted(layout.Label(place)),
                            " is chosen twice; ",
                            "list each feature once, and not the target, which is always an input");
    }
    places.push_back(place);
  }
  return places;
}

std::vector<std::size_t> ColumnsOfNumbers(const Layout& layout,
                                          const std::vector<std::size_t>& but) {
  std::vector<std::size_t> places;
  for (std::size_t place = 0; place < layout.columns.size(); ++place) {
    if (layout.columns[place].amounts && std::ranges::count(but, place) == 0)
      places.push_back(place);
  }
  return places;
}

enum class Use : std::uint8_t { kTarget, kForecastFeature, kFeature };

void NoteMissing(const Table::Column& column, Use use, const RowOrder& order, Remarks& remarks) {
  const auto is_missing = [](double value) { return std::isnan(value); };
  const std::vector<double>& values = column.values;
  const Index missing = std::ranges::count_if(values, is_missing);
  if (missing == std::ssize(values))
    throw remarks.Refusal(0, "column ", Quoted(column.name), " has no values");
  if (missing == 0) return;
  const Index leading = std::ranges::find_if_not(values, is_missing) - values.begin();
  std::string fate;
  if (leading > 0) {
    fate = Concat("; the oldest ", FormatCount(leading, "row"),
                  " cannot be filled from the past, and ", leading == 1 ? "is" : "are",
                  use == Use::kFeature ? " given the mean" : " left out");
  }
  if (missing > leading) {
    fate += use == Use::kTarget
                ? "; a gap is filled from the past as an input, and never trained on or scored"
                : "; a gap is filled from the past";
  }
  remarks.Note(order.lines[std::ranges::find_if(values, is_missing) - values.begin()], "column ",
               Quoted(column.name), " is missing in ", FormatCount(missing, "row"), ", first here",
               fate);
}

TimeColumn AsTheFileHasThem(std::vector<Index> lines) {
  TimeColumn untimed{
      .order = {.rows = std::vector<Index>(lines.size()), .lines = std::move(lines)}};
  std::iota(untimed.order.rows.begin(), untimed.order.rows.end(), 0);
  return untimed;
}

TimeColumn OrderRows(const std::optional<TimeSource>& source, Body& body, const Layout& layout,
                     const TableRequest& request, Remarks& remarks) {
  if (!source) return AsTheFileHasThem(std::move(body.lines));
  TimeColumn time = ReadTimes(*source, body.columns, body.lines, layout, request.dialect, remarks);
  // Each group has times of its own, so together they repeat and jump about.
  if (!request.groups.empty()) return time;
  if (time.disorder_line != 0) {
    remarks.Note(time.disorder_line, "column ", Quoted(layout.Label(source->columns[0])),
                 " is out of order, first here, so the rows were sorted");
  }
  NoteOddTimes(time, remarks);
  return time;
}

Use UseOfNext(const Table& table, const TableRequest& request) {
  if (!request.forecasts) return Use::kFeature;
  return table.columns.empty() && !request.columns.empty() ? Use::kTarget : Use::kForecastFeature;
}

}  // namespace

Table ReadTable(const TableRequest& request) {
  const Dialect& dialect = request.dialect;
  const bool surveying = request.columns.empty();
  TextFile file(request.path, dialect.encoding);
  Remarks remarks{.file = file.name()};
  std::string head;
  file.ReadInto(head);
  std::vector<std::string> wanted = request.columns;
  for (const std::string& name : {request.classes, request.groups}) {
    if (!name.empty()) wanted.push_back(name);
  }
  const Layout layout = FindLayout(head, dialect, wanted.empty() ? "" : wanted[0], remarks);

  std::vector<std::size_t> places = FindColumns(layout, wanted, remarks);
  const std::vector text_places(places.begin() + std::ssize(request.columns), places.end());
  places.resize(request.columns.size());
  std::vector<std::size_t> taken = text_places;
  if (!surveying) taken.push_back(places[0]);
  const std::optional<TimeSource> source = FindTimeSource(layout, dialect, taken, remarks);
  const std::vector<std::size_t> time_places =
      source ? source->columns : std::vector<std::size_t>();
  std::vector<std::size_t> others = time_places;
  others.insert(others.end(), text_places.begin(), text_places.end());
  if (surveying) places = ColumnsOfNumbers(layout, others);
  Body body =
      ReadBody(std::move(head), file, layout, {.values = places, .others = others}, remarks);

  TimeColumn time = OrderRows(source, body, layout, request, remarks);
  Table table{.file = remarks.file,
              .rows = std::ssize(time.order.rows),
              .times = std::move(time.times),
              .dialect = dialect};
  table.dialect.FillFrom({.dates = time.dates});
  for (const ColumnLayout& column : layout.columns) table.header.push_back(column.name);
  for (const std::size_t place : time_places) table.time_columns.push_back(layout.Label(place));

  if (!request.classes.empty()) {
    const std::size_t place = text_places.front();
    table.classes = ReadClasses(body.columns.at(place), time.order, layout.columns[place], dialect);
  }
  if (!request.groups.empty()) {
    const std::size_t place = text_places.back();
    table.groups = ReadGroups(body.columns.at(place), time.order, layout.Label(place), remarks);
  }
  for (const std::size_t place : places) {
    try {
      const std::string name = layout.Label(place);
      const Cells cells = std::move(body.columns.at(place));
      NumberColumn numbers = ReadNumbers(cells, time.order, name, layout, dialect, remarks);
      Table::Column column{.name = name, .values = std::move(numbers.values)};
      NoteMissing(column, UseOfNext(table, request), time.order, remarks);
      NoteOddValues(column.values, time.order.lines, name, remarks);
      table.dialect.FillFrom({.decimal = numbers.decimal});
      table.columns.push_back(std::move(column));
    } catch (const Error& error) {
      if (!surveying) throw;
      remarks.notes.emplace_back(error.what());
    }
  }
  table.notes = std::move(remarks.notes);
  return table;
}

}  // namespace trawl::cli
