#include "web/model_figures.h"

#include <memory>
#include <nlohmann/json.hpp>
#include <utility>

#include "client/models/model_loader.h"
#include "client/predict/guesses.h"
#include "client/predict/known_notes.h"
#include "client/view/words.h"

namespace trawl::web {
namespace {

using ModelPointer = std::shared_ptr<const client::TrainedModel>;

// Chooses the model that `trawl predict` would use. With nothing selected that may be a refit,
// which counts only if it came from the sweep that was `found`.
client::ModelChoice ChooseComing(client::Session& session, const client::Selection& selection,
                                 const v1::GetTrialResponse& found) {
  if (selection.sweep.empty() && selection.trial.empty()) {
    const v1::GetTrialResponse latest = session.client().GetTrial({}, /*wants_model=*/true);
    if (!latest.spec().refits().empty() && latest.has_trial()) {
      client::ModelChoice refit = ModelOf(session, latest);
      const auto scored = ScoredChoice(session, refit);
      if (scored && scored->found.sweep().id() == found.sweep().id()) return refit;
    }
  }
  return ModelOf(session, found, selection);
}

// "the mean of 3 trials, trained on all rows".
std::string DescribeChoice(const client::ModelChoice& choice) {
  const Index count = std::ssize(choice.trials);
  const bool refit = !choice.found.spec().refits().empty();
  return Concat(count == 1 ? "trial " + choice.trials.front().id()
                           : "the mean of " + FormatCount(count, "trial"),
                refit ? " of a refit" : "", choice.final || refit ? ", trained on all rows" : "");
}

// Draws one trial's model, and gathers what could not be drawn.
class Drawing {
 public:
  Drawing(client::Session& session, const v1::GetTrialResponse& found, Training training)
      : session_(session), found_(found), may_train_(training == Training::kAllowed) {}

  ModelFigures Draw(const client::Selection& selection) && {
    Json json{{"trial", found_.trial().id()}};
    try {
      AddFigures(selection, json);
    } catch (const Error& error) {
      if (!error.is_refusal()) throw;
      json["missing"] = Warn("The trial's model is not drawn", error);
    }
    figures_.json = JsonText(json);
    return std::move(figures_);
  }

 private:
  void AddFigures(const client::Selection& selection, Json& json) {
    const ModelPointer model = std::make_shared<client::TrainedModel>(
        client::ModelLoader(session_, may_train_)
            .LoadTrials({.found = found_, .trials = {found_.trial()}}));
    const Part part = model->HeldOutPart();
    if (model->task() == Task::kForecast) {
      ComingForecast coming = ForecastComing(ChooseComing(session_, selection, found_), model);
      json["forecast"] = figures_.forecast.emplace(model, std::move(coming)).Summary();
    } else if (model->task() == Task::kLanguage) {
      json["sample"] = ContinueText(*model, {}, session_.listener());
    } else if (model->shape.split.rows(part).size() > 0) {
      const client::Confusion confusion = CountConfusion(*model, part);
      json["confusion"] = {
          {"part", Name(part)}, {"classes", confusion.classes}, {"counts", confusion.counts}};
    }
  }

  // A page is worth having without what an error prevented, so the error is only remarked on.
  std::string Warn(const char* lack, const Error& error) {
    std::string reason = error.what();
    // What follows a semicolon is a remedy for some other command.
    reason = reason.substr(0, reason.find(';'));
    if (!may_train_ && reason == client::ModelLoader::kNotTrained)
      reason = Concat("it is not trained yet. 'trawl report ", found_.sweep().id(), "' trains it");
    return figures_.warnings.emplace_back(Concat(lack, ": ", reason, "."));
  }

  // `scored` is the found trial's model. On a server that has no worker, nothing is trained.
  ComingForecast ForecastComing(client::ModelChoice choice, const ModelPointer& scored) {
    const bool has_worker =
        (session_.local() && session_.writable()) || found_.sweep().workers() > 0;
    const client::ModelLoader loader(session_, may_train_ && has_worker);
    ComingForecast coming{.model = scored};
    try {
      if (choice.final || choice.trials.size() > 1 || choice.trials[0].id() != found_.trial().id())
        coming.model = std::make_shared<client::TrainedModel>(loader.Load(choice));
    } catch (const Error& error) {
      if (!std::exchange(choice.final, false)) throw;
      // The trials' own models stand in. After Ctrl-C, or with no coordinator, this throws too.
      coming.model = std::make_shared<client::TrainedModel>(loader.LoadTrials(choice));
      coming.remarks = {Warn("The final forecast of 'trawl predict' is not drawn", error)};
    }
    coming.remarks.insert(coming.remarks.begin(), Concat("By ", DescribeChoice(choice), "."));
    const client::TrainedModel& model = *coming.model;
    for (std::string& note : NotesOnKnown(model, model.dataset)) {
      note.front() = 'T';
      coming.remarks.push_back(note + ".");
    }

    std::optional<client::Intervals> intervals;
    try {
      intervals.emplace(loader.LoadScored(choice), model.dataset);
    } catch (const Error& error) {
      if (!error.is_refusal()) throw;
      coming.remarks.push_back(
          Warn("The band is not drawn, since it needs the model that was scored", error));
    }
    const client::Forecasts next = ForecastNext(model, model.dataset);
    for (Index series = 0; series < std::ssize(next.groups()); ++series) {
      coming.predictions.push_back(
          intervals ? PredictionOf(next, series, &*intervals, {&ComingForecast::kLevel, 1})
                    : PredictionOf(next, series));
    }
    return coming;
  }

  client::Session& session_;
  const v1::GetTrialResponse& found_;
  bool may_train_;
  ModelFigures figures_;
};

}  // namespace

ModelFigures DrawModel(client::Session& session, const client::Selection& selection,
                       const v1::GetTrialResponse& found, Training training) {
  return Drawing(session, found, training).Draw(selection);
}

ModelFigures DrawStoredModel(client::Session& session, const std::string& trial) {
  const v1::GetTrialResponse found = session.client().GetTrial({.trial = trial});
  const v1::Sweep& sweep = found.sweep();
  if (client::IsProgram(sweep) || found.trial().state() != v1::TRIAL_STATE_COMPLETED)
    throw BadInput("trial ", Quoted(trial), " has no model");
  return DrawModel(session, {.sweep = sweep.id(), .trial = trial == sweep.best().id() ? "" : trial},
                   found, Training::kNever);
}

}  // namespace trawl::web
