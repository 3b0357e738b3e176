#include "ingest/tables/turns.h"

#include <algorithm>
#include <cmath>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "common/base/text.h"
#include "ingest/tables/column_roles.h"
#include "ingest/time/times.h"

namespace trawl::ingest {
namespace {

constexpr std::size_t kMostTurnColumns = 3;
// A series has at least this many rows on average.
constexpr Index kLeastRows = 5;
// The rows of a longer table are judged by this many at its end.
constexpr Index kMostRows = 100'000;

// Whether the first rows hold a few values, which change in at least a third of them.
bool Alternates(const std::vector<std::string>& sample) {
  Index changes = 0;
  for (std::size_t row = 1; row < sample.size(); ++row)
    changes += sample[row] != sample[row - 1] ? 1 : 0;
  return changes > 0 && 3 * changes >= std::ssize(sample) &&
         kLeastRows * CountDistinct(sample) <= sample.size();
}

// How the target moves from row to row, and from row to row of one name.
struct Turns {
  Index rows = 0;
  Index series = 0;  // The series that the names would make.
  Index groups = 0;
  Index changes = 0;  // How often the name changes from one row of a group to the next.
  double moves = 0;
  double moves_within_names = 0;
};

Turns Measure(const Table& table, const Cells& names, const RowOrder& order) {
  const std::vector<double>& target = table.columns[0].values;
  std::unordered_map<std::int32_t, Index> last_of_group;
  std::map<std::pair<std::int32_t, std::string_view>, Index> last_of_name;
  Turns turns;
  for (Index at = std::max<Index>(table.rows - kMostRows, 0); at < table.rows; ++at) {
    if (std::isnan(target[at])) continue;
    const std::int32_t group = table.groups.places.empty() ? 0 : table.groups.places[at];
    const std::string_view name = names[order.rows[at]];
    const Index before = std::exchange(last_of_group.try_emplace(group, at).first->second, at);
    const Index namesake =
        std::exchange(last_of_name.try_emplace({group, name}, at).first->second, at);
    ++turns.rows;
    turns.changes += names[order.rows[before]] != name ? 1 : 0;
    turns.moves += std::abs(target[at] - target[before]);
    turns.moves_within_names += std::abs(target[at] - target[namesake]);
  }
  turns.series = std::ssize(last_of_name);
  turns.groups = std::ssize(last_of_group);
  return turns;
}

// Whether the names only restate a part of the time, as those of weekdays or seasons do.
bool FollowsCalendar(const Table& table, const Cells& names, const RowOrder& order) {
  const auto decides = [&](const auto& part_of) {
    std::unordered_map<Index, std::string_view> name_of_part;
    for (Index at = 0; at < std::min(table.rows, kMostRows); ++at) {
      const std::string_view name = names[order.rows[at]];
      if (name_of_part.try_emplace(part_of(table.times[at]), name).first->second != name)
        return false;
    }
    return true;
  };
  const auto month = [](Index time) { return unsigned{MonthOf(DayOf(time)).month()}; };
  const auto weekday = [](Index time) { return WholePeriods(kDay, Within(kWeek, time)); };
  return !table.times.empty() && (decides(month) || decides(weekday));
}

}  // namespace

Places PossibleSeriesNames(const Layout& layout, std::span<const std::size_t> taken) {
  Places places;
  for (std::size_t place = 0; place < layout.columns.size() && places.size() < kMostTurnColumns;
       ++place) {
    const ColumnLayout& column = layout.columns[place];
    const bool names = (!column.values() && !column.flags) || NamesIdentifier(column);
    if (names && !Contains(taken, place) && (NamesSubject(column) || Alternates(column.sample)))
      places.push_back(place);
  }
  return places;
}

void NoteTurns(const Table& table, const Layout& layout, const CellColumns& columns,
               std::span<const std::size_t> places, const RowOrder& order, Remarks& remarks) {
  for (const std::size_t place : places) {
    const Cells& names = columns.at(place);
    const Turns turns = Measure(table, names, order);
    if (turns.series == turns.groups || kLeastRows * turns.series > turns.rows) continue;
    const bool in_rotation = 20 * turns.changes >= 19 * (turns.rows - turns.groups);
    const bool apart = 2 * turns.moves_within_names < turns.moves;
    if (!NamesSubject(layout.columns[place]) &&
        (!(in_rotation || apart) || FollowsCalendar(table, names, order)))
      continue;
    const std::string name = layout.Label(place);
    remarks.Note(0, "rows with different values of ", Quoted(name),
                 " take turns, and are read as one series; if each is a series of its own, add",
                 GroupFlags({&name, 1}), " (in a spec, data.group)");
    return;
  }
}

}  // namespace trawl::ingest
