#pragma once

// Comes first in every file of the thread sanitizer's build. Abseil's and protobuf's headers would
// otherwise change their classes for it, and no longer match libraries that were built without it.
#include <absl/base/config.h>

#undef ABSL_HAVE_THREAD_SANITIZER
