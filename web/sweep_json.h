#pragma once

#include <string>

#include "client/session/client.h"
#include "client/session/destination.h"
#include "client/view/importance.h"

// The small parts of the page's data. Each is named for its type in page/data.ts.
namespace trawl::web {

// A sweep's state and verdict, from its description alone. `has_final` says whether its final
// forecast has been trained.
std::string StatusJson(const v1::Sweep& sweep, const client::Destination& destination,
                       bool has_final = false);

// The newest sweeps, and the workers.
std::string OverviewJson(const v1::ListSweepsResponse& sweeps,
                         const v1::ListWorkersResponse& workers);

// Takes an estimator that has been given the sweep's trials. If some were pruned, it reads the
// epochs.
std::string ImportanceJson(client::Client& client, const v1::Sweep& sweep,
                           client::ImportanceEstimator estimator);

// The end of what a program's trial has printed, in each repeat and attempt.
std::string LogJson(client::Client& client, const v1::Sweep& sweep, const v1::Trial& trial);

}  // namespace trawl::web
