#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace trawl::cli {

// Users' text as a cell that stays text: quoted if need be, and never a formula.
std::string TextCell(std::string_view raw);
// The same, but a name such as "-1" stays a plain number.
std::string NameCell(std::string_view raw);

// Empty for no number.
std::string NumberCell(std::optional<double> value);

}  // namespace trawl::cli
