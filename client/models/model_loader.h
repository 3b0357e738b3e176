#pragma once

#include "client/models/model_choice.h"
#include "client/predict/trained_model.h"

namespace trawl::client {

// Downloads the models of a choice. A model whose weights are not stored is trained, once.
class ModelLoader {
 public:
  static constexpr const char* kNotTrained = "it is not trained yet, and no worker is connected";

  // Unless it `may_train`, loading a model whose weights are not stored throws BadInput with the
  // message kNotTrained.
  explicit ModelLoader(Session& session, bool may_train = true)
      : session_(session), may_train_(may_train) {}

  TrainedModel Load(const ModelChoice& choice) const {
    return choice.final ? LoadRefitted(choice) : LoadTrials(choice);
  }
  // Loads the chosen trials' own models, which saw no held-out row unless they are refits.
  TrainedModel LoadTrials(const ModelChoice& choice) const;
  // Loads the ScoredChoice, whose errors calibrate intervals. Throws BadInput if there is none.
  TrainedModel LoadScored(const ModelChoice& choice) const;
  // Loads the chosen trials' settings, trained on every row but the last `periods_left_out`.
  TrainedModel LoadRefitted(const ModelChoice& choice, Index periods_left_out = 0) const;

 private:
  Session& session_;
  bool may_train_;
};

}  // namespace trawl::client
