#pragma once

#include <string>

#include "cli/readers/table/number_column.h"
#include "cli/readers/table/table.h"

namespace trawl::cli {

// Among numbers, "1.0" is the class "1" and "NA" is a gap. Among words, "none" may well be a class,
// so only an empty cell or one of the dialect's markers is a gap.
Table::Words ReadClasses(const Cells& cells, const RowOrder& order, const ColumnLayout& column,
                         const Dialect& dialect);

// Throws BadInput for an empty cell.
Table::Words ReadGroups(const Cells& cells, const RowOrder& order, const std::string& name,
                        const Remarks& remarks);

}  // namespace trawl::cli
