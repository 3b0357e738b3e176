#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "cli/readers/data/request.h"
#include "cli/readers/table/table.h"

namespace trawl::cli {

// Rows that belong together: a table, or one of its groups.
struct Stretch {
  std::string name;  // The file's within a folder, and the group's; empty for a lone table.
  Table table;
};

// The tables of a file or a folder, each parted into its groups. Their columns are the features,
// after a forecast's target; any other target is read as classes. With no features, a task with
// classes takes every other column of numbers, and `reading` then names them. Throws BadInput.
std::vector<Stretch> ReadStretches(const std::filesystem::path& path, Reading& reading,
                                   std::vector<std::string>& notes);

// Adds a table's notes, until there are too many to read.
void AddNotes(std::vector<std::string> more, std::vector<std::string>& notes);

}  // namespace trawl::cli
