#pragma once

#include <functional>
#include <memory>

#include "trawl/v1/sweep.pb.h"
#include "worker/training/engine.h"

namespace trawl::worker {

struct SpeedTrial {
  Index engines = 1;  // At once, each on a thread.
  Index wide_units = 64;
  Index window = 16;
  Index steps_per_reading = 1;
};

// Fits a line through the step times of a narrow and a wide LSTM. With the default trial and the
// native engine, it takes a few milliseconds.
v1::Speed MeasureSpeed(
    const SpeedTrial& trial,
    const std::function<std::unique_ptr<Engine>(const Recipe&, const TrainingData&)>& make_engine);

}  // namespace trawl::worker
