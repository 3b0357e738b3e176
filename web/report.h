#pragma once

#include <string>
#include <vector>

#include "client/session/session.h"

namespace trawl::web {

// The saved page: one HTML file that asks for no other.
struct Report {
  static constexpr Index kMostBytes = 25'000'000;

  std::string html;
  std::vector<std::string> findings;  // The selected trial's headline, its details, and any hints.
};

// The page opens on the selected trial, whose model may have to be trained.
Report MakeReport(client::Session& session, const client::Selection& selection);

}  // namespace trawl::web
