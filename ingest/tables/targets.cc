#include "ingest/tables/targets.h"

#include <algorithm>
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "common/base/text.h"
#include "common/data/dataset.h"
#include "ingest/tables/column_roles.h"

namespace trawl::ingest {
namespace {

using NameList = std::vector<std::string>;

// A column whose first rows are empty may be a series that begins later.
bool MayHoldNumbers(const ColumnLayout& column) {
  const bool named =
      !column.name.empty() || (!column.headings.empty() && !column.headings.back().empty());
  return column.amounts || (column.sample.empty() && named);
}

// A column's headings joined by "/", without those of the rows for which `skips` is true.
std::string JoinedHeadings(const ColumnLayout& column, const auto& skips) {
  std::string joined;
  for (std::size_t row = 0; row < column.headings.size(); ++row) {
    if (!skips(row) && !column.headings[row].empty())
      joined += (joined.empty() ? "" : "/") + column.headings[row];
  }
  return joined;
}

// The columns of numbers that have this heading in any row of the header, or these headings.
Places Under(const Layout& layout, const std::string& heading) {
  const std::string wanted = Folded(heading);
  const auto skips_none = [](std::size_t /*row*/) { return false; };
  return Filtered(Iota(layout.columns.size()), [&](std::size_t place) {
    const ColumnLayout& column = layout.columns[place];
    return !column.headings.empty() && MayHoldNumbers(column) &&
           (Contains(column.headings, wanted, Folded) ||
            Folded(JoinedHeadings(column, skips_none)) == wanted);
  });
}

bool AreDistinct(const NameList& names) {
  return !Contains(names, "") && CountDistinct(names) == names.size();
}

// Names the columns at `places` by the rows of the header in which they differ.
NameList DistinctHeadings(const Layout& layout, const Places& places) {
  const NameList& first = layout.columns[places[0]].headings;
  std::vector<bool> same(first.size(), places.size() > 1);
  for (const std::size_t place : places) {
    for (std::size_t row = 0; row < first.size(); ++row)
      same[row] = same[row] && layout.columns[place].headings[row] == first[row];
  }
  return Transformed(places, [&](std::size_t place) {
    return JoinedHeadings(layout.columns[place], [&](std::size_t row) { return same[row]; });
  });
}

// Names series by the header's main row if that tells them apart, or by all its rows, or by number.
NameList SeriesNames(const Layout& layout, const Places& places) {
  NameList names =
      Transformed(places, [&](std::size_t place) { return layout.columns[place].name; });
  if (AreDistinct(names) && names.size() > 1) return names;
  names = DistinctHeadings(layout, places);
  return AreDistinct(names) ? names : layout.Labels(places);
}

// The columns that one name stands for in a header of several rows. It is empty for a name that
// needs no more than the header's main row.
Places SharingHeading(const Layout& layout, const std::string& name) {
  Places places = Under(layout, name);
  if (places.empty() || !AreDistinct(DistinctHeadings(layout, places))) return {};
  return places.size() > 1 || !layout.Has(name) ? places : Places();
}

Places FindSeveral(const Layout& layout, std::span<const std::string> names, bool lenient,
                   Remarks& remarks) {
  // Thousands of columns may be named, so those spelt exactly are looked up without a search.
  std::unordered_map<std::string, std::size_t> by_name;
  const NameList labels = layout.Labels();
  for (std::size_t place = 0; place < labels.size(); ++place) {
    if (labels[place] == layout.columns[place].name) by_name[labels[place]] = place;
  }
  Places places;
  NameList lacking;
  for (const std::string& name : names) {
    const auto found = by_name.find(name);
    if (found != by_name.end() && layout.columns[found->second].headings.empty()) {
      places.push_back(found->second);
    } else if (const Places shared = SharingHeading(layout, name); !shared.empty()) {
      Append(places, shared);
    } else if (lenient && !layout.Has(name)) {
      lacking.push_back(name);
    } else {
      places.push_back(layout.Find(Trimmed(name), remarks));
    }
  }
  if (places.empty()) return {layout.Find(names[0], remarks)};
  if (!lacking.empty())
    remarks.Note(layout.header_line, "of the sweep's targets, this file lacks ",
                 SomeQuoted(lacking));
  return places;
}

}  // namespace

Targets FindTargets(const Layout& layout, std::span<const std::string> names, bool lenient,
                    Remarks& remarks) {
  Targets targets{.name = std::string(kValueColumn)};
  if (Contains(names, "*") && !layout.Has("*")) {
    if (names.size() > 1)
      throw remarks.Refusal(0,
                            "the target '*' is every column of numbers; name no other beside it");
    targets.every = true;
  } else if (names.size() > 1) {
    targets.places = FindSeveral(layout, names, lenient, remarks);
    targets.series = SeriesNames(layout, targets.places);
  } else if (targets.places = SharingHeading(layout, names[0]); !targets.places.empty()) {
    targets.series = DistinctHeadings(layout, targets.places);
    const NameList& headings = layout.columns[targets.places[0]].headings;
    const auto spelt = std::ranges::find(headings, Folded(names[0]), Folded);
    if (spelt != headings.end()) targets.name = *spelt;
  } else {
    targets.places = {layout.Find(Trimmed(names[0]), remarks)};
  }
  return targets;
}

void AddEveryColumn(const Layout& layout, std::span<const std::size_t> taken, Targets& targets,
                    const Remarks& remarks) {
  const std::unordered_set<std::size_t> skipped(taken.begin(), taken.end());
  for (std::size_t place = 0; place < layout.columns.size(); ++place) {
    const ColumnLayout& column = layout.columns[place];
    if (MayHoldNumbers(column) && !column.dates && !skipped.contains(place) &&
        !NamesTimePart(column) && !NumbersRows(layout, place))
      targets.places.push_back(place);
  }
  if (targets.places.empty()) {
    throw remarks.Refusal(
        0,
        "the target '*' finds no column of numbers that is not a time, a group, an input "
        "or the rows' numbers; name a column with ",
        Setting("target", "COLUMN"));
  }
  targets.series = SeriesNames(layout, targets.places);
}

Places FindInputOfEach(const Layout& layout, const Targets& targets, const std::string& name,
                       const Remarks& remarks) {
  const Places shared = targets.series.empty() ? Places() : SharingHeading(layout, name);
  if (shared.size() < 2) {
    const std::size_t place = shared.empty() ? layout.Find(Trimmed(name), remarks) : shared[0];
    Places same(std::max<std::size_t>(targets.places.size(), 1), place);
    return same;
  }
  std::unordered_map<std::string, std::size_t> by_series;
  for (std::string& series : DistinctHeadings(layout, shared))
    by_series.try_emplace(std::move(series), shared[by_series.size()]);
  Places places;
  for (const std::string& series : targets.series) {
    const auto own = by_series.find(series);
    if (own == by_series.end()) {
      throw remarks.Refusal(layout.header_line, "series ", Quoted(series), " has no column under ",
                            Quoted(name), "; add one, or leave that input out");
    }
    places.push_back(own->second);
  }
  return places;
}

void StackSeries(std::span<const ColumnSeries> series, std::span<const std::string> names,
                 Table& table, Remarks& remarks) {
  std::vector<const ColumnSeries*> kept;
  NameList empty;
  for (const ColumnSeries& one : series) {
    if (std::ranges::all_of(table.columns[one.columns[0]].values, IsMissing)) {
      empty.push_back(one.name);
    } else {
      kept.push_back(&one);
    }
  }
  if (kept.empty())
    throw remarks.Refusal(0, "there are no values in ", SomeQuoted(empty),
                          "; choose other targets");
  if (!empty.empty())
    remarks.Note(0, "left out ", SomeQuoted(empty), ", in which there are no numbers");
  const Index count = std::ssize(kept);
  if (table.rows * count * std::ssize(names) > Dataset::kMostValues) {
    throw remarks.Refusal(
        0, "its ", FormatCount(count), " targets and their inputs pass the limit of ",
        FormatCount(Dataset::kMostValues, "value"), "; use fewer rows, targets or features");
  }

  std::vector<Table::Column> columns;
  for (std::size_t c = 0; c < names.size(); ++c) {
    Table::Column& column = columns.emplace_back(table.columns[kept[0]->columns[c]]);
    column.name = names[c];
    column.values.reserve(table.rows * count);
    for (const ColumnSeries* one : std::span(kept).subspan(1))
      Append(column.values, table.columns[one->columns[c]].values);
  }
  table.columns = std::move(columns);

  const bool grouped = !table.groups.places.empty();
  const auto words = std::make_shared<NameList>();
  for (const std::string& group : grouped ? *table.groups.words : NameList(1)) {
    for (const ColumnSeries* one : kept)
      words->push_back(grouped ? Concat(group, "/", one->name) : one->name);
  }
  const Table::Words groups = std::exchange(table.groups, {.words = words});
  const std::vector<Index> times = std::exchange(table.times, {});
  const std::vector<std::int32_t> offsets = std::exchange(table.offsets, {});
  table.groups.places.reserve(table.rows * count);
  table.times.reserve(times.size() * count);
  for (Index s = 0; s < count; ++s) {
    Append(table.times, times);
    Append(table.offsets, offsets);
    for (Index row = 0; row < table.rows; ++row)
      table.groups.places.push_back(
          static_cast<std::int32_t>((grouped ? groups.places[row] * count : 0) + s));
  }
  table.rows *= count;
}

}  // namespace trawl::ingest
