#include "ingest/tables/key_columns.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <tuple>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "ingest/cells/amounts.h"
#include "ingest/tables/column_roles.h"

namespace trawl::ingest {
namespace {

// Every choice of up to three of this many columns is tried.
constexpr std::size_t kMostColumns = 16;

// How well a column serves as a name, from best to worst.
enum class KeyKind : std::uint8_t { kName, kCount, kMeasurement };

struct KeyColumn {
  std::size_t place = 0;
  KeyKind kind = KeyKind::kName;
  bool numeric = false;
  std::vector<std::int32_t> codes;  // A number for each value, in the order of the clashes' rows.
};

// Whole numbers are ids if their name says so, or if they use most of their range.
KeyKind KindOf(const Layout& layout, std::size_t place,
               const std::unordered_map<std::string_view, std::int32_t>& values) {
  const ColumnLayout& column = layout.columns[place];
  if (NumbersRows(layout, place) || NamesTimePart(column)) return KeyKind::kMeasurement;
  if (!column.values() || NamesIdentifier(column)) return KeyKind::kName;
  double least = INFINITY;
  double most = 0;
  for (const auto& [cell, code] : values) {
    const double number = std::abs(ParseReal(cell).value_or(NAN));
    if (number != std::floor(number)) return KeyKind::kMeasurement;
    least = std::min(least, number);
    most = std::max(most, number);
  }
  return most - least < 1.5 * static_cast<double>(values.size()) ? KeyKind::kName : KeyKind::kCount;
}

// Returns nothing for a column that is constant, or that has more values than there may be series.
std::optional<KeyColumn> Encode(const Layout& layout, std::size_t place, const Cells& cells,
                                std::span<const Clash> clashes, Index most_series) {
  KeyColumn candidate{.place = place, .numeric = layout.columns[place].amounts};
  std::unordered_map<std::string_view, std::int32_t> values;
  for (const Clash& clash : clashes) {
    for (const Index row : clash.rows)
      candidate.codes.push_back(values.try_emplace(cells[row], values.size()).first->second);
    if (std::ssize(values) > most_series) return std::nullopt;
  }
  if (values.size() < 2) return std::nullopt;
  candidate.kind = KindOf(layout, place, values);
  return candidate;
}

using Choice = std::vector<const KeyColumn*>;

struct Key {
  Choice columns;
  Index series = 0;
  Index repeats = 0;
};

class Search {
 public:
  Search(std::span<const Clash> clashes, KeyLimits limits) : clashes_(clashes), limits_(limits) {}

  // Tries `chosen` with each choice of at most `more` of `rest`.
  void Extend(const Choice& chosen, std::span<const KeyColumn> rest, int more) {
    for (std::size_t c = 0; c < rest.size() && more > 0; ++c) {
      Choice choice = chosen;
      choice.push_back(&rest[c]);
      const std::optional<Index> repeats = Repeats(choice);
      if (repeats) Keep(choice, *repeats);
      if (repeats != 0) Extend(choice, rest.subspan(c + 1), more - 1);
    }
  }

  // Drops from `choice` each column that the others make needless, the last first.
  void Reduce(Choice choice) {
    const std::optional<Index> repeats = Repeats(choice);
    if (!repeats) return;
    for (Index c = std::ssize(choice) - 1; c >= 0 && choice.size() > 1; --c) {
      Choice fewer = choice;
      fewer.erase(fewer.begin() + c);
      if (Repeats(fewer) == repeats) choice = std::move(fewer);
    }
    Keep(choice, *repeats);
  }

  Places Best() const {
    if (keys_.empty()) return {};
    const Index fewest = std::ranges::min_element(keys_, {}, &Key::series)->series;
    // A column that changes within a series cuts it into pieces.
    const auto rank = [fewest](const Key& key) {
      const KeyKind worst = std::ranges::max(key.columns, {}, &KeyColumn::kind)->kind;
      return std::tuple(2 * key.series > 3 * fewest, worst, key.repeats > 0, key.columns.size(),
                        std::ranges::count_if(key.columns, &KeyColumn::numeric));
    };
    Places places =
        Transformed(std::ranges::min_element(keys_, {}, rank)->columns, &KeyColumn::place);
    std::ranges::sort(places);
    return places;
  }

 private:
  // Two series share a hash too rarely to matter, since the result is only a choice of columns.
  static std::uint64_t Hash(const Choice& choice, const Clash& clash, std::size_t row) {
    constexpr std::uint64_t kOddMultiplier = 0x9E3779B97F4A7C15;
    auto hash = static_cast<std::uint64_t>(clash.group);
    for (const KeyColumn* column : choice)
      hash = (hash * kOddMultiplier) + static_cast<std::uint64_t>(column->codes[row]);
    return hash;
  }

  // Returns nothing as soon as there are too many.
  std::optional<Index> Repeats(const Choice& choice) const {
    Index repeats = 0;
    std::size_t row = 0;
    std::vector<std::uint64_t> hashes;
    for (const Clash& clash : clashes_) {
      hashes.resize(clash.rows.size());
      for (std::uint64_t& hash : hashes) hash = Hash(choice, clash, row++);
      std::ranges::sort(hashes);
      repeats += std::ssize(std::ranges::unique(hashes));
      if (repeats > limits_.most_repeats) return std::nullopt;
    }
    return repeats;
  }

  void Keep(const Choice& choice, Index repeats) {
    std::unordered_set<std::uint64_t> series;
    std::size_t row = 0;
    for (const Clash& clash : clashes_) {
      for (const std::size_t end = row + clash.rows.size(); row < end; ++row)
        series.insert(Hash(choice, clash, row));
      if (std::ssize(series) > limits_.most_series) return;
    }
    keys_.push_back({.columns = choice, .series = std::ssize(series), .repeats = repeats});
  }

  std::span<const Clash> clashes_;
  KeyLimits limits_;
  std::vector<Key> keys_;
};

}  // namespace

Places FindKeyColumns(const Layout& layout, const CellColumns& columns, const Places& taken,
                      std::span<const Clash> clashes, KeyLimits limits) {
  std::vector<KeyColumn> usable;
  for (const auto& [place, cells] : columns) {
    if (Contains(taken, place)) continue;
    std::optional<KeyColumn> candidate = Encode(layout, place, cells, clashes, limits.most_series);
    if (!candidate) continue;
    const auto at = std::ranges::upper_bound(usable, candidate->kind, {}, &KeyColumn::kind);
    usable.insert(at, *std::move(candidate));
    if (usable.size() > kMostColumns) usable.pop_back();
  }
  Search search(clashes, limits);
  search.Extend({}, usable, 3);
  Choice names;
  for (const KeyColumn& candidate : usable) {
    if (candidate.kind == KeyKind::kName) names.push_back(&candidate);
  }
  if (names.size() > 3) search.Reduce(names);
  return search.Best();
}

}  // namespace trawl::ingest
