#include <algorithm>
#include <map>
#include <unordered_map>
#include <utility>

#include "common/base/text.h"
#include "ingest/cells/amounts.h"
#include "ingest/tables/data_rows.h"
#include "ingest/tables/layout.h"
#include "ingest/tables/row_series.h"
#include "ingest/tables/time_column.h"
#include "ingest/tables/time_header.h"
#include "ingest/time/stamps.h"

namespace trawl::ingest {
namespace {

using Form = TimeHeader::Form;
using Kind = TimeSource::Kind;

// The header must be among this many lines at the top.
constexpr std::size_t kHeadLines = 50;

struct WideSource {
  RowSource* source = nullptr;
  TimeHeader header;
  std::vector<Line> head;
};

std::vector<Line> HeadOf(RowSource& source) {
  std::vector<Line> lines;
  if (!source.header.empty()) lines.push_back({.number = -1, .cells = source.header});
  source.Sample([&](const Row& row) {
    if (!row.blank() && !row[0].starts_with("# "))
      lines.push_back({.number = row.line, .cells = {row.cells.begin(), row.cells.end()}});
    return lines.size() < kHeadLines;
  });
  return lines;
}

// R writes no name above the rows' names.
void NameRowNames(std::vector<Line>& head) {
  const auto is_longer = [&](const Line& line) {
    return line.cells.size() == head[0].cells.size() + 1 && !line.cells.back().empty();
  };
  if (head.size() > 1 && std::all_of(head.begin() + 1, head.end(), is_longer))
    head[0].cells.emplace(head[0].cells.begin());
}

// The separator under which the header has most times, or else the sheet that holds the table.
std::optional<WideSource> FindWideSource(const TableFile& file, const Dialect& dialect,
                                         Remarks& remarks) {
  std::span<const std::unique_ptr<RowSource>> sources(file.sources);
  if (sources.size() > 1 && sources[0]->separator == 0) {
    Remarks unused{.file = remarks.file};
    sources = sources.subspan(FindLayout(file, dialect, "", unused).source, 1);
    remarks.Note(0, "the table is the one in ", Quoted(sources[0]->sheet));
  }
  std::optional<WideSource> best;
  for (const std::unique_ptr<RowSource>& source : sources) {
    if (best && source->separator == ' ') continue;
    std::vector<Line> head = HeadOf(*source);
    NameRowNames(head);
    std::optional<TimeHeader> header = FindTimeHeader(head);
    if (header && (!best || header->places.size() > best->header.places.size()))
      best = {.source = source.get(), .header = *std::move(header), .head = std::move(head)};
  }
  return best;
}

// Whether a target that the user names shows the table to be an ordinary one after all.
bool NamesOrdinaryColumn(const TableRequest& request, const TimeHeader& header) {
  const std::string target = request.columns.empty() ? "" : Folded(request.columns[0]);
  if (target.empty() || target == "*") return false;
  const bool plain_numbers = header.form == Form::kYear || header.form == Form::kPacked;
  if (target != kValueColumn &&
      (header.years || header.form == Form::kCounter || (plain_numbers && header.places[0] == 0)))
    return true;
  for (std::size_t place = 0; place < header.cells.size(); ++place) {
    if (!std::ranges::binary_search(header.places, place) && Folded(header.cells[place]) == target)
      return true;
  }
  return false;
}

// Reads the header's times as if they were a column, whose rows are places in `header.places`.
TimeColumn ReadHeaderTimes(const TimeHeader& header, const Dialect& dialect,
                           const Remarks& remarks) {
  const std::map<Form, Kind> kinds{{Form::kYear, Kind::kYears},
                                   {Form::kPacked, Kind::kPacked},
                                   {Form::kQuarter, Kind::kStamps},
                                   {Form::kDate, Kind::kStamps},
                                   {Form::kCounter, Kind::kCounter}};
  DataRows data_rows{.lines = std::vector<Index>(header.times.size(), header.line)};
  for (const std::string& time : header.times) data_rows.columns[0].Add(time);
  const Layout layout{.columns = {{.name = "header", .sample = header.times}}};
  Remarks unused{.file = remarks.file};
  TimeColumn time = ReadTimes({.kind = kinds.at(header.form), .columns = {0}}, data_rows, layout,
                              dialect, unused);
  const auto repeat = std::ranges::adjacent_find(time.instants);
  if (repeat == time.instants.end()) return time;
  throw remarks.Refusal(
      header.line, "the header has times across it, and has ",
      Quoted(header.cells[header.places[time.order.rows[repeat - time.instants.begin()]]]),
      " twice; keep one column for each time, and give each kind of value a row or a file of its "
      "own");
}

// `time` is the start of a month.
Index InYear(int year, Index time) {
  return Midnight(year, unsigned{MonthOf(DayOf(time)).month()}, 1).value_or(time);
}

// Joins rows that each hold the months or quarters of one year into whole series, one for each set
// of their other labels. The label at `place` has the years, and is removed. Throws BadInput if a
// series has a year twice.
void JoinYears(std::size_t place, RowSeries& rows, const Remarks& remarks) {
  const Cells years = std::move(rows.labels.extract(place).mapped());
  std::unordered_map<std::string, std::size_t> by_labels;
  std::vector<std::map<int, Index>> series;  // Each one's rows, by their years.
  for (Index row = 0; row < years.size(); ++row) {
    const std::size_t own = by_labels.try_emplace(rows.LabelsOf(row), series.size()).first->second;
    if (own == series.size()) series.emplace_back();
    if (series[own].try_emplace(ParseYear(years[row]).value_or(0), row).second) continue;
    throw remarks.Refusal(rows.lines[row], "each row is a year, and ", years[row],
                          " comes again here; give each series a label in a column before the "
                          "years, or a file of its own");
  }

  RowSeries joined{.layout = std::move(rows.layout), .values = std::move(rows.values)};
  for (const std::map<int, Index>& own : series) {
    const Index first = own.begin()->second;
    for (const auto& [label, cells] : rows.labels) joined.labels[label].Add(cells[first]);
    joined.lines.push_back(rows.lines[first]);
    for (const auto& [year, row] : own) {
      for (Index at = row == 0 ? 0 : rows.ends[row - 1]; at < rows.ends[row]; ++at) {
        joined.order.rows.push_back(rows.order.rows[at]);
        joined.order.lines.push_back(rows.lines[row]);
        joined.times.push_back(InYear(year, rows.times[at]));
      }
    }
    joined.ends.push_back(std::ssize(joined.times));
  }
  rows = std::move(joined);
}

// Collects the rows below the header.
class WideCollector {
 public:
  WideCollector(const WideSource& wide, TimeColumn time, Remarks& remarks)
      : header_(wide.header), time_(std::move(time)), remarks_(remarks) {
    rows_.layout.separator = wide.source->separator;
    rows_.layout.header_line = header_.line;
    for (const std::string& name : header_.cells) rows_.layout.columns.push_back({.name = name});
    std::vector<bool> is_time(header_.cells.size());
    for (const Index at : time_.order.rows) is_time[header_.places[at]] = true;
    for (std::size_t place = 0; place < is_time.size(); ++place) {
      if (!is_time[place]) Classify(place, wide.head);
    }
  }

  void Add(const Row& row) {
    if (row.line <= header_.line || row.blank() || std::ranges::equal(row.cells, header_.cells))
      return;
    const auto has_number = [&](std::size_t place) { return LooksNumeric(row[place]); };
    if (std::ranges::none_of(header_.places, has_number) ||
        (header_.years && !ParseYear(row[*header_.years]))) {
      skipped_.Add(row.line, row[0]);
      return;
    }
    Check(row);
    for (auto& [place, cells] : rows_.labels) cells.Add(row[place]);
    for (const Index at : time_.order.rows) {
      const std::size_t place = header_.places[at];
      const std::string_view number = WithoutFlags(row[place]);
      if (!number.empty() && number.size() < row[place].size()) flagged_.Add(row.line, row[place]);
      rows_.values.Add(number, row.IsTyped(place));
    }
    rows_.EndSeries(row.line);
    Append(rows_.times, time_.times);
    Append(rows_.offsets, time_.offsets);
  }

  RowSeries Finish() && {
    if (!left_out_.empty())
      remarks_.Note(header_.line, "left out ", SomeQuoted(left_out_), ", which ",
                    left_out_.size() == 1 ? "is" : "are", " not among the header's times");
    remarks_.NoteSkipped(skipped_, "row",
                         header_.years ? " with no year or no values" : " with no values",
                         skipped_.StartingWith());
    if (flagged_.count > 0) {
      remarks_.Note(flagged_.first_line, "ignored the flag after ",
                    FormatCount(flagged_.count, "value"), ", first in ",
                    Quoted(flagged_.first_text));
    }
    if (header_.years) JoinYears(*header_.years, rows_, remarks_);
    return std::move(rows_);
  }

 private:
  // A column that is no time is a label if it comes before the times, or holds words after them.
  void Classify(std::size_t place, Lines head) {
    const std::string& name = header_.cells[place];
    const bool numbers = std::ranges::any_of(head, [&](const Line& line) {
      return line.number > header_.line && IsAmount(line[place]);
    });
    const bool after = place > header_.places.back();
    if (place < header_.places.front() || (after && !numbers && !name.empty())) {
      rows_.labels.try_emplace(place);
    } else if (numbers && name.empty() && !after) {
      throw remarks_.Refusal(
          header_.line, "the header has times across it, but none above the numbers in column ",
          place + 1, "; write a time above each column of values, or remove that one");
    } else if (numbers) {
      left_out_.push_back(rows_.layout.Label(place));
    }
  }

  void Check(const Row& row) const {
    const std::size_t width = header_.cells.size();
    if (row.cells.size() > width &&
        !std::ranges::all_of(row.cells.subspan(width), &std::string_view::empty)) {
      throw remarks_.Refusal(row.line, "this row has ", FormatCount(std::ssize(row.cells), "cell"),
                             " but the header has ", FormatCount(std::ssize(header_.cells)),
                             "; fix or remove it, and quote any cell that holds the separator");
    }
    if (header_.places[0] > 0 && !row[0].empty() && row[0] == header_.cells[0])
      throw remarks_.Refusal(
          row.line, "another table starts here, with other times; give it a file of its own");
    if (rows_.values.size() + std::ssize(header_.places) > DataRows::kMostRows)
      throw remarks_.Refusal(row.line, "a table may have at most ",
                             FormatCount(DataRows::kMostRows, "value"),
                             "; use fewer series or times");
  }

  const TimeHeader& header_;
  const TimeColumn time_;
  Remarks& remarks_;
  RowSeries rows_;
  std::vector<std::string> left_out_;
  Occurrences skipped_;
  Occurrences flagged_;
};

}  // namespace

std::optional<Table> ReadWideTable(const TableFile& file, const TableRequest& request) {
  if (!request.dialect.time.empty()) return std::nullopt;
  Remarks remarks{.file = file.name};
  const std::optional<WideSource> wide = FindWideSource(file, request.dialect, remarks);
  if (!wide || NamesOrdinaryColumn(request, wide->header)) return std::nullopt;
  RequireNoColumns(request, "has times across its header",
                   Concat(", or read it down the rows with ", Setting("time", "none")), remarks);

  TimeColumn time = ReadHeaderTimes(wide->header, request.dialect, remarks);
  const std::string dates = time.dates;
  WideCollector collector(*wide, std::move(time), remarks);
  wide->source->Read(Iota(wide->header.cells.size()), [&](const Row& row) {
    collector.Add(row);
    return true;
  });
  Table table = TableOf(std::move(collector).Finish(), Arrangement::kTimesAcross, request, remarks);
  table.dialect.FillFrom({.dates = dates});
  return table;
}

}  // namespace trawl::ingest
