#pragma once

#include <nlohmann/json_fwd.hpp>
#include <span>
#include <vector>

#include "cli/model/trained_model.h"
#include "common/model/layout.h"

// What both formats need.
namespace trawl::cli {

// A tensor as [columns][rows], which is how PyTorch and ONNX hold a kernel. With `gates`, its
// blocks of columns are taken in that order.
std::vector<float> Transposed(const TensorSpec& tensor, std::span<const float> weights,
                              std::span<const Index> gates = {});

// Where the model came from, and how it is fed.
nlohmann::json About(const TrainedModel& model);
// A class named after a folder may not be UTF-8.
std::string Dump(const nlohmann::json& json);

}  // namespace trawl::cli
