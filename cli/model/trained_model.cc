#include "cli/model/trained_model.h"

#include <map>
#include <string>

#include "common/dataset/examples.h"
#include "common/dataset/series.h"
#include "common/model/weights.h"
#include "common/spec/recipes.h"

namespace trawl::cli {

TrainedModel::TrainedModel(const v1::GetTrialResponse& found, std::string_view dataset_bytes,
                           std::string_view weights_bytes)
    : sweep(found.sweep()), trial(found.trial()) {
  const auto adopt = [&](const auto& data) {
    shape = data.shape();
    scales = FitScales(data);
  };
  const Fold fold = FromProto(found.spec().fold());
  if (IsCorpus(dataset_bytes)) {
    adopt(corpus = InFold(DecodeCorpus(dataset_bytes), fold));
  } else {
    adopt(dataset = InFold(DecodeDataset(dataset_bytes), fold));
  }
  recipe = MakeRecipe(PointOf(trial), shape, found.spec().seed());
  weights = DecodeWeights(WeightsLayout(recipe.model), weights_bytes);
}

v1::Point PointOf(const v1::Trial& trial) {
  v1::Point point;
  *point.mutable_values() = trial.parameters();
  point.mutable_values()->erase("epochs");
  return point;
}

v1::Spec SpecOf(const v1::Trial& trial, v1::Spec parent) {
  parent.set_method(v1::METHOD_GRID);
  parent.set_keep(1);
  parent.clear_run_cap();
  parent.clear_retrains();
  parent.clear_hyperband();
  parent.clear_max_duration_seconds();
  parent.clear_repeats();
  parent.mutable_metric()->clear_target();
  parent.clear_parameters();
  // Sorted, so that asking again makes the same spec, and so continues the same sweep.
  for (const auto& [name, value] :
       std::map<std::string, v1::Value>(trial.parameters().begin(), trial.parameters().end())) {
    v1::Parameter& parameter = *parent.add_parameters();
    parameter.set_name(name);
    *parameter.mutable_choices()->add_values() = value;
  }
  return parent;
}

}  // namespace trawl::cli
