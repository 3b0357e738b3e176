#pragma once

#include <cstdlib>
#include <string>

namespace trawl {

// A variable that is not set is empty.
inline std::string EnvironmentVariable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

}  // namespace trawl
