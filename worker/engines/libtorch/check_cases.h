#pragma once

#include <string>
#include <vector>

#include "common/model/recipe.h"

namespace trawl::libtorch {

struct CheckCase {
  std::string name;  // Such as "a GRU".
  Recipe recipe;
};

// The small models on which a card is compared with the CPU. Between them they use every task, and
// every choice of a spec that changes what a card computes. A test holds them to that.
std::vector<CheckCase> CheckCases();

}  // namespace trawl::libtorch
