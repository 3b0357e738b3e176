#pragma once

#include <optional>
#include <span>
#include <string>

#include "cli/commands/commands.h"
#include "cli/model/trained_model.h"

// What `predict` does with each kind of model.
namespace trawl::cli {

// The intervals that are wanted around forecasts.
struct Levels {
  std::span<const double> percents;
  std::optional<TrainedModel> scored;  // Whose errors calibrate them, if there are any.
};

void PredictValues(const TrainedModel& model, const Options& options, const Levels& levels);
void PredictClasses(const TrainedModel& model, const Options& options);
void PredictText(const TrainedModel& model, const Options& options);

// The prompt, and what a language model writes after it.
std::string ContinueText(const TrainedModel& model, const Prompt& prompt);

}  // namespace trawl::cli
