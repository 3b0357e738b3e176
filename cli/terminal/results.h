#pragma once

#include <memory>
#include <ostream>
#include <set>
#include <string>

#include "cli/terminal/summaries.h"
#include "client/session/client.h"

namespace trawl::cli {

// The table has each run's best trial, the verdict against the baseline, and what went wrong.
std::unique_ptr<client::ResultsWriter> MakeTableWriter(const v1::Sweep& sweep, std::ostream& out);
// The CSV has every trial, in numbers that read back exactly. `metrics` join the best trial's.
std::unique_ptr<client::ResultsWriter> MakeCsvWriter(const v1::Sweep& sweep, std::ostream& out,
                                                     const std::set<std::string>& metrics);

void PrintResults(client::Client& client, const std::string& sweep, Format format);
void PrintImportance(client::Client& client, const std::string& sweep, Format format);
// Prints each epoch's metrics as CSV: those of the selected trial's run, or else of every run.
void PrintHistory(client::Client& client, const client::Selection& selection);

}  // namespace trawl::cli
