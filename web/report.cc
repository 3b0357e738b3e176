#include "web/report.h"

#include <set>
#include <utility>

#include "client/view/findings.h"
#include "client/view/words.h"
#include "web/model_figures.h"
#include "web/page.h"
#include "web/sweep_json.h"
#include "web/trial_listing.h"

namespace trawl::web {
namespace {

constexpr Index kMostEpochsRead = 5'000'000;
// Running a model takes a pass over the held-out data, so only a few others are drawn.
constexpr Index kMostOtherModels = 5;

// The answers that the live page would ask its server for, by their paths, up to a size.
class Answers {
 public:
  explicit Answers(Index room) : room_(room) {}

  // Returns false, and adds nothing, if there is no room for it.
  bool Add(std::string path, std::string json) {
    constexpr Index kPunctuation = 4;
    const Index bytes = std::ssize(path) + std::ssize(json) + kPunctuation;
    if (bytes > room_) return false;
    room_ -= bytes;
    answers_.emplace_back(std::move(path), std::move(json));
    return true;
  }

  std::string Text() const { return ObjectText(answers_); }

 private:
  Index room_;
  std::vector<std::pair<std::string, std::string>> answers_;
};

// Returns whether there was room for all of it.
bool AddModel(const std::string& trial, const ModelFigures& figures, Answers& answers) {
  if (!answers.Add("model?trial=" + trial, figures.json)) return false;
  if (!figures.forecast) return true;
  for (const Index place : figures.forecast->PlacesByInterest()) {
    if (!answers.Add(Concat("series?trial=", trial, "&place=", place),
                     figures.forecast->SeriesJson(place)))
      return false;
  }
  return true;
}

void AddModels(client::Session& session, const client::Selection& selection,
               const v1::GetTrialResponse& found, const TrialListing& listing, Answers& answers) {
  if (found.trial().state() == v1::TRIAL_STATE_COMPLETED) {
    const ModelFigures figures = DrawModel(session, selection, found, Training::kAllowed);
    for (const std::string& warning : figures.warnings) session.Say(Printable(warning));
    if (!AddModel(found.trial().id(), figures, answers)) return;
  }
  std::set<std::string> drawn{found.trial().id()};
  for (const v1::Trial& trial : listing.notable) {
    if (!trial.weights_kept() || !drawn.insert(trial.id()).second) continue;
    if (!AddModel(trial.id(), DrawStoredModel(session, trial.id()), answers) ||
        std::ssize(drawn) > kMostOtherModels)
      return;
  }
}

void AddLogs(client::Client& client, const v1::GetTrialResponse& found, const TrialListing& listing,
             Answers& answers) {
  std::set<std::string> added;
  const auto add = [&](const v1::Trial& trial) {
    if (added.insert(trial.id()).second)
      answers.Add("log?trial=" + trial.id(), LogJson(client, listing.sweep, trial));
  };
  if (found.has_trial()) add(found.trial());
  for (const v1::Trial& trial : listing.notable) add(trial);
}

}  // namespace

Report MakeReport(client::Session& session, const client::Selection& selection) {
  client::Client& client = session.client();
  const v1::GetTrialResponse found = client.GetTrial(selection);
  const TrialListing listing = ListTrials(client, found);
  const v1::Sweep& sweep = listing.sweep;
  Curves curves(sweep);
  curves.Update(client, sweep, listing.runs, kMostEpochsRead, /*revision=*/1);

  const auto boot = [&](const std::string& answers) {
    return ObjectText({{"status", StatusJson(sweep, session.destination())},
                       {"listing", listing.JsonSince(0)},
                       {"curves", curves.JsonSince(0)},
                       {"opening", StringText(found.trial().id())},
                       {"answers", answers}});
  };
  Answers answers(Report::kMostBytes - std::ssize(RenderPage(PageKind::kSaved, boot("{}"))));
  answers.Add("importance?sweep=" + sweep.id(), ImportanceJson(client, sweep, *listing.importance));
  if (client::IsProgram(sweep)) {
    AddLogs(client, found, listing, answers);
  } else {
    AddModels(session, selection, found, listing, answers);
  }

  Report report{.html = RenderPage(PageKind::kSaved, boot(answers.Text())),
                .findings = {client::Headline(found.sweep(), found.trial())}};
  for (const auto& sentences : {listing.details, listing.hints})
    report.findings.insert(report.findings.end(), sentences.begin(), sentences.end());
  return report;
}

}  // namespace trawl::web
