#pragma once

#include <string>
#include <vector>

#include "ingest/specs/yaml.h"
#include "trawl/v1/spec.pb.h"

namespace trawl::ingest {

// Adds the entries of `parameters`, in any of their forms, to a spec that has its method and its
// program. Throws SpecError for an unknown name and BadInput for a malformed entry; whether the
// values suit the parameter is for ValidateSpec. Each name starts with `prefix`.
void ReadParameters(const YamlNode& node, v1::Spec& spec, std::vector<std::string>& notes,
                    const std::string& prefix = "");

// Reads one value as an entry of that name would. Throws BadInput if a built-in model has no such
// parameter, or does not allow the value.
v1::Value ReadValue(const YamlNode& node, const std::string& name, const v1::Spec& spec);

}  // namespace trawl::ingest
