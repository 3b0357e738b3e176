#pragma once

#include <functional>
#include <span>
#include <string>

#include "worker/programs/outputs.h"
#include "worker/programs/project_layout.h"

// What is saved from a run's folder once its program has finished.
namespace trawl::worker {

struct Harvest {
  Outputs outputs;
  std::string remark;  // For the log. It names what the run wrote and does not keep.
};

// Chooses the outputs among what the run itself wrote. With no `patterns`, that is everything but
// data and hidden files. It takes from the run's folder what the run was given, so call it once.
Harvest CollectHarvest(const ProjectLayout& layout, std::span<const std::string> patterns);

// Moves a folder of data that the run made into the project, if the project has none of that name,
// so that later runs need not download it again. The folder appears whole or not at all.
void ShareDownloads(const ProjectLayout& layout, const std::function<void()>& on_progress);

}  // namespace trawl::worker
