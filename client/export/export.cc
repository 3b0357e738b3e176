#include "client/export/export.h"

#include <cstddef>

#include "client/export/exported_effects.h"
#include "client/export/portable.h"
#include "client/models/model_loader.h"
#include "client/predict/forecasts.h"
#include "common/base/text.h"
#include "common/spec/recipes.h"

namespace trawl::client {
namespace {

std::string DescribeUse(const TrainedModel& model) {
  const DatasetShape& shape = model.shape;
  const std::string classes =
      Concat("the probabilities of ", FormatCount(shape.classes), " classes");
  if (shape.task == Task::kImage)
    return Concat(shape.longest, " × ", shape.longest, " pixels of red, green and blue, and gives ",
                  classes);
  if (shape.task == Task::kLanguage)
    return "tokens, and gives the probabilities of each one's next";
  if (shape.task != Task::kForecast) {
    return Concat("rows of ", FormatCount(shape.columns, "value"), ", oldest first, and gives ",
                  classes, shape.task == Task::kLabel ? " at each" : "");
  }
  return Concat("the last ", FormatCount(model.window(), "row"), " of ",
                QuotedList(model.dataset.columns), ", oldest first, and forecasts ",
                FormatCount(shape.horizon, "value"));
}

std::string DescribeModel(const TrainedModel& model, bool final) {
  const std::string trials = model.networks.size() == 1
                                 ? "trial " + Printable(model.first().trial.id())
                                 : Concat("the mean of ", model.networks.size(), " trials");
  std::string subject = final ? Concat("the final forecast, ", trials, " on all rows,") : trials;
  subject.front() = 'T';
  return subject;
}

// Names the series that their rows alone do not forecast as `trawl predict` does.
std::vector<std::string> NotesOnLimits(const TrainedModel& model) {
  std::vector<std::string> notes;
  if (TellsSeriesApart(model)) {
    notes.emplace_back(
        "the forecast depends on the series, and rows alone count as a new one; name it with "
        "'series', as docs/export.md shows");
  }
  if (const bool has_known = !model.dataset.known.columns.empty(); has_known || HasEffects(model)) {
    notes.push_back(Concat("it also reads ", has_known ? "the known columns" : "",
                           has_known && UsesCalendar(model) ? " and " : "",
                           UsesCalendar(model) ? "the calendar" : "",
                           " of those rows and of the horizon's, as docs/known.md shows"));
  }
  const Forecasts next = ForecastNext(model, model.dataset);
  std::vector<std::string> flat;
  std::vector<std::string> padded;
  std::vector<std::string> anomalous;
  for (Index s = 0; s < std::ssize(next.groups()); ++s) {
    const std::string& name = SeriesName(model.dataset, next.groups()[s]);
    if (next.treatment(s).pattern != Pattern::kRegular) {
      flat.push_back(name);
    } else if (next.groups()[s].rows.size() < model.window()) {
      padded.push_back(name);
    }
    if (!next.treatment(s).anomalies.empty()) anomalous.push_back(name);
  }
  const auto note = [&](const std::vector<std::string>& names, const char* text) {
    if (!names.empty()) notes.push_back(Concat(SomeQuoted(names), ": ", text));
  };
  note(flat,
       "short, constant or intermittent, so 'trawl predict' gives a flat forecast, which the "
       "exported networks may not");
  note(padded,
       "shorter than the window, so repeat the earliest rows to fill it, as docs/export.md shows");
  note(anomalous,
       "'trawl predict' takes an outlier or a shift of level out of the latest rows, and the "
       "exported networks read them as they are given");
  return notes;
}

// The writers know only these bodies. A new one must be written by each of them, or refused here.
bool IsExportable(const Architecture& model) {
  switch (model.body.kind) {
    case BodyKind::kRecurrent:
    case BodyKind::kConvolutional:
    case BodyKind::kNone: return true;
  }
  return false;
}

}  // namespace

ExportedModel Export(Session& session, const Selection& selection, const ExportFormat& format) {
  const ModelChoice choice = ChooseModel(session, selection);
  const Task task = FromProto(choice.found.spec().task());
  // The architectures are checked first, since loading may train the model.
  const DatasetShape shape = FromProto(choice.found.shape());
  for (const v1::Trial& trial : choice.trials) {
    const Architecture model = MakeRecipe(PointOf(trial), shape, /*sweep_seed=*/0).model;
    if (!IsExportable(model)) throw BadInput("this kind of model cannot be exported");
    if (format.require != nullptr) format.require(model);
  }
  TrainedModel model = ModelLoader(session).Load(choice);
  // A final forecast's networks are described by the trials that the user has seen scored.
  if (choice.final && model.networks.size() == choice.trials.size()) {
    for (std::size_t n = 0; n < choice.trials.size(); ++n)
      model.networks[n].trial = choice.trials[n];
  }
  return {
      .bytes = format.write(model),
      .description = Concat(DescribeModel(model, choice.final), " reads ", DescribeUse(model), "."),
      .notes = task == Task::kForecast ? NotesOnLimits(model) : std::vector<std::string>()};
}

}  // namespace trawl::client
