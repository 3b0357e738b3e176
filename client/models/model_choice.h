#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "client/session/session.h"
#include "common/base/task.h"

namespace trawl::client {

// What the user means by a sweep's model.
struct ModelChoice {
  v1::GetTrialResponse found;     // The sweep, and its best trial or the one that was named.
  std::vector<v1::Trial> trials;  // The found trial, or the members of an ensemble, best first.
  // The model is not those trials' own, but what their settings give when trained on all rows.
  bool final = false;
  // With `final`, those trials as they are trained again: a time limit may lower a `best_epoch`.
  std::vector<v1::Trial> final_trials;

  // Throws BadInput for another task, with a message that starts with `subject`: "--level goes".
  void Require(Task task, std::string_view subject) const;
};

// Chooses the selected trial. Throws BadInput unless it is a built-in model's and has completed.
ModelChoice ChooseTrial(Session& session, const Selection& selection);

// Chooses the best model that there is: the final forecast of a sweep with an `ensemble`, all the
// trials of a refit, or else what ChooseTrial gives. The latest sweep may be a refit here.
ModelChoice ChooseModel(Session& session, const Selection& selection);
// Chooses the best model of a sweep that `selection` has found, and that has a completed trial.
ModelChoice ModelOf(Session& session, const v1::GetTrialResponse& found,
                    const Selection& selection = {});

// Returns the choice that a refit came from, or nothing if that has been deleted. A choice that is
// no refit was scored itself.
std::optional<ModelChoice> ScoredChoice(Session& session, const ModelChoice& choice);

// Returns the best completed trial of each of a sweep's best runs.
std::vector<v1::Trial> BestTrials(Client& client, const std::string& sweep, Index most);

// The sweep of just those trials. On the same data and the native engine, each ends with the same
// bits.
v1::Spec SpecOf(std::span<const v1::Trial> trials, const v1::Spec& parent);

// The sweep that trains those trials' settings on every row but the last `periods_left_out`. It has
// no rows to watch, so each trains for as long as proved best.
v1::Spec RefitSpecOf(std::vector<v1::Trial> trials, const v1::Spec& parent,
                     Index periods_left_out = 0);

// Tells the user if a selection with no trial falls on the first of several with the same score.
void NoteTie(const Session& session, const Selection& selection, const v1::GetTrialResponse& found);
// Tells the user if a model is not better than the baseline, or is a refit of a lesser trial.
void NoteQuality(Session& session, const Selection& selection, const ModelChoice& choice);

}  // namespace trawl::client
