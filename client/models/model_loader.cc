#include "client/models/model_loader.h"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <utility>

#include "client/sweeps/training.h"
#include "client/view/words.h"

namespace trawl::client {
namespace {

using google::protobuf::util::MessageDifferencer;

struct TrainedSweep {
  v1::GetTrialResponse found;
  std::vector<std::pair<v1::Trial, std::string>> weights;  // Each completed trial has an entry.
};

TrainedSweep Download(Client& client, const std::string& sweep) {
  TrainedSweep trained{.found = client.GetTrial({.sweep = sweep})};
  std::vector<v1::Trial> trials =
      BestTrials(client, trained.found.sweep().id(), trained.found.spec().keep());
  std::ranges::sort(trials, {}, &v1::Trial::run);
  for (const v1::Trial& trial : trials)
    trained.weights.emplace_back(trial, client.Download(trial.weights_hash()));
  return trained;
}

// Trains the spec after saying `news`, unless an earlier command has.
TrainedSweep TrainOnce(Session& session, bool may_train, const v1::Spec& spec,
                       const std::string& dataset_hash, const std::string& news) {
  std::optional<TrainedSweep> earlier =
      UnlessRefused([&] { return Download(session.client(), spec.name()); });
  if (earlier && earlier->found.sweep().state() == v1::SWEEP_STATE_COMPLETED &&
      MessageDifferencer::Equals(earlier->found.spec(), spec)) {
    return *std::move(earlier);
  }
  if (!may_train) throw BadInput(ModelLoader::kNotTrained);
  session.Say(news);
  const v1::Sweep sweep = Train(session, spec, dataset_hash);
  if (!sweep.has_best()) {
    throw Failure("the training did not complete this time; 'trawl results ", Printable(sweep.id()),
                  "' says why");
  }
  return Download(session.client(), sweep.id());
}

std::string Retrain(Session& session, bool may_train, const v1::GetTrialResponse& found,
                    const v1::Trial& trial) {
  v1::Spec spec = SpecOf({&trial, 1}, found.spec());
  spec.set_name(trial.id());
  spec.set_retrains(trial.id());
  TrainedSweep trained =
      TrainOnce(session, may_train, spec, found.dataset_hash(),
                Concat("The weights of trial ", Printable(trial.id()),
                       " were not kept, so it is trained again. That took ",
                       FormatDuration(Seconds(trial.seconds())), " the first time."));
  auto& [again, weights] = trained.weights.front();
  const std::string& metric = spec.metric().name();
  const std::optional<double> before = FindMetric(trial.metrics(), metric);
  if (const std::optional<double> now = FindMetric(again.metrics(), metric);
      now != before && found.sweep().repeats() == 1) {
    session.Say("note: on this engine or machine its ", Printable(metric), " is ",
                FormatMetric(now), ", and was ", FormatMetric(before));
  }
  return std::move(weights);
}

}  // namespace

TrainedModel ModelLoader::LoadTrials(const ModelChoice& choice) const {
  Client& client = session_.client();
  TrainedModel model(choice.found, client.Download(choice.found.dataset_hash()));
  for (const v1::Trial& trial : choice.trials) {
    const auto kept = UnlessRefused([&] { return client.Download(trial.weights_hash()); });
    model.Add(trial, kept ? *kept : Retrain(session_, may_train_, choice.found, trial));
  }
  return model;
}

TrainedModel ModelLoader::LoadScored(const ModelChoice& choice) const {
  if (const auto scored = ScoredChoice(session_, choice)) return LoadTrials(*scored);
  throw BadInput("the sweep that this refit came from has been deleted, so no held-out row is ",
                 "left to calibrate intervals on; leave out --level");
}

TrainedModel ModelLoader::LoadRefitted(const ModelChoice& choice, Index periods_left_out) const {
  const std::string& id = choice.found.sweep().id();
  v1::Spec spec = RefitSpecOf(choice.final ? choice.final_trials : choice.trials,
                              choice.found.spec(), periods_left_out);
  spec.set_name(periods_left_out == 0 ? FinalName(id)
                                      : Concat("backtest-", periods_left_out, "-", id));
  spec.set_retrains(id);
  const Index count = std::ssize(choice.trials);
  const TrainedSweep trained = TrainOnce(
      session_, may_train_, spec, choice.found.dataset_hash(),
      Concat("Training the settings of ",
             count == 1 ? "trial " + Printable(choice.trials.front().id())
                        : Concat("the ", count, " best trials"),
             " on all rows",
             periods_left_out == 0 ? ", for the final forecast."
                                   : Concat(" but the last ", FormatCount(periods_left_out), ".")));
  TrainedModel model(trained.found, session_.client().Download(choice.found.dataset_hash()));
  for (const auto& [trial, weights] : trained.weights) model.Add(trial, weights);
  return model;
}

}  // namespace trawl::client
