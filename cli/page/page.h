#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/model/backtest.h"
#include "cli/model/guesses.h"
#include "cli/page/forecast_figures.h"
#include "trawl/v1/sweep.pb.h"

namespace trawl::cli {

// All that a report shows.
struct PageContent {
  static constexpr Index kMostTrials = 20'000;

  v1::Sweep sweep;
  std::vector<v1::Trial> trials;     // The best, in order.
  v1::Trial shown;                   // Whose curves and forecasts are drawn; it may have no id.
  std::vector<v1::Epoch> epochs;     // Of its run.
  std::vector<std::string> details;  // The sentences that follow the headline.
  // A forecast has the first two of these, and any other task at most one of the rest.
  std::optional<Backtest> backtest;
  std::optional<ComingForecast> coming;
  std::optional<Confusion> confusion;
  std::string sample;  // What a language model wrote.
};

// One HTML file that asks for no other.
std::string RenderPage(const PageContent& content);

}  // namespace trawl::cli
