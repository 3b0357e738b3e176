#pragma once

#include "client/session/client.h"
#include "client/view/importance.h"

namespace trawl::client {

// Takes an estimator that has been given the sweep's trials. If some were pruned, it reads the
// epochs too, which the estimate then needs.
Importance EstimateImportance(Client& client, const v1::Sweep& sweep,
                              ImportanceEstimator estimator);

}  // namespace trawl::client
