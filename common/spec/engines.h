#pragma once

#include "trawl/v1/spec.pb.h"
#include "trawl/v1/sweep.pb.h"

// Which sweeps need LibTorch, and which workers have it.

namespace trawl {

// The label of a worker that lacks the add-on. It names what is missing, so that no --label can
// draw runs to a worker that cannot train them.
inline constexpr const char* kNoLibtorchLabel = "no-libtorch";

// True if the runs of a valid spec cannot train on the native engine.
bool NeedsLibtorch(const v1::Spec& spec);

bool HasLibtorch(const v1::WorkerProfile& worker);

}  // namespace trawl
