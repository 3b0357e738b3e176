#pragma once

#include <cstdint>
#include <iostream>

#include "client/view/json.h"

// The answers of the short commands, for people and for programs.
namespace trawl::cli {

enum class Format : std::uint8_t { kTable, kCsv, kJson };

void PrintText(const client::TableInspection& inspection, std::ostream& out);
void PrintText(const client::CorpusInspection& inspection, std::ostream& out);
void PrintText(const v1::Sweep& sweep, std::ostream& out);
void PrintText(const v1::ListSweepsResponse& list, std::ostream& out);
void PrintText(const v1::ListWorkersResponse& list, std::ostream& out);
void PrintText(const client::SweepPlan& sweep_plan, std::ostream& out);

void PrintSummary(const auto& summary, Format format) {
  if (format == Format::kJson) {
    client::WriteJson(summary, std::cout);
  } else {
    PrintText(summary, std::cout);
  }
}

}  // namespace trawl::cli
