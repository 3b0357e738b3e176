#pragma once

#include "common/spec/parameters.h"
#include "trawl/v1/spec.pb.h"

namespace trawl {

// Returns the value with which a built-in model's point trains if it lacks the rule's parameter.
// The point's values must be allowed by their own rules.
v1::Value DefaultValue(const ParameterRule& rule, const v1::Point& point, Task task);

// Gives a built-in model's point the default of each parameter that the spec names for it and that
// it lacks. The point trains as it did before.
void SpellOutDefaults(const v1::Spec& spec, v1::Point& point);

}  // namespace trawl
