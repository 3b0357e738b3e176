#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "client/session/session.h"
#include "web/forecast_figures.h"

namespace trawl::web {

// What the page shows of one trial's model: its forecasts, its confusion or some of its text.
struct ModelFigures {
  std::string json;  // A Model of page/data.ts.
  std::optional<ForecastFigures> forecast;
  std::vector<std::string> warnings;  // Sentences on what could not be drawn, which `json` has too.
};

// Whether weights that are not stored may be trained.
enum class Training : std::uint8_t { kAllowed, kNever };

// Runs the model of the completed trial that `selection` has `found`. The coming forecast is the
// one that `trawl predict` gives for that selection. If the model cannot be had or used, the
// figures only say why.
ModelFigures DrawModel(client::Session& session, const client::Selection& selection,
                       const v1::GetTrialResponse& found, Training training);

// Draws a trial that the user has clicked on, which trains nothing. The best trial stands for the
// whole sweep, and so has the sweep's final forecast.
ModelFigures DrawStoredModel(client::Session& session, const std::string& trial);

}  // namespace trawl::web
