#pragma once

#include <string>

#include "cli/readers/table/number_column.h"
#include "cli/readers/table/table.h"

namespace trawl::cli {

// Empty for a gap. "1.0" is the class "1". Among numbers, any usual spelling of a gap is one. Among
// words, "none" or "NA" may well be a class, so only "NaN" and the dialect's markers are.
std::string ClassIn(std::string_view cell, bool among_numbers, const Dialect& dialect);

Table::Words ReadClasses(const Cells& cells, const RowOrder& order, const ColumnLayout& column,
                         const Dialect& dialect);

// Throws BadInput for an empty cell.
Table::Words ReadGroups(const Cells& cells, const RowOrder& order, const std::string& name,
                        const Remarks& remarks);

}  // namespace trawl::cli
