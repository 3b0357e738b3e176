#pragma once

#include <string>
#include <vector>

#include "trawl/v1/spec.pb.h"

// The conditions under which a point has a parameter. A parent is a parameter that one names.
namespace trawl {

// Returns null if the spec has no parameter of that name.
const v1::Parameter* FindParameter(const v1::Spec& spec, std::string_view name);

bool Holds(const v1::Condition& condition, const v1::Point& point);
// True if all the parameter's conditions hold for the point.
bool AppliesTo(const v1::Parameter& parameter, const v1::Point& point);
// "optimizer is sgd or rmsprop".
std::string Describe(const v1::Condition& condition);

// Returns the spec's parameters in its own order, except that each conditional one comes straight
// after the last of its parents. It leaves out any that depends on itself or on an unknown name.
std::vector<const v1::Parameter*> InDependencyOrder(const v1::Spec& spec);

// The part of ValidateSpec that checks conditions, given valid domains. Throws SpecError.
void CheckConditions(const v1::Spec& spec);

}  // namespace trawl
