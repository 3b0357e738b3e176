#pragma once

#include <string>

#include "cli/readers/data/request.h"

namespace trawl::cli {

// The text of a spec whose sweep takes about a minute on that many cores, or less for a short
// series. It depends on nothing else, so the same command continues the same sweep.
std::string DefaultSpecText(const DataRequest& request, const DatasetShape& shape, Index cores);

}  // namespace trawl::cli
