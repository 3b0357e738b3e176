#pragma once

#include <vector>

#include "common/spec/inference_job.h"

namespace trawl::worker {

// On the native engine, unless it reads images. Throws BadInput for a job that is unsound.
std::vector<float> Infer(const InferenceJob& job, Index cores);

}  // namespace trawl::worker
