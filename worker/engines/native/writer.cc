#include "worker/engines/native/writer.h"

#include <algorithm>
#include <array>

#include "common/base/random.h"
#include "worker/engines/native/head.h"
#include "worker/engines/native/stack.h"

namespace trawl {
namespace native {
namespace {

// Overwrites the logits. `draw` is in [0, 1).
Index Choose(const Kernels& kernels, std::span<float> logits, double temperature, double draw) {
  const Index likeliest = std::ranges::max_element(logits) - logits.begin();
  if (temperature == 0) return likeliest;
  const float peak = logits[likeliest];
  for (float& logit : logits) {
    logit = static_cast<float>(std::max<double>((logit - peak) / temperature, kImpossible));
  }
  kernels.softmax(logits.data(), std::ssize(logits), 1);
  for (Index token = 0; token < std::ssize(logits); ++token) {
    draw -= logits[token];
    if (draw < 0) return token;
  }
  return likeliest;
}

}  // namespace
}  // namespace native

std::vector<std::int32_t> Write(Recipe recipe, std::span<const float> weights,
                                const Writing& writing) {
  recipe.window = 1;
  recipe.batch_size = 1;
  const native::Kernels kernels = native::BestKernels();
  native::Parameters parameters(recipe, kernels);
  parameters.SetWeights(weights);
  const native::Panels embedding =
      parameters.weights(parameters.layout().plain().embedding.value_or(0));
  std::vector<float> state(recipe.carried_floats());
  native::Stack stack(parameters, Partition(recipe), state);
  native::Head head(parameters, 1);
  const std::array step{native::Sequence{{.steps = 1, .continues = true}}};
  native::Packing packing(1);
  packing.Reset(step);

  native::Matrix features;
  const auto read = [&](Index token) {
    embedding.CopyRow(token, stack.input().data);
    features = stack.Forward(packing, std::nullopt);
  };
  std::ranges::for_each(writing.prompt, read);
  std::vector<std::int32_t> written;
  for (Index i = 0; i < writing.length; ++i) {
    const std::span logits(head.Forward(features, 1).data, recipe.model.head.outputs);
    logits[writing.banned] = native::kImpossible;
    const Index token =
        native::Choose(kernels, logits, writing.temperature, Random(writing.seed).Uniform(i));
    written.push_back(static_cast<std::int32_t>(token));
    read(token);
  }
  return written;
}

}  // namespace trawl
