#include "web/sweep_json.h"

#include <nlohmann/json.hpp>
#include <ranges>
#include <sstream>
#include <utility>
#include <vector>

#include "client/sweeps/sweep_importance.h"
#include "client/view/activity.h"
#include "client/view/findings.h"
#include "client/view/json.h"
#include "client/view/verdict.h"
#include "client/view/words.h"
#include "web/json_text.h"

namespace trawl::web {
namespace {

constexpr Index kMostSweeps = 200;
constexpr Index kMostActiveRuns = 8;

// If the first trials all failed, the reason ends with an error that the problems show anyway.
std::string DescribeStop(const v1::Sweep& sweep) {
  if (sweep.stop_reason().empty()) return "";
  const std::string stop = client::DescribeStop(sweep);
  const bool all_failed = sweep.trials().completed() == 0 && sweep.trials().failed() > 0;
  return (all_failed ? stop.substr(0, stop.find(": ", stop.find(": ") + 1)) : stop) + ".";
}

// A saved page is passed around, so its commands name none of the user's folders.
std::string DescribeHold(const v1::Sweep& sweep, const client::Destination& destination) {
  if (client::HasEnded(sweep)) return "";
  const std::string remedy =
      Concat(" '", client::Destination{.server = destination.server}.ResumeCommand(sweep.id()),
             "' continues it.");
  if (sweep.state() == v1::SWEEP_STATE_PAUSED) return "The sweep is paused." + remedy;
  if (destination.local() && sweep.workers() == 0) return "Nothing is training the sweep." + remedy;
  return client::IsWaiting(sweep) ? "The sweep is " + client::DescribeWaiting(sweep) : "";
}

std::string DescribePace(const v1::Sweep& sweep) {
  if (sweep.state() != v1::SWEEP_STATE_RUNNING || sweep.trials().running() == 0) return "";
  std::string text = "On " + FormatCount(sweep.workers(), "worker");
  if (sweep.samples_per_second() > 0)
    text += ", " + client::FormatThroughput(sweep.samples_per_second());
  if (sweep.has_seconds_left())
    text += Concat(", ", FormatDuration(Seconds(sweep.seconds_left())), " left");
  return text + ".";
}

}  // namespace

std::string StatusJson(const v1::Sweep& sweep, const client::Destination& destination,
                       bool has_final) {
  std::vector<std::string> runs;
  for (const v1::ActiveRun& run : sweep.active_runs() | std::views::take(kMostActiveRuns))
    runs.push_back(client::DescribeRun(sweep, run));
  const bool ended = client::HasEnded(sweep);
  return JsonText({{"sweep", client::SweepJson(sweep)},
                   {"ended", ended},
                   {"best", sweep.best().id()},
                   {"headline", client::Headline(sweep, sweep.best())},
                   {"scope", client::DescribeScope(sweep, sweep.best())},
                   {"stop", DescribeStop(sweep)},
                   {"hold", DescribeHold(sweep, destination)},
                   {"exclusions", client::DescribeExclusions(sweep)},
                   {"pace", DescribePace(sweep)},
                   {"activeRuns", runs},
                   {"resumable", sweep.state() == v1::SWEEP_STATE_PAUSED ||
                                     (!ended && destination.local() && sweep.workers() == 0)},
                   {"hasFinal", has_final}});
}

std::string OverviewJson(const v1::ListSweepsResponse& sweeps,
                         const v1::ListWorkersResponse& workers) {
  Json rows = Json::array();
  for (const v1::Sweep& sweep :
       sweeps.sweeps() | std::views::reverse | std::views::take(kMostSweeps)) {
    const std::string& metric = sweep.metric().name();
    const bool scored = sweep.has_best() && !metric.empty();
    rows.push_back({{"sweep", client::SweepJson(sweep)},
                    {"best", scored ? Concat(metric, " ", client::FormatScore(sweep.best(), metric),
                                             client::IsTied(sweep) ? ", all tied" : "")
                                    : ""}});
  }
  std::stringstream fleet;
  client::WriteJson(workers, fleet);
  return JsonText({{"sweeps", rows},
                   {"allSweeps", sweeps.sweeps_size()},
                   {"workers", Json::parse(fleet.str()).at("workers")}});
}

std::string ImportanceJson(client::Client& client, const v1::Sweep& sweep,
                           client::ImportanceEstimator estimator) {
  return JsonText(client::ImportanceJson(EstimateImportance(client, sweep, std::move(estimator))));
}

std::string LogJson(client::Client& client, const v1::Sweep& sweep, const v1::Trial& trial) {
  Json parts = Json::array();
  for (Index repeat = 0; repeat < sweep.repeats(); ++repeat) {
    const v1::GetLogsResponse logs = client.GetLogs(trial.run() + repeat);
    for (int attempt = 0; attempt < logs.attempts_size(); ++attempt) {
      parts.push_back({{"repeat", repeat + 1},
                       {"restarted", attempt > 0},
                       {"text", client::PrintableLines(logs.attempts(attempt))}});
    }
  }
  return JsonText(parts);
}

}  // namespace trawl::web
