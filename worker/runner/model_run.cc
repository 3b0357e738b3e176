#include <spdlog/spdlog.h>

#include "common/net/sha256.h"
#include "common/spec/recipes.h"
#include "worker/runner/explain.h"
#include "worker/runner/run.h"
#include "worker/training/gpu_module.h"
#include "worker/training/training_loop.h"

namespace trawl::worker {
namespace {

class ModelRun final : public Run {
 public:
  explicit ModelRun(v1::TrainingJob job) : Run(std::move(job)) {}

 private:
  Ending Work(const RunContext& context) override {
    Ending ending;
    try {
      if (!Train(context)) {
        if (loop_ && yielding()) Publish(ReportWith(loop_->Save()));
        ending = Halted();
      }
    } catch (const Divergence& divergence) {
      ending = {.reason = v1::RunReport::MISHAP_DIVERGED, .error = divergence.what()};
    } catch (const OutOfGpuMemory& shortage) {
      spdlog::warn("run {} is handed back: {}", lease().run(), Explain(shortage));
      ending = {.reason = v1::RunReport::MISHAP_OUT_OF_GPU_MEMORY};
    } catch (const GpuFault& fault) {
      // Freeing the model could abort the process before the reason is out.
      return {.reason = v1::RunReport::MISHAP_CRASHED,
              .error = "the GPU faulted: " + Explain(fault)};
    }
    if (loop_) Advance(loop_->samples());
    loop_.reset();
    data_.reset();
    return ending;
  }

  // Returns false if asked to stop.
  bool Train(const RunContext& context) {
    data_ = context.data.Get(job().dataset_hash(), stop(),
                             PreprocessingFor(job().point(), job().fold()));
    std::optional<WithFile<CheckpointDelivery>> checkpoint = AwaitCheckpoint();
    if (stopped()) return false;
    Advance(job().checkpoint().samples());
    const CorePool::Occupancy core(context.pool);

    TrainingSchedule schedule{.checkpoint_interval = context.checkpoint_interval};
    schedule.trial_epochs.assign(job().trial_epochs().begin(), job().trial_epochs().end());
    if (const Index patience = PatienceOf(job().point());
        patience > 0 || job().metric().ranks_best_epoch())
      schedule.early_stopping.emplace(patience, job().metric().name(), job().metric().maximize());
    const Recipe recipe = TimedTo(*data_, MakeRecipe(job().point(), data_->shape(), job().seed()));
    loop_ = std::make_unique<TrainingLoop>(
        recipe, *data_, context.make_engine(job().engine(), recipe, *data_, context.pool),
        std::move(schedule), timer());
    Resume(std::exchange(checkpoint, {}), [&](std::string_view bytes, const auto& /*on_progress*/) {
      const Position position = loop_->Resume(bytes);
      spdlog::info("run {} resumes in epoch {}, after {}", lease().run(), position.epochs + 1,
                   FormatCount(position.steps, "step"));
    });

    const auto proceed = [&] {
      Advance(loop_->samples());
      return !stopped();
    };
    const auto on_checkpoint = [&](EncodedCheckpoint saved) {
      Publish(ReportWith(std::move(saved)));
    };
    const auto on_epoch = [&](EpochResult result) {
      const bool is_urgent = !result.is_last && (result.weights || IsRung(result.epoch));
      // A run that has finished needs a checkpoint only if it may be extended.
      const bool saves = result.is_last && job().cutoff().wanted();
      v1::EpochReport epoch = ReportEpoch(std::move(result));
      v1::RunReport news = saves ? ReportWith(loop_->Save()) : v1::RunReport();
      *news.add_epochs() = std::move(epoch);
      Advance(loop_->samples());
      Publish(std::move(news));
      if (is_urgent) context.send_news();
    };
    return loop_->Train({.proceed = proceed, .on_checkpoint = on_checkpoint, .on_epoch = on_epoch});
  }

  v1::EpochReport ReportEpoch(EpochResult result) {
    v1::EpochReport report;
    report.set_epoch(result.epoch);
    report.set_seconds(result.elapsed.count());
    report.set_last(result.stops_early);
    report.mutable_metrics()->insert(result.metrics.begin(), result.metrics.end());
    report.mutable_trial_metrics()->insert(result.best_metrics.begin(), result.best_metrics.end());
    const Metrics& trial = result.best_metrics.empty() ? result.metrics : result.best_metrics;
    const auto score = trial.find(job().metric().name());
    if (result.weights && score != trial.end() && Contends(score->second)) {
      report.set_weights(result.weights());
      report.set_weights_hash(Sha256(report.weights()));
    }
    return report;
  }

  // Returns a report that holds the checkpoint, if there is one.
  v1::RunReport ReportWith(std::optional<EncodedCheckpoint> encoded) const {
    v1::RunReport news;
    if (!encoded) return news;
    v1::Checkpoint& checkpoint = *news.mutable_checkpoint();
    checkpoint.set_hash(Sha256(encoded->bytes));
    checkpoint.set_data(std::move(encoded->bytes));
    checkpoint.set_epochs(encoded->epochs);
    checkpoint.set_samples(loop_->samples());
    return news;
  }

  std::shared_ptr<const TrainingData> data_;
  std::unique_ptr<TrainingLoop> loop_;
};

}  // namespace

std::unique_ptr<Run> MakeModelRun(v1::TrainingJob job) {
  return std::make_unique<ModelRun>(std::move(job));
}

}  // namespace trawl::worker
