#include "client/models/model_choice.h"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "client/models/final_time.h"
#include "client/models/shortcuts.h"
#include "client/predict/trained_model.h"
#include "client/sweeps/training.h"
#include "client/view/verdict.h"
#include "client/view/words.h"
#include "common/spec/values.h"

namespace trawl::client {
namespace {

using google::protobuf::util::MessageDifferencer;

// A trial that scores this much worse than the best would only spoil an average.
constexpr double kWorstMember = 1.15;

// The trials of `source` whose settings a refit trains, best first.
std::vector<v1::Trial> TrialsBehind(Client& client, const v1::Spec& refit,
                                    const v1::GetTrialResponse& source) {
  std::vector<v1::Point> wanted(refit.points().begin(), refit.points().end());
  std::vector<v1::Trial> trials;
  client.ForEachTrial(source.sweep().id(), [&](const v1::Trial& trial) {
    if (wanted.empty() || trial.state() != v1::TRIAL_STATE_COMPLETED) return;
    const v1::Point point = RefitSpecOf({trial}, source.spec()).points(0);
    const auto is_it = [&](const v1::Point& one) { return MessageDifferencer::Equals(one, point); };
    if (std::erase_if(wanted, is_it) > 0) trials.push_back(trial);
  });
  return trials;
}

// True if the sweep's stored final forecast trains all those trials for all their epochs, as one
// from before it had a time limit does. Training a lesser one in its place would save no time.
bool IsStoredInFull(Client& client, const v1::GetTrialResponse& found,
                    const std::vector<v1::Trial>& trials) {
  const auto stored =
      UnlessRefused([&] { return client.GetTrial({.sweep = FinalName(found.sweep().id())}); });
  return stored &&
         std::ranges::equal(stored->spec().points(), RefitSpecOf(trials, found.spec()).points(),
                            [](const v1::Point& one, const v1::Point& other) {
                              return MessageDifferencer::Equals(one, other);
                            });
}

// Returns the leading trials that FinalTime takes, each with the `best_epoch` that it allows.
std::vector<v1::Trial> FitIntoFinalTime(Client& client, const v1::GetTrialResponse& found,
                                        std::vector<v1::Trial> trials) {
  const std::string& id = found.sweep().id();
  std::map<Index, Seconds> time_by_run;
  client.ForEachTrial(id, [&](const v1::Trial& trial) {
    if (trial.state() == v1::TRIAL_STATE_COMPLETED)
      time_by_run[trial.run()] = std::max(time_by_run[trial.run()], Seconds(trial.seconds()));
  });
  const auto times = std::views::values(time_by_run);

  std::vector<FinalCandidate> candidates;
  for (const v1::Trial& trial : trials) {
    FinalCandidate& candidate = candidates.emplace_back(FinalCandidate::Of(trial));
    std::vector<v1::Epoch> curve;
    client.ForEachEpoch(id, trial.run(), [&](const v1::Epoch& epoch) { curve.push_back(epoch); });
    candidate.shortcuts = FindShortcuts(curve, candidate.epochs, found.spec().metric().name(),
                                        BaselineOf(found.sweep()));
  }
  const std::vector<Index> epochs =
      FinalTime(found.spec(), std::vector<Seconds>(times.begin(), times.end())).Fit(candidates);
  trials.resize(epochs.size());
  for (std::size_t i = 0; i < trials.size(); ++i)
    (*trials[i].mutable_metrics())["best_epoch"] = static_cast<double>(epochs[i]);
  return trials;
}

// A selected sweep that is neither the sweep's id nor its name is a trial's id.
bool NamesTrial(const Selection& selection, const v1::Sweep& sweep) {
  return !selection.trial.empty() || (!selection.sweep.empty() && selection.sweep != sweep.id() &&
                                      selection.sweep != sweep.name());
}

v1::GetTrialResponse FindCompleted(Session& session, const Selection& selection, bool wants_model) {
  v1::GetTrialResponse found = session.client().GetTrial(selection, wants_model);
  if (IsProgram(found.sweep())) {
    throw BadInput("sweep ", DescribeSweep(found.sweep()),
                   " runs a program, so Trawl has no model of it; 'trawl fetch' gets its outputs");
  }
  if (!found.has_trial()) {
    throw BadInput("sweep ", DescribeSweep(found.sweep()), " has no completed trial",
                   HasEnded(found.sweep()) ? "; 'trawl results' says why" : " yet");
  }
  if (found.trial().state() != v1::TRIAL_STATE_COMPLETED) {
    throw BadInput("trial ", Printable(found.trial().id()), " is ", Name(found.trial().state()),
                   ", so it has no model; choose one that has completed");
  }
  if (!NamesTrial(selection, found.sweep()) && !HasEnded(found.sweep())) {
    session.Say("note: the sweep has not ended; this is its best trial so far, ",
                Printable(found.trial().id()));
  }
  NoteTie(session, selection, found);
  return found;
}

}  // namespace

void ModelChoice::Require(Task task, std::string_view subject) const {
  if (const Task own = TaskOf(found.sweep()); own != task)
    throw BadInput(subject, " with task ", Name(task), ", and this sweep's is ", Name(own));
}

ModelChoice ChooseTrial(Session& session, const Selection& selection) {
  const v1::GetTrialResponse found = FindCompleted(session, selection, /*wants_model=*/false);
  return {.found = found, .trials = {found.trial()}};
}

ModelChoice ChooseModel(Session& session, const Selection& selection) {
  return ModelOf(session, FindCompleted(session, selection, /*wants_model=*/true), selection);
}

ModelChoice ModelOf(Session& session, const v1::GetTrialResponse& found,
                    const Selection& selection) {
  const v1::Spec& spec = found.spec();
  const Index members = std::max<Index>(spec.ensemble(), spec.points_size());
  if (NamesTrial(selection, found.sweep()) || members == 0 || !HasEnded(found.sweep()))
    return {.found = found, .trials = {found.trial()}};

  std::vector<v1::Trial> trials = BestTrials(session.client(), found.sweep().id(), members);
  if (spec.ensemble() == 0) return {.found = found, .trials = std::move(trials)};
  if (!spec.metric().maximize()) {
    const auto score = [&](const v1::Trial& trial) {
      return FindMetric(trial.metrics(), spec.metric().name()).value_or(0);
    };
    const double worst = kWorstMember * score(found.trial());
    std::erase_if(trials, [&](const v1::Trial& trial) { return score(trial) > worst; });
  }
  std::vector<v1::Trial> final_trials = trials;
  if (LimitsFinalTime(spec) && !IsStoredInFull(session.client(), found, trials))
    final_trials = FitIntoFinalTime(session.client(), found, std::move(final_trials));
  trials.resize(final_trials.size());
  return {.found = found,
          .trials = std::move(trials),
          .final = true,
          .final_trials = std::move(final_trials)};
}

std::optional<ModelChoice> ScoredChoice(Session& session, const ModelChoice& choice) {
  const std::string& source = choice.found.spec().refits();
  if (source.empty()) return choice;
  const auto found = UnlessRefused([&] { return session.client().GetTrial({.sweep = source}); });
  if (!found || !found->has_trial()) return std::nullopt;
  if (source != found->sweep().id())
    return ScoredChoice(session, {.found = *found, .trials = {found->trial()}});
  // The sweep may have gained better trials since.
  const std::vector<v1::Trial> trials = TrialsBehind(session.client(), choice.found.spec(), *found);
  if (trials.empty()) return std::nullopt;
  return ScoredChoice(session, {.found = session.client().GetTrial({.sweep = trials.front().id()}),
                                .trials = trials});
}

std::vector<v1::Trial> BestTrials(Client& client, const std::string& sweep, Index most) {
  std::vector<v1::Trial> trials;
  std::set<Index> runs;
  client.ForEachTrial(sweep, [&](const v1::Trial& trial) {
    if (trial.state() == v1::TRIAL_STATE_COMPLETED && std::ssize(trials) < most &&
        runs.insert(trial.run()).second) {
      trials.push_back(trial);
    }
  });
  return trials;
}

v1::Spec SpecOf(std::span<const v1::Trial> trials, const v1::Spec& parent) {
  v1::Spec spec;
  spec.set_task(parent.task());
  spec.set_method(v1::METHOD_GRID);
  spec.set_seed(parent.seed());
  spec.set_engine(parent.engine());
  spec.set_max_parallel(parent.max_parallel());
  spec.set_keep(std::ssize(trials));
  *spec.mutable_metric() = parent.metric();
  spec.mutable_metric()->clear_target();
  if (parent.has_fold()) *spec.mutable_fold() = parent.fold();
  for (const v1::Trial& trial : trials) *spec.add_points()->mutable_values() = trial.parameters();
  return spec;
}

v1::Spec RefitSpecOf(std::vector<v1::Trial> trials, const v1::Spec& parent,
                     Index periods_left_out) {
  for (v1::Trial& trial : trials) {
    const auto best = trial.metrics().find("best_epoch");
    if (best == trial.metrics().end()) continue;
    trial.mutable_parameters()->erase("patience");
    (*trial.mutable_parameters())["epochs"] = IntegerValue(std::llround(best->second));
  }
  v1::Spec spec = SpecOf(trials, parent);
  spec.mutable_metric()->set_name("train_loss");
  spec.mutable_metric()->set_maximize(false);
  spec.mutable_metric()->set_ranks_best_epoch(false);
  spec.mutable_fold()->set_trains_on_all(true);
  spec.mutable_fold()->set_periods_left_out(periods_left_out);
  return spec;
}

void NoteTie(const Session& session, const Selection& selection,
             const v1::GetTrialResponse& found) {
  const v1::Sweep& sweep = found.sweep();
  if (!IsTied(sweep) || NamesTrial(selection, sweep) || found.trial().id() != sweep.best().id())
    return;
  session.Say("note: ", DescribeTie(sweep), "; the first, ", Printable(found.trial().id()),
              ", stands for them all");
}

void NoteQuality(Session& session, const Selection& selection, const ModelChoice& choice) {
  const std::optional<ModelChoice> scored = ScoredChoice(session, choice);
  if (!scored) return;
  const v1::Sweep& sweep = scored->found.sweep();
  const v1::Trial& trial = scored->found.trial();
  const std::optional<Verdict> verdict = Judge(sweep, trial);
  if (verdict && verdict->outcome != Verdict::Outcome::kBetter)
    session.Say("note: this model ", DescribeVerdict(sweep, trial));
  if (selection.sweep.empty() && !choice.found.spec().refits().empty() &&
      trial.id() != sweep.best().id()) {
    session.Say(
        "note: this is the latest refit, which is not of the sweep's best trial; 'trawl predict ",
        Printable(sweep.id()), "' uses that");
  }
}

}  // namespace trawl::client
