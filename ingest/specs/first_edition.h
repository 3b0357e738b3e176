#pragma once

#include <filesystem>

#include "trawl/v1/spec.pb.h"

namespace trawl::ingest {

// True if `stored` differs from `spec`, but is what the first release made of the same file. That
// release took 3e6 for a real, preferred `min_iter` to `max_iter`, and swept idle parameters. A
// sweep that it left unfinished can go on only under the spec that it stored.
bool IsFirstEditionOf(const v1::Spec& stored, v1::Spec spec, const std::filesystem::path& file);

}  // namespace trawl::ingest
