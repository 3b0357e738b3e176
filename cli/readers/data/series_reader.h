#pragma once

#include "cli/readers/data/request.h"
#include "common/dataset/dataset.h"

namespace trawl::cli {

// For a forecast. The data set's own `reading` is left empty. Throws BadInput.
Read<Dataset> ReadSeries(const DataRequest& request);

}  // namespace trawl::cli
