#pragma once

#include <filesystem>

#include "cli/readers/data/collection.h"

namespace trawl::cli {

// The format of sktime, aeon and the UEA archive: a case on each line. Throws BadInput.
void CollectTs(const std::filesystem::path& path, Collection& collection);

}  // namespace trawl::cli
