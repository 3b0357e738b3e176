#include "ingest/tables/repeats.h"

#include <algorithm>
#include <span>
#include <unordered_set>
#include <utility>

#include "common/base/text.h"
#include "ingest/tables/column_roles.h"
#include "ingest/tables/key_columns.h"
#include "ingest/tables/oddities.h"
#include "ingest/time/time_order.h"

namespace trawl::ingest {
namespace {

// This many repeated times, one after another, are a second series however long the file is.
constexpr Index kLongRun = 8;

struct Repeats {
  std::vector<Clash> clashes;
  Index rows = 0;     // In the clashes.
  Index largest = 0;  // The rows of the largest clash.
  bool long_run = false;

  // The rows that come after the first of their time.
  Index count() const { return rows - std::ssize(clashes); }
};

Repeats FindRepeats(const TimeColumn& time, const Table::Words& groups) {
  // What is known of a series at the latest of its rows.
  struct Latest {
    Index at = -1;
    Index clash = -1;  // The one that holds that row, if any does.
    Index run = 0;     // Its repeated times since the last that was not.
    double run_start = 0;
  };
  std::vector<Latest> series(groups.places.empty() ? 1 : groups.words->size());
  Repeats repeats;
  for (Index at = 0; at < std::ssize(time.instants); ++at) {
    const std::int32_t group = groups.places.empty() ? 0 : groups.places[at];
    Latest& latest = series[group];
    const Index before = std::exchange(latest.at, at);
    if (before < 0 || time.instants[before] != time.instants[at]) {
      if (std::exchange(latest.clash, -1) < 0) latest.run = 0;
      continue;
    }
    if (latest.clash < 0) {
      latest.clash = std::ssize(repeats.clashes);
      repeats.clashes.push_back({.group = group, .rows = {time.order.rows[before]}});
      ++repeats.rows;
      if (latest.run++ == 0) latest.run_start = time.instants[at];
      // The hour that the clocks repeat in autumn is shorter.
      repeats.long_run |= latest.run >= kLongRun && time.instants[at] - latest.run_start >= kHour;
    }
    std::vector<Index>& rows = repeats.clashes[latest.clash].rows;
    rows.push_back(time.order.rows[at]);
    ++repeats.rows;
    repeats.largest = std::max(repeats.largest, std::ssize(rows));
  }
  return repeats;
}

// Marks, by their places in the Cells, the rows that repeat an earlier one in every column. Exports
// that pandas has joined differ in their unnamed index, which therefore does not count.
std::vector<bool> FindCopies(const Layout& layout, const CellColumns& columns,
                             std::span<const Clash> clashes) {
  std::vector<const Cells*> compared;
  for (const auto& [place, cells] : columns) {
    if (!layout.columns[place].name.empty() || layout.header_line == 0 ||
        !NumbersRows(layout, place))
      compared.push_back(&cells);
  }
  std::vector<bool> copies(columns.begin()->second.size());
  for (const Clash& clash : clashes) {
    std::unordered_set<std::string> seen;
    for (const Index row : clash.rows) {
      std::string text;
      for (const Cells* cells : compared) text.append((*cells)[row]).push_back('\0');
      copies[row] = !seen.insert(std::move(text)).second;
    }
  }
  return copies;
}

void RemoveCopies(const std::vector<bool>& copies, TimeColumn& time, Table::Words& groups,
                  Remarks& remarks) {
  Occurrences removed;
  Places kept;
  for (std::size_t at = 0; at < time.order.rows.size(); ++at) {
    if (copies[time.order.rows[at]]) {
      removed.Add(time.order.lines[at]);
    } else {
      kept.push_back(at);
    }
  }
  NoteCopies(removed, remarks);
  const auto keep = [&](auto&... values) { ((values = Gathered(values, kept)), ...); };
  keep(time.order.rows, time.order.lines, time.instants, time.times, time.offsets, groups.places);
}

// The names of the columns that tell the repeats apart, or nothing.
std::vector<std::string> FindDistinguishingColumns(const Layout& layout, const CellColumns& columns,
                                                   const RepeatRules& rules,
                                                   const Repeats& repeats) {
  // A series comes back at other times, and the number of an order does not.
  const Index most_series =
      std::max(repeats.rows / 4, std::min(repeats.rows / 2, 2 * repeats.largest));
  const Index slips = std::max(repeats.rows / 100, std::min<Index>(3, repeats.rows / 20));
  return layout.Labels(FindKeyColumns(layout, columns, rules.taken, repeats.clashes,
                                      {.most_series = most_series, .most_repeats = slips}));
}

// Writes names as 'shop', 'floor' and 'product'.
std::string QuotedTogether(std::span<const std::string> names) {
  return names.size() == 1
             ? Quoted(names[0])
             : Concat(QuotedList(names.first(names.size() - 1)), " and ", Quoted(names.back()));
}

std::string Remedy(std::span<const std::string> key, const RepeatRules& rules,
                   std::string_view noun) {
  if (key.empty()) {
    return Concat(
        ", and no columns tell those rows apart; make one row of each ", noun,
        ", as a pivot table does, or take every row as a step, in the file's order, with ",
        Setting("time", "none"));
  }
  const std::string flags = GroupFlags(key);
  const std::string cause = Concat(", once for each ", QuotedTogether(key));
  if (rules.stored)
    return Concat(cause,
                  "; the sweep's own data had no such series, so give it one at a time, or run a "
                  "new sweep with",
                  flags);
  std::vector<std::string> all = rules.groups;
  Append(all, key);
  return Concat(cause, "; add", flags, " (in a spec, data.group: ",
                all.size() == 1 ? QuotedList(all) : Concat("[", QuotedList(all), "]"), ")");
}

std::string Describe(const Repeats& repeats, const TimeColumn& time,
                     std::span<const std::string> key, const RepeatRules& rules) {
  const bool dates =
      !time.times.empty() && std::ranges::all_of(time.times, [](Index t) { return t % kDay == 0; });
  const std::string_view noun = dates ? "date" : "time";
  const bool evenly = repeats.largest * std::ssize(repeats.clashes) == std::ssize(time.instants);
  return Concat(evenly ? "each " : "a ", noun, " appears ", evenly ? "" : "up to ",
                FormatCount(repeats.largest, "time"),
                rules.groups.empty() ? "" : " in one " + QuotedTogether(rules.groups),
                Remedy(key, rules, noun));
}

// Notes the few repeats within groups. NoteRepeatedTimes notes those of a table with no groups.
void NoteSlips(const Repeats& repeats, const TimeColumn& time, const Table::Words& groups,
               Remarks& remarks) {
  if (repeats.clashes.empty() || groups.places.empty()) return;
  const Clash& first = repeats.clashes.front();
  remarks.Note(
      time.order.lines[std::ranges::find(time.order.rows, first.rows[1]) - time.order.rows.begin()],
      "the time is repeated in ", FormatCount(repeats.count(), "row"), ", first here in series ",
      Quoted(groups.words->at(first.group)), "; each is kept as a step of its own");
}

}  // namespace

void SettleRepeats(const Layout& layout, const AllColumns& all_columns, const RepeatRules& rules,
                   TimeColumn& time, Table::Words& groups, Remarks& remarks) {
  Repeats repeats = FindRepeats(time, groups);
  if (repeats.clashes.empty()) return;
  if (!time.times.empty() && time.offsets.empty() && repeats.largest == 2) {
    UnfoldHourlyRows(groups.places, time.instants);
    repeats = FindRepeats(time, groups);
    if (repeats.clashes.empty()) return;
  }
  const CellColumns& columns = all_columns();
  RemoveCopies(FindCopies(layout, columns, repeats.clashes), time, groups, remarks);
  repeats = FindRepeats(time, groups);

  const bool throughout = repeats.count() > MostStrays(std::ssize(time.instants));
  const std::vector<std::string> key =
      throughout || repeats.long_run ? FindDistinguishingColumns(layout, columns, rules, repeats)
                                     : std::vector<std::string>();
  if (!throughout && key.empty()) {
    NoteSlips(repeats, time, groups, remarks);
    return;
  }
  // A count that starts again has a refusal of its own.
  if (key.empty() && time.starts_again && groups.places.empty()) return;
  const std::string problem = Describe(repeats, time, key, rules);
  if (rules.refuses) throw remarks.Refusal(0, problem);
  remarks.Note(0, problem);
}

}  // namespace trawl::ingest
