#include <algorithm>
#include <array>
#include <chrono>
#include <utility>

#include "common/base/text.h"
#include "common/data/dataset.h"
#include "ingest/formats/text_file.h"
#include "ingest/tables/data_rows.h"
#include "ingest/tables/row_series.h"
#include "ingest/time/stamps.h"

namespace trawl::ingest {
namespace {

// The time from one value to the next. One of the two is 0.
struct Frequency {
  Index months = 0;
  Index milliseconds = 0;
};

struct Unit {
  std::string_view adjective;
  std::string_view plural;
  Frequency frequency;
};

constexpr auto kUnits =
    std::to_array<Unit>({{"yearly", "years", {.months = 12}},
                         {"quarterly", "quarters", {.months = 3}},
                         {"monthly", "months", {.months = 1}},
                         {"weekly", "weeks", {.milliseconds = kWeek}},
                         {"daily", "days", {.milliseconds = kDay}},
                         {"hourly", "hours", {.milliseconds = kHour}},
                         {"half_hourly", "half_hours", {.milliseconds = 30 * kMinute}},
                         {"minutely", "minutes", {.milliseconds = kMinute}},
                         {"secondly", "seconds", {.milliseconds = kSecond}}});

// Reads "weekly" or "10_minutes".
std::optional<Frequency> ParseFrequency(std::string_view text) {
  std::string_view rest = text;
  const Index count = ParseWhole<std::uint16_t>(TakeWhile(rest, IsDigit)).value_or(0);
  for (const auto& [adjective, plural, frequency] : kUnits) {
    if (text == adjective) return frequency;
    if (count > 0 && rest == Concat("_", plural))
      return Frequency{.months = count * frequency.months,
                       .milliseconds = count * frequency.milliseconds};
  }
  return std::nullopt;
}

// Reads "2019-01-07 14-30-00".
std::optional<Index> ParseStart(std::string_view cell) {
  std::string text(cell);
  if (const std::size_t space = text.find(' '); space != std::string::npos)
    std::replace(text.begin() + static_cast<Index>(space), text.end(), '-', ':');
  const std::optional<Stamp> stamp = ParseStamp(text);
  return stamp ? stamp->Time(DateOrder::kYearFirst) : std::nullopt;
}

// A series that starts on the last day of a month stays on the last days. Returns nothing for a
// time too far ahead.
std::optional<Index> TimeAfter(Index start, Frequency frequency, Index steps) {
  namespace chrono = std::chrono;
  constexpr Index kLongestMonth = 31 * kDay;
  const Index longest_step = frequency.milliseconds + (frequency.months * kLongestMonth);
  if (steps > (Dataset::kMostTime - start) / longest_step) return std::nullopt;
  if (frequency.months == 0) return start + (steps * frequency.milliseconds);
  const chrono::year_month_day date(DayOf(start));
  const chrono::year_month month = MonthOf(date) + chrono::months(steps * frequency.months);
  const bool at_end = date.day() == (MonthOf(date) / chrono::last).day();
  const chrono::day last = (month / chrono::last).day();
  return StartOf(month / (at_end ? last : std::min(date.day(), last))) + Within(kDay, start);
}

// Removes from `text` what comes before the first `mark`, and the mark, and returns the former.
std::string_view TakeUpTo(std::string_view& text, char mark) {
  const std::string_view taken = text.substr(0, text.find(mark));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return Trimmed(taken);
}

class TsfReader {
 public:
  TsfReader(const TableRequest& request, Remarks& remarks) : request_(request), remarks_(remarks) {}

  void Add(std::string_view text, Index line) {
    if (text.empty() || text.starts_with('#')) return;
    if (in_data_) {
      AddSeries(text, line);
    } else {
      AddDeclaration(text, line);
    }
  }

  Table Finish() && {
    std::vector<std::string> time_columns;
    if (start_ && dated()) time_columns.push_back(rows_.layout.columns[*start_].name);
    Table table = TableOf(std::move(rows_), Arrangement::kTsf, request_, remarks_);
    table.time_columns = time_columns;
    return table;
  }

 private:
  bool dated() const { return start_ && frequency_ && request_.dialect.time != "none"; }

  void AddDeclaration(std::string_view text, Index line) {
    if (!text.starts_with('@'))
      throw remarks_.Refusal(line,
                             "a .tsf file has only lines that start with '@' or '#' until '@data'; "
                             "add that line before the series");
    const std::string key = Lowercase(TakeUpTo(text, ' '));
    const std::string_view value = TakeUpTo(text, ' ');
    if (key == "@attribute") {
      const std::size_t place = rows_.layout.columns.size();
      rows_.layout.columns.push_back({.name = std::string(value)});
      if (Trimmed(text) == "date" && !start_) {
        start_ = place;
      } else {
        rows_.labels.try_emplace(place);
      }
    } else if (key == "@frequency") {
      frequency_ = ParseFrequency(Lowercase(value));
    } else if (key == "@data") {
      in_data_ = true;
      rows_.layout.header_line = line;
      if (!start_ || frequency_ || request_.dialect.time == "none") return;
      throw remarks_.Refusal(
          line,
          "the series have starts, but no '@frequency' such as daily, monthly or 10_minutes "
          "comes before this line; add one, or read them without dates with ",
          Setting("time", "none"));
    }
  }

  void AddSeries(std::string_view text, Index line) {
    const std::vector<ColumnLayout>& attributes = rows_.layout.columns;
    if (std::ranges::count(text, ':') != std::ssize(attributes)) {
      throw remarks_.Refusal(
          line, "a series needs ", FormatCount(std::ssize(attributes), "attribute"),
          ", each with ':' after it, and then its values; write a start like 2024-03-31 14-30-00");
    }
    std::string_view start_text;
    for (std::size_t place = 0; place < attributes.size(); ++place) {
      const std::string_view cell = TakeUpTo(text, ':');
      if (place == start_) {
        start_text = cell;
      } else {
        rows_.labels.at(place).Add(cell);
      }
    }
    const Index begin = rows_.values.size();
    while (!text.empty()) {
      if (rows_.values.size() == DataRows::kMostRows)
        throw remarks_.Refusal(line, "a file may have at most ",
                               FormatCount(DataRows::kMostRows, "value"), "; use fewer series");
      rows_.values.Add(TakeUpTo(text, ','));
    }
    rows_.EndSeries(line);
    if (dated()) AddTimes(start_text, rows_.values.size() - begin, line);
  }

  void AddTimes(std::string_view start_text, Index count, Index line) {
    const std::optional<Index> start = ParseStart(start_text);
    if (!start)
      throw remarks_.Refusal(line, Quoted(start_text),
                             " is not a time; write a start like 2024-03-31 14-30-00");
    for (Index step = 0; step < count; ++step) {
      const std::optional<Index> time = TimeAfter(*start, frequency_.value_or(Frequency()), step);
      if (!time) {
        throw remarks_.Refusal(
            line,
            "at its '@frequency' this series runs for thousands of years; correct that, or use ",
            Setting("time", "none"));
      }
      rows_.times.push_back(*time);
    }
  }

  const TableRequest& request_;
  Remarks& remarks_;
  RowSeries rows_;
  std::optional<std::size_t> start_;  // The place of the attribute that holds each series' start.
  std::optional<Frequency> frequency_;
  bool in_data_ = false;
};

}  // namespace

Table ReadTsf(const TableRequest& request) {
  Remarks remarks{.file = Printable(request.path.native())};
  RequireNoColumns(request, "is in the .tsf format", "", remarks);
  const std::string content = ReadPlainText(request.path, request.dialect.encoding);
  TsfReader reader(request, remarks);
  Index line = 0;
  for (const std::string_view text : Fields(content, '\n')) reader.Add(text, ++line);
  return std::move(reader).Finish();
}

}  // namespace trawl::ingest
