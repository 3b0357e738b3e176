#include "cli/export/portable.h"

#include <nlohmann/json.hpp>

#include "cli/readers/sweep_input.h"
#include "common/spec/values.h"

namespace trawl::cli {

std::vector<float> Transposed(const TensorSpec& tensor, std::span<const float> weights,
                              std::span<const Index> gates) {
  const Axis& columns = tensor.columns;
  std::vector<float> values;
  values.reserve(tensor.size());
  for (Index block = 0; block < columns.blocks; ++block) {
    const Index first = (gates.empty() ? block : gates[block]) * columns.units;
    for (Index column = first; column < first + columns.units; ++column) {
      for (Index row = 0; row < tensor.rows.size(); ++row) {
        values.push_back(weights[tensor.offset + (row * columns.size()) + column]);
      }
    }
  }
  return values;
}

nlohmann::json About(const TrainedModel& model) {
  nlohmann::json about{{"trial", model.trial.id()}, {"task", Name(model.task())}};
  if (model.task() == Task::kForecast) {
    about.update({{"columns", model.dataset.columns},
                  {"window", model.recipe.window},
                  {"horizon", model.dataset.horizon},
                  {"anchored", model.recipe.model.input.anchor == Anchor::kLast}});
  } else {
    about.update({{"columns", model.corpus.columns}, {"classes", model.corpus.classes}});
    const Reading reading = ReadingOf(model.corpus);
    if (model.task() == Task::kImage) about["size"] = reading.size;
    if (model.task() == Task::kLanguage)
      about["unit"] = reading.unit == Unit::kWord ? "word" : "char";
    if (reading.max_length != 0) about["max_length"] = reading.max_length;
    if (reading.sample_rate != 0)
      about.update({{"sample_rate", reading.sample_rate},
                    {"audio", reading.audio == Audio::kRaw ? "raw" : "mel"}});
  }
  for (const auto& [name, value] : model.trial.parameters())
    about["parameters"][name] = ToJson(value);
  for (const auto& [name, value] : model.trial.metrics()) about["metrics"][name] = value;
  for (const Scale& scale : model.scales) {
    about["mean"].push_back(scale.mean);
    about["scale"].push_back(scale.divisor());
  }
  return about;
}

std::string Dump(const nlohmann::json& json) {
  return json.dump(-1, ' ', /*ensure_ascii=*/false, nlohmann::json::error_handler_t::replace);
}

}  // namespace trawl::cli
