#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "common/base/error.h"
#include "worker/training/activity_timer.h"
#include "worker/training/early_stopping.h"
#include "worker/training/trainer.h"

namespace trawl {

// A loss, a metric or a weight has stopped being finite.
class Divergence : public Error {
 public:
  Divergence(std::string_view what, Index epoch)
      : Error(Kind::kFailure, Concat(what, " stopped being finite in epoch ", epoch,
                                     "; lower learning_rate, or set clip_norm")) {}
};

struct TrainingSchedule {
  std::vector<Index> trial_epochs;  // The epochs at which trials end, in ascending order.
  std::optional<EarlyStopping> early_stopping;
  Seconds checkpoint_interval{10};
  Clock::time_point start = Clock::now();  // The run's seconds are counted from here.
};

struct EpochResult {
  Index epoch = 0;
  Seconds elapsed{0};  // The run's time, as if it had never been interrupted.
  Metrics metrics;
  // With early stopping, a trial that ends here has the metrics and weights of the best epoch.
  Metrics best_metrics;
  // Encodes the weights of the trial that ends here. It is null if none does.
  std::function<std::string()> weights;
  bool stops_early = false;
  bool is_last = false;
};

struct EncodedCheckpoint {
  std::string bytes;
  Index epochs = 0;
};

// Takes a model through the epochs of one run. It validates after each, tests where a trial ends,
// stops early, and makes a checkpoint every so often. The data and the timer must outlive it.
class TrainingLoop {
 public:
  // A listener may call samples and Save.
  struct Listener {
    Trainer::Proceed proceed;
    std::function<void(EncodedCheckpoint)> on_checkpoint;
    std::function<void(EpochResult)> on_epoch;
  };

  TrainingLoop(const Recipe& recipe, const TrainingData& data, std::unique_ptr<Engine> engine,
               TrainingSchedule schedule, ActivityTimer& timer);

  // Makes Train go on from a checkpoint. Throws BadInput, and changes nothing, if it does not fit.
  Position Resume(std::string_view bytes);
  // Call it once. Returns false if the listener stopped it. Throws Divergence.
  bool Train(const Listener& listener);
  // Returns nothing if there has been no step since the last checkpoint, or if the run diverges.
  std::optional<EncodedCheckpoint> Save();

  Index samples() const { return trainer_.samples(); }

 private:
  std::optional<EpochResult> TrainEpoch(Index epoch, const Trainer::Proceed& proceed);
  // Adds the part's scores to `metrics`. Returns false if stopped.
  bool Evaluate(Part part, Index epoch, const Trainer::Proceed& proceed, Metrics& metrics);
  // Adds the test scores to the best epoch's, unless it has them. Returns false if stopped.
  bool TestBestEpoch(EarlyStopping& stopping, Index epoch, const Trainer::Proceed& proceed);
  // Gives the engine other weights and moments, and returns those that it had.
  ModelState ExchangeModel(ModelState model);
  std::vector<float> FiniteWeights(Index epoch);

  const TrainingData& data_;
  const WeightsLayout layout_;
  const std::unique_ptr<Engine> engine_;
  Trainer trainer_;
  TrainingSchedule schedule_;
  ActivityTimer& timer_;
  // The model that is in training, while the engine has an earlier epoch's weights to test them.
  // It is empty at other times.
  ModelState set_aside_;
  bool resumed_ = false;
  Position saved_;
  Clock::time_point saved_at_;
};

}  // namespace trawl
