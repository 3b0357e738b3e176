#pragma once

#include <optional>

#include "common/base/text.h"
#include "common/os/capacity.h"
#include "common/os/descriptor.h"
#include "worker/runner/engine_factory.h"

namespace trawl::worker {

// The body of the training process: obeys the Orders that arrive on `socket` and sends News, with
// one run at a time on each core. A model's run that gets no core within half a second is handed
// back. When the other end closes, it stops its runs and returns.
void ServeAgent(Descriptor socket, const Capacity& capacity, Seconds checkpoint_interval,
                const EngineFactory& make_engine);

}  // namespace trawl::worker
