// Trawl's search, for bench/search.py to drive.
//
// usage: suggester SPEC_TEXT
//
// For each line "ask" of its input, it prints the next point and the processor seconds that
// choosing it took, as JSON. A line "tell NUMBER SCORE" gives the result of a point, from 0.

#include <ctime>
#include <iostream>
#include <nlohmann/json.hpp>
#include <span>
#include <string>

#include "common/base/error.h"
#include "common/os/run_main.h"
#include "common/spec/values.h"
#include "coordinator/search/searcher.h"
#include "ingest/specs/spec_reader.h"

namespace trawl::bench {
namespace {

int Main(std::span<char*> arguments) {
  using coordinator::Merit;
  if (arguments.size() != 2) throw BadInput("usage: suggester SPEC_TEXT");
  const auto search = coordinator::MakeSearcher(ingest::ParseSpec(arguments[1], "spec").spec);
  Index asked = 0;
  for (std::string command; std::cin >> command;) {
    if (command == "tell") {
      Index number = 0;
      Merit merit{.tier = Merit::Tier::kScored};
      std::cin >> number >> merit.score;
      search->Tell(number, merit);
      continue;
    }
    const std::clock_t start = std::clock();
    const v1::Point point = search->Ask(asked);
    search->Begin(asked++, point);
    nlohmann::json answer{{"seconds", static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC}};
    for (const auto& [name, value] : point.values()) answer["point"][name] = ToJson(value);
    std::cout << answer << '\n';
  }
  return 0;
}

}  // namespace
}  // namespace trawl::bench

int main(int argc, char** argv) {
  return trawl::RunMain([&] { return trawl::bench::Main({argv, argv + argc}); });
}
