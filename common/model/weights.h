#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "common/model/layout.h"

namespace trawl {

// Keras's defaults: Glorot-uniform kernels, orthogonal recurrent kernels, and zero biases but for
// the LSTM's forget gate, which starts at 1. Peepholes start at zero, and an embedding within
// ±0.05.
std::vector<float> InitialWeights(const WeightsLayout& layout, std::uint64_t seed);

// An archive with one float32 array for each tensor.
std::string EncodeWeights(const WeightsLayout& layout, std::span<const float> weights);

// Throws BadInput unless `bytes` holds exactly this layout's tensors.
std::vector<float> DecodeWeights(const WeightsLayout& layout, std::string_view bytes);

// The tensors' names and sizes, as text: weights are a layout's if their outlines are equal.
// Reading one copies no weight, and throws BadInput unless `bytes` is well formed.
std::string WeightsOutline(const WeightsLayout& layout);
std::string ReadWeightsOutline(std::string_view bytes);

}  // namespace trawl
