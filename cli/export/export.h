#pragma once

#include <string>

#include "cli/model/trained_model.h"

// Each returns a file's bytes. docs/export.md describes both.
namespace trawl::cli {

// Takes raw values and gives raw forecasts or probabilities. Scaling, anchoring, the mean over the
// networks and the floor at zero are in the graph.
std::string ToOnnx(const TrainedModel& model);

// The state of plain torch.nn modules. Throws BadInput for a cell that those do not have.
std::string ToSafetensors(const TrainedModel& model);
// The same check, for before the weights are at hand.
void RequireTorchModule(const Architecture& model);

}  // namespace trawl::cli
