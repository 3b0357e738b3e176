#include "worker/training/training_loop.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "common/model/weights.h"
#include "worker/training/warm_start.h"

namespace trawl {
namespace {

bool AllFinite(const auto& numbers) {
  return std::ranges::all_of(numbers, [](auto number) { return std::isfinite(number); });
}

}  // namespace

TrainingLoop::TrainingLoop(const Recipe& recipe, const TrainingData& data,
                           std::unique_ptr<Engine> engine, TrainingSchedule schedule,
                           ActivityTimer& timer)
    : data_(data),
      layout_(recipe.model),
      engine_(std::move(engine)),
      trainer_(recipe, data, *engine_),
      schedule_(std::move(schedule)),
      timer_(timer) {}

Position TrainingLoop::Resume(std::string_view bytes) {
  const Checkpoint checkpoint = DecodeCheckpoint(layout_, bytes);
  if (!schedule_.trial_epochs.empty() && checkpoint.position.epochs >= schedule_.trial_epochs[0])
    throw BadInput("it is past a trial that is still open");
  std::optional<EarlyStopping>& stopping = schedule_.early_stopping;
  Attachment best = stopping ? DecodeAttachment(checkpoint.attachment) : Attachment();
  trainer_.Resume(checkpoint);
  if (stopping) stopping->Restore(std::move(best));
  schedule_.start = After(schedule_.start, -Seconds(checkpoint.position.seconds));
  resumed_ = true;
  return checkpoint.position;
}

bool TrainingLoop::Train(const Listener& listener) {
  if (!resumed_) WarmStart(trainer_.recipe(), data_, *engine_);
  saved_at_ = Clock::now();
  saved_ = trainer_.Where();
  const Trainer::Proceed proceed = [&] {
    if (!listener.proceed()) return false;
    if (Clock::now() - saved_at_ < schedule_.checkpoint_interval) return true;
    if (auto checkpoint = Save()) listener.on_checkpoint(*std::move(checkpoint));
    return true;
  };
  bool has_ended = schedule_.trial_epochs.empty();
  for (Index epoch = saved_.epochs + 1; !has_ended; ++epoch) {
    std::optional<EpochResult> result = TrainEpoch(epoch, proceed);
    if (!result) return false;
    has_ended = result->stops_early || epoch >= schedule_.trial_epochs.back();
    result->is_last = has_ended;
    result->elapsed = Clock::now() - schedule_.start;
    listener.on_epoch(*std::move(result));
  }
  return true;
}

std::optional<EncodedCheckpoint> TrainingLoop::Save() {
  const Position position = trainer_.Where();
  if (position.epochs == saved_.epochs && position.steps == saved_.steps) return std::nullopt;
  saved_ = position;
  const Activity interrupted = timer_.Begin(Activity::kCheckpointing);
  Checkpoint state = trainer_.Save();
  if (!set_aside_.weights.empty()) {
    set_aside_.carried = std::move(state.model.carried);
    state.model = set_aside_;
  }
  std::optional<EncodedCheckpoint> encoded;
  if (std::isfinite(position.loss) && AllFinite(state.errors)) {
    state.position.seconds = Seconds(Clock::now() - schedule_.start).count();
    if (const auto& stopping = schedule_.early_stopping)
      state.attachment = EncodeAttachment(stopping->best());
    encoded = {.bytes = EncodeCheckpoint(layout_, state), .epochs = position.epochs};
  }
  timer_.Begin(interrupted);
  saved_at_ = Clock::now();
  return encoded;
}

std::optional<EpochResult> TrainingLoop::TrainEpoch(Index epoch, const Trainer::Proceed& proceed) {
  timer_.Begin(Activity::kTraining);
  const std::optional<double> loss = trainer_.TrainEpoch(epoch, proceed);
  if (!loss) return std::nullopt;
  if (!std::isfinite(*loss)) throw Divergence("train_loss", epoch);
  EpochResult result{.epoch = epoch, .metrics = {{"train_loss", *loss}}};
  if (!Evaluate(Part::kValidation, epoch, proceed, result.metrics)) return std::nullopt;

  const bool ends_trial = std::ranges::binary_search(schedule_.trial_epochs, epoch);
  std::optional<EarlyStopping>& stopping = schedule_.early_stopping;
  if (!stopping) {
    if (!ends_trial) return result;
    if (!Evaluate(Part::kTest, epoch, proceed, result.metrics)) return std::nullopt;
    result.weights = [this, now = FiniteWeights(epoch)] { return EncodeWeights(layout_, now); };
    return result;
  }
  if (stopping->Improves(result.metrics))
    stopping->Keep(epoch, result.metrics, EncodeWeights(layout_, FiniteWeights(epoch)));
  result.stops_early = stopping->ShouldStopAfter(epoch);
  if (ends_trial || result.stops_early) {
    if (!TestBestEpoch(*stopping, epoch, proceed)) return std::nullopt;
    result.best_metrics = stopping->best().metrics;
    result.weights = [&best = stopping->best()] { return best.payload; };
  }
  return result;
}

bool TrainingLoop::Evaluate(Part part, Index epoch, const Trainer::Proceed& proceed,
                            Metrics& metrics) {
  timer_.Begin(Activity::kValidating);
  std::optional<Metrics> scores = trainer_.Evaluate(part, proceed);
  if (!scores) return false;
  metrics.merge(*scores);
  for (const auto& [name, value] : metrics) {
    if (!std::isfinite(value)) throw Divergence(name, epoch);
  }
  return true;
}

// Most best epochs are bettered or pruned before a trial ends, so none is tested until then.
bool TrainingLoop::TestBestEpoch(EarlyStopping& stopping, Index epoch,
                                 const Trainer::Proceed& proceed) {
  if (stopping.best().metrics.contains("test_loss")) return true;
  Attachment best = stopping.best();
  const std::vector<float> zeros(layout_.size);
  set_aside_ = ExchangeModel({.weights = DecodeWeights(layout_, best.payload),
                              .first_moment = zeros,
                              .second_moment = zeros});
  const bool is_tested = Evaluate(Part::kTest, epoch, proceed, best.metrics);
  ExchangeModel(std::exchange(set_aside_, {}));
  if (is_tested) stopping.Restore(std::move(best));
  return is_tested;
}

// The loss and the carried state belong to the passes over the data, and so stay as they are.
ModelState TrainingLoop::ExchangeModel(ModelState model) {
  const double loss = engine_->TakeLoss();
  ModelState previous = engine_->State();
  model.carried = previous.carried;
  engine_->Restore(model);
  engine_->SetLoss(loss);
  return previous;
}

std::vector<float> TrainingLoop::FiniteWeights(Index epoch) {
  timer_.Begin(Activity::kCheckpointing);
  std::vector<float> weights = engine_->Weights();
  if (!AllFinite(weights)) throw Divergence("a weight", epoch);
  return weights;
}

}  // namespace trawl
