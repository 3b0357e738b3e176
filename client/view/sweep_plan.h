#pragma once

#include <optional>

#include "ingest/project/project.h"
#include "trawl/v1/client.pb.h"

namespace trawl::client {

// What `trawl plan` shows.
struct SweepPlan {
  v1::PlanSweepResponse work;
  std::optional<ingest::Project> project;  // Only a program has one.
};

}  // namespace trawl::client
