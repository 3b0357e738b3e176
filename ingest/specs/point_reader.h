#pragma once

#include <string>
#include <vector>

#include "ingest/specs/yaml.h"
#include "trawl/v1/spec.pb.h"

// Reads the parts of a spec that name values of its parameters. A name in a group may be dotted or
// nested, and a number is given the type that its parameter has. Both functions throw BadInput.
namespace trawl::ingest {

// Adds the `when` of each entry of `parameters` to the spec that ReadParameters filled from it.
// Whether the conditions make sense is for ValidateSpec.
void ReadConditions(const YamlNode& parameters, v1::Spec& spec);

// Adds the points of `start_with` to a valid spec, and fills in the values that they leave out.
void ReadStartPoints(const YamlNode& start_with, v1::Spec& spec, std::vector<std::string>& notes);

}  // namespace trawl::ingest
