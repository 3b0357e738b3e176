#pragma once

#include <string_view>
#include <vector>

#include "worker/programs/metric_line.h"

// Reads the lines that a program writes. A value is read only if it has one meaning: "1,234" could
// be a thousand or about one. Nested names are joined by dots. `metric` is the sweep's metric,
// whose name may hold any characters.
namespace trawl::worker {

// Reads a JSON object that ends the line, and every `name=value` among the other words.
MetricLine ReadAssigned(std::string_view line, std::string_view metric = {});

// Reads a Python dictionary, and every `name: value` before it. A name is all the words that lead
// up to its colon, so "best val loss: 1" gives nothing to "val loss" or to "loss".
MetricLine ReadLabelled(std::string_view line, std::string_view metric = {});

// Reads a line of the metrics file, and then its summary if it has one. Returns nothing if the line
// is no JSON object.
std::vector<MetricLine> ReadLogged(std::string_view line);

}  // namespace trawl::worker
