#include "cli/readers/table/word_column.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <unordered_map>

#include "cli/readers/table/amounts.h"
#include "common/base/text.h"

namespace trawl::cli {
namespace {

// `spell` gives a cell's word, which is empty for a gap.
Table::Words ReadWords(const Cells& cells, const RowOrder& order, const auto& spell) {
  const auto words = std::make_shared<std::vector<std::string>>();
  Table::Words column{.words = words};
  std::unordered_map<std::string, std::int32_t> places{{"", -1}};
  std::vector<Index> in_file_order = order.rows;
  std::ranges::sort(in_file_order);
  std::vector<std::int32_t> place_of(cells.size());
  for (const Index row : in_file_order) {
    const auto [entry, added] = places.try_emplace(spell(cells[row]), words->size());
    if (added) words->push_back(entry->first);
    place_of[row] = entry->second;
  }
  column.places.reserve(order.rows.size());
  for (const Index row : order.rows) column.places.push_back(place_of[row]);
  return column;
}

}  // namespace

std::string ClassIn(std::string_view cell, bool among_numbers, const Dialect& dialect) {
  std::string word(cell);
  if (cell.find_first_of(".,") != std::string_view::npos) {
    const std::optional<double> number =
        cell.ends_with(",0") ? ParseAmount(cell, ',') : ParseReal(cell);
    if (number && *number == std::floor(*number)) word = FormatNumber(*number);
  }
  const bool marked = std::ranges::any_of(
      dialect.missing, [&](const std::string& marker) { return marker == cell || marker == word; });
  return marked || (among_numbers ? IsGap(cell) : Lowercase(cell) == "nan") ? "" : word;
}

Table::Words ReadClasses(const Cells& cells, const RowOrder& order, const ColumnLayout& column,
                         const Dialect& dialect) {
  return ReadWords(cells, order,
                   [&](std::string_view cell) { return ClassIn(cell, column.amounts, dialect); });
}

Table::Words ReadGroups(const Cells& cells, const RowOrder& order, const std::string& name,
                        const Remarks& remarks) {
  Table::Words groups =
      ReadWords(cells, order, [](std::string_view cell) { return std::string(cell); });
  if (const auto gap = std::ranges::find(groups.places, -1); gap != groups.places.end()) {
    throw remarks.Refusal(order.lines[gap - groups.places.begin()], "column ", Quoted(name),
                          " is empty, so this row is in no group; fill it in, or remove the row");
  }
  return groups;
}

}  // namespace trawl::cli
