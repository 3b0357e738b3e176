#pragma once

#include <optional>
#include <string>
#include <vector>

#include "cli/client/session.h"
#include "cli/commands/commands.h"
#include "cli/model/trained_model.h"

// How commands come by a sweep's models. Whatever has no stored weights is trained, once.
namespace trawl::cli {

// What the user means by a sweep's model.
struct ModelChoice {
  v1::GetTrialResponse found;     // The sweep, and its best trial or the one that was named.
  std::vector<v1::Trial> trials;  // That one, or the members of a forecast's ensemble, best first.
  // The model is not those trials' own, but what their settings give when trained on all rows.
  bool final = false;
};

// The trial that the options name, or the best. Throws BadInput unless it is a built-in model's and
// has completed.
ModelChoice ChooseTrial(Session& session, const Options& options);

// The best model that there is: the final forecast of a sweep with an `ensemble`, all the trials of
// a refit, or else what ChooseTrial gives. With no sweep named, it may be that of the latest refit.
ModelChoice ChooseModel(Session& session, const Options& options);
ModelChoice ChooseModel(Session& session, const v1::GetTrialResponse& found, bool trial_is_named);

// What was scored in place of a refit: the choice that it came from, unless that has been deleted.
// For anything else it is `choice` itself.
std::optional<ModelChoice> ScoredChoice(Session& session, const ModelChoice& choice);

// The latest sweep of that spec and data, if it has ended and its final forecast was interrupted.
std::optional<v1::Sweep> AwaitingFinalForecast(Session& session, const v1::Spec& spec,
                                               const std::string& dataset_hash);

// The chosen trials' own models, which never saw the validation and test rows unless they are
// refits.
TrainedModel LoadTrials(Session& session, const Options& options, const ModelChoice& choice);

// The models of the ScoredChoice, whose errors calibrate intervals. Throws BadInput if there is
// none.
TrainedModel LoadScored(Session& session, const Options& options, const ModelChoice& choice);

// The chosen trials' settings, trained on every row but the last `periods_left_out`.
TrainedModel LoadRefitted(Session& session, const Options& options, const ModelChoice& choice,
                          Index periods_left_out = 0);

inline TrainedModel LoadModel(Session& session, const Options& options, const ModelChoice& choice) {
  return choice.final ? LoadRefitted(session, options, choice)
                      : LoadTrials(session, options, choice);
}

}  // namespace trawl::cli
