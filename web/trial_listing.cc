#include "web/trial_listing.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <nlohmann/json.hpp>
#include <optional>
#include <set>
#include <string_view>
#include <unordered_map>
#include <utility>

#include "client/predict/trained_model.h"
#include "client/view/findings.h"
#include "client/view/json.h"
#include "client/view/problems.h"
#include "client/view/ranking.h"
#include "client/view/verdict.h"
#include "client/view/words.h"
#include "common/model/layout.h"
#include "common/scoring/metrics.h"
#include "common/spec/idle_parameters.h"
#include "common/spec/recipes.h"
#include "ingest/specs/program_section.h"
#include "web/json_text.h"

namespace trawl::web {
namespace {

constexpr Index kMostNotable = 200;
constexpr Index kLeadingRuns = 10;
constexpr Index kMostListedMetrics = 128;
constexpr Index kBytesForRunning = 300'000;

// Only the ranked metric of a program has a goal. The page lets the user turn any other guess over.
bool IsHigherBetterIn(const v1::Sweep& sweep, const std::string& metric) {
  if (metric == sweep.metric().name()) return sweep.metric().maximize();
  if (client::IsProgram(sweep)) return ingest::SoundsHigherBetter(metric);
  return IsHigherBetter(metric) || metric.ends_with(kSeriesWon);
}

// JavaScript would round a whole number of more than 53 bits.
void SpellLargeIntegers(Json& parameters) {
  constexpr Index kMostExact = Index{1} << 53;
  for (Json& value : parameters) {
    if (value.is_number_integer() && (value > kMostExact || value < -kMostExact))
      value = value.dump();
  }
}

// The trials that the page gets, and their runs.
class HeldTrials {
 public:
  using Held = TrialListing::Held;

  HeldTrials(const v1::Sweep& sweep, const v1::GetTrialResponse& found, Index revision,
             const TrialListing& earlier)
      : sweep_(sweep), found_(found), revision_(revision), ranking_(sweep) {
    for (const Held& held : earlier.trials) earlier_.emplace(held.id, &held);
  }

  // Takes the trials best first.
  void Offer(const v1::Trial& trial) {
    const std::optional<std::string> rank = ranking_.Add(trial);
    if (HasRoomFor(trial, rank.has_value()) || trial.id() == found_.trial().id()) Hold(trial, rank);
    if (const auto place = places_.find(trial.run()); place != places_.end()) {
      RunState& run = runs_[place->second];
      const bool running = trial.state() == v1::TRIAL_STATE_RUNNING;
      const bool open = running || trial.state() == v1::TRIAL_STATE_QUEUED;
      run.running = run.running || running;
      run.open = run.open || open;
      run.ended_trials += open ? 0 : 1;
    }
  }

  // Holds the trial whether or not there is room, unless it is held already.
  void Hold(const v1::Trial& trial, const std::optional<std::string>& rank = std::nullopt) {
    if (!ids_.insert(trial.id()).second) return;
    const bool completed = trial.state() == v1::TRIAL_STATE_COMPLETED;
    Held held{.id = trial.id(), .rank = rank.value_or(""), .signature = SignatureOf(trial)};
    const auto earlier = earlier_.find(held.id);
    const bool same = earlier != earlier_.end() && earlier->second->signature == held.signature;
    held.json = same ? earlier->second->json : JsonOf(trial);
    held.revision = same ? earlier->second->revision : revision_;
    (completed ? completed_bytes_ : other_bytes_) += std::ssize(held.json);
    trials_.push_back(std::move(held));
    queued_ += trial.state() == v1::TRIAL_STATE_QUEUED ? 1 : 0;
    if (places_.emplace(trial.run(), runs_.size()).second) runs_.push_back({.run = trial.run()});
    for (const auto& [name, value] : trial.metrics()) {
      if (std::ssize(metrics_) < kMostListedMetrics) metrics_.insert(name);
    }
  }

  std::vector<Held> TakeTrials() { return std::move(trials_); }
  const std::set<std::string>& metrics() const { return metrics_; }

  // The runs with all their repeats. Those of the found trial come first.
  std::vector<RunState> Runs() const {
    std::vector<RunState> points = runs_;
    std::ranges::stable_partition(
        points, [&](const RunState& state) { return state.run == found_.trial().run(); });
    std::vector<RunState> runs;
    for (RunState state : points) {
      for (Index repeat = 0; repeat < std::max<Index>(sweep_.repeats(), 1); ++repeat, ++state.run) {
        state.leading = std::ssize(runs) < kLeadingRuns;
        runs.push_back(state);
      }
    }
    return runs;
  }

 private:
  // A trial's metrics come with its state. Its verdict may change as the sweep trains more epochs.
  std::string SignatureOf(const v1::Trial& trial) const {
    const std::optional<client::Verdict> verdict = client::Judge(sweep_, trial);
    return fmt::format("{} {} {} {} {} {} {}", client::Name(trial.state()), trial.seconds(),
                       trial.weights_kept(), verdict ? client::Name(verdict->outcome) : "",
                       trial.worker(), trial.error(), trial.note());
  }

  std::string JsonOf(const v1::Trial& trial) const {
    Json json = client::TrialJson(trial);
    SpellLargeIntegers(json["parameters"]);
    if (client::IsProgram(sweep_)) return JsonText(json);
    v1::Point point = client::PointOf(trial);
    if (trial.state() == v1::TRIAL_STATE_COMPLETED) {
      json["verdict"] = client::DescribeVerdict(sweep_, trial);
      if (const std::optional<Index> weights = CountWeights(point)) json["weights"] = *weights;
    }
    // A model with no layers has no cell, whichever the spec names.
    const v1::Point idle = TakeIdleParameters(point);
    for (const auto& [name, value] : idle.values()) {
      if (std::ranges::count(sweep_.varying_parameters(), name) == 0)
        json["parameters"].erase(name);
    }
    return JsonText(json);
  }

  bool HasRoomFor(const v1::Trial& trial, bool best_of_run) const {
    if (trial.state() == v1::TRIAL_STATE_COMPLETED) {
      // A run's lesser trials leave room for the best of each run that is still to come.
      constexpr Index kMostAwaited = 5000;
      const Index points = sweep_.runs() / std::max<Index>(sweep_.repeats(), 1);
      const Index to_come =
          best_of_run ? 0 : std::clamp<Index>(points - ranking_.runs(), 0, kMostAwaited);
      const Index held = std::ssize(trials_);
      const Index bytes_each = completed_bytes_ / std::max<Index>(held, 1);
      return held + to_come < TrialListing::kMostCompleted &&
             completed_bytes_ + (to_come * bytes_each) < TrialListing::kMostCompletedBytes;
    }
    // Running trials are listed after those that have failed, and get some room of their own.
    const Index reserved = trial.state() == v1::TRIAL_STATE_RUNNING ? 0 : kBytesForRunning;
    return other_bytes_ < TrialListing::kMostOtherBytes - reserved &&
           (trial.state() != v1::TRIAL_STATE_QUEUED || queued_ < TrialListing::kMostQueued);
  }

  // An older coordinator sends no shape.
  std::optional<Index> CountWeights(const v1::Point& point) const {
    if (!found_.has_shape()) return std::nullopt;
    return client::UnlessRefused([&] {
      const Recipe recipe = MakeRecipe(point, FromProto(found_.shape()), /*sweep_seed=*/0);
      return WeightsLayout(recipe.model).size;
    });
  }

  const v1::Sweep& sweep_;
  const v1::GetTrialResponse& found_;
  Index revision_;
  std::unordered_map<std::string_view, const Held*> earlier_;  // By id.
  client::Ranking ranking_;
  std::vector<Held> trials_;
  std::set<std::string> ids_;
  std::set<std::string> metrics_;
  std::vector<RunState> runs_;
  std::map<Index, std::size_t> places_;  // In `runs_`, by run.
  Index completed_bytes_ = 0;
  Index other_bytes_ = 0;
  Index queued_ = 0;
};

// All that is gathered from the trials as they arrive.
struct Pass {
  Pass(v1::Sweep described, const v1::GetTrialResponse& found, Index revision,
       const TrialListing& earlier)
      : sweep(std::move(described)),
        held(sweep, found, revision, earlier),
        lead(sweep),
        hints(sweep),
        importance(found.spec()) {}

  void Add(const v1::Trial& trial) {
    held.Offer(trial);
    details.Add(trial);
    lead.Add(trial);
    hints.Add(trial);
    importance.Add(trial);
    problems.Add(trial);
    if (std::ssize(first) < kMostNotable && trial.state() != v1::TRIAL_STATE_QUEUED)
      first.push_back(trial);
  }

  std::vector<std::string> DetailsOf(const v1::Trial& trial) const {
    if (trial.state() != v1::TRIAL_STATE_COMPLETED) return {};
    std::vector<std::string> sentences;
    if (!sweep.baseline().empty()) sentences = details.Describe(sweep, trial);
    if (const std::string tie = lead.Describe(); !tie.empty() && trial.id() == sweep.best().id())
      sentences.insert(sentences.begin(), tie);
    return sentences;
  }

  v1::Sweep sweep;
  HeldTrials held;
  client::VerdictDetails details;
  client::SharedLead lead;
  client::EdgeHints hints;
  client::ImportanceEstimator importance;
  client::Problems problems;
  std::vector<v1::Trial> first;
};

// The metrics of the terminal's table come first.
Json MetricsJson(const v1::Sweep& sweep, std::set<std::string> others) {
  Json json = Json::array();
  const auto add = [&](const std::string& name, bool in_table) {
    json.push_back(
        {{"name", name}, {"higher", IsHigherBetterIn(sweep, name)}, {"inTable", in_table}});
  };
  for (const std::string& name : client::ShownMetrics(sweep)) {
    if (!name.empty()) add(name, true);
    others.erase(name);
  }
  for (const std::string& name : others) add(name, false);
  return json;
}

}  // namespace

std::string TrialListing::JsonSince(Index revision) const {
  Json order = Json::array();
  std::vector<std::string> changed;
  for (const Held& trial : trials) {
    order.push_back(Json::array({trial.id, trial.rank}));
    if (trial.revision > revision) changed.push_back(trial.json);
  }
  auto all = members;
  all.emplace_back("order", JsonText(order));
  all.emplace_back("changed", ArrayText(changed));
  return ObjectText(all);
}

TrialListing ListTrials(client::Client& client, const v1::GetTrialResponse& found, Index revision,
                        const TrialListing& earlier) {
  std::optional<Pass> pass;
  client.ListTrials(found.sweep().id(), [&](const v1::ListTrialsResponse& page) {
    if (!pass) pass.emplace(page.sweep(), found, revision, earlier);
    for (const v1::Trial& trial : page.trials()) pass->Add(trial);
  });
  if (!pass) throw Failure("the coordinator listed no sweep");
  const v1::Sweep& sweep = pass->sweep;
  TrialListing listing{.sweep = sweep,
                       .details = pass->DetailsOf(found.trial()),
                       .hints = pass->hints.Describe(found.spec())};

  Json problems = Json::array();
  Index unexplained = sweep.trials().failed() + sweep.trials().diverged();
  for (const client::MessageGroups* groups :
       {&pass->problems.failures(), &pass->problems.notes()}) {
    for (const client::Problem& problem : groups->Largest()) {
      problems.push_back({{"message", problem.message},
                          {"origin", problem.origin},
                          {"remedy", client::Remedy(sweep, problem.state)},
                          {"state", client::Name(problem.state)},
                          {"trial", problem.trial}});
      if (problem.state != v1::TRIAL_STATE_COMPLETED) unexplained -= problem.trials;
      listing.notable.push_back(client.GetTrial({.trial = problem.trial}).trial());
      pass->held.Hold(listing.notable.back());
    }
  }
  listing.notable.insert(listing.notable.end(), pass->first.begin(), pass->first.end());
  listing.trials = pass->held.TakeTrials();
  listing.runs = pass->held.Runs();
  listing.importance = std::make_shared<client::ImportanceEstimator>(std::move(pass->importance));

  const auto& parameters = sweep.varying_parameters();
  const Json findings{{"details", pass->DetailsOf(sweep.best())},
                      {"hints", listing.hints},
                      {"problems", problems},
                      {"otherFailures", std::max<Index>(unexplained, 0)}};
  listing.members = {
      {"findings", JsonText(findings)},
      {"parameters", JsonText(std::vector<std::string>(parameters.begin(), parameters.end()))},
      {"metrics", JsonText(MetricsJson(sweep, pass->held.metrics()))},
      {"data", StringText(found.dataset_hash())},
      {"allTrials", std::to_string(client::AllTrials(sweep.trials()))}};
  return listing;
}

}  // namespace trawl::web
