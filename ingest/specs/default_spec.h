#pragma once

#include <optional>
#include <string>

#include "common/base/text.h"
#include "common/data/dataset.h"
#include "ingest/datasets/request.h"

namespace trawl::ingest {

struct DefaultSweepOptions {
  Index cores = 1;
  std::optional<Seconds> budget;  // It covers the reading, the search and the final forecast.
  std::optional<SplitRule> split;
  Index seed = 0;
};

// The YAML of a sweep that suits a data set whose season and split are set. With no budget, it is a
// grid that those cores finish within two minutes. With one, it is a random search that ends, with
// its final forecast, within that time on however many workers there are.
std::string DefaultSpecText(const DataRequest& request, const Dataset& dataset,
                            const DefaultSweepOptions& options);

}  // namespace trawl::ingest
