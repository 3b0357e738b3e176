#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "ingest/project/project.h"

namespace trawl::ingest {

// The files of a project that differ from those of a stored sweep, as sorted paths.
struct ProjectChanges {
  // These make it another program, whose results cannot be ranked with the sweep's.
  std::vector<std::string> essential;
  // The sweep can go on with its own copies of these.
  std::vector<std::string> other;
};

// A new file is a change only if the spec names or selects it. Throws BadInput if `bundle` is
// malformed.
ProjectChanges FindChanges(const Project& project, std::string_view bundle);

}  // namespace trawl::ingest
