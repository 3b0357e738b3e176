#pragma once

#include "trawl/v1/spec.pb.h"

// A valid parameter's values, laid out on [0, 1) so that equal lengths are equally likely.
namespace trawl {

v1::Value ValueAt(const v1::Parameter& parameter, double place);

// Returns a number's place in its range, from 0 to 1, or the nearer end if it lies outside.
double PlaceOf(const v1::Range& range, double number);

}  // namespace trawl
