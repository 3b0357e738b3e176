#include "client/sweeps/sweep_importance.h"

namespace trawl::client {

Importance EstimateImportance(Client& client, const v1::Sweep& sweep,
                              ImportanceEstimator estimator) {
  if (sweep.trials().pruned() > 0) {
    client.ForEachEpoch(sweep.id(), /*run=*/0,
                        [&](const v1::Epoch& epoch) { estimator.AddEpoch(epoch); });
  }
  return estimator.Estimate();
}

}  // namespace trawl::client
