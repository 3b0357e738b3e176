#pragma once

#include <filesystem>

#include "cli/readers/data/collection.h"

// docs/classify.md and docs/label.md give the shapes. Both throw BadInput.
namespace trawl::cli {

void CollectNpz(const std::filesystem::path& path, Collection& collection);
void CollectMat(const std::filesystem::path& path, Collection& collection);

}  // namespace trawl::cli
