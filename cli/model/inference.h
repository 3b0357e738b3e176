#pragma once

#include <vector>

#include "cli/model/trained_model.h"
#include "common/spec/inference_job.h"

namespace trawl::cli {

// Puts the model in the job, and runs the trawl-worker beside this program on it. So it needs no
// fleet, and new data never leaves the machine. Throws Failure if that cannot be run, and BadInput
// for an answer that is not finite.
std::vector<float> Infer(const TrainedModel& model, const Network& network, InferenceJob job);

}  // namespace trawl::cli
