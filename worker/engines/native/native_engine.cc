#include "worker/engines/native/native_engine.h"

#include <algorithm>
#include <utility>

#include "common/base/error.h"
#include "common/model/cost.h"
#include "worker/engines/native/classifier.h"
#include "worker/engines/native/forecaster.h"
#include "worker/engines/native/gradient_sum.h"
#include "worker/training/flush_denormals.h"

namespace trawl {
namespace native {
namespace {

Kernels KernelsFor(const Architecture& model) {
  return model.body.layers.empty() ? BestKernels() : KernelsForWidth(MostUnits(model));
}

class NativeEngine final : public Engine {
 public:
  NativeEngine(Recipe recipe, const TrainingData& data, CorePool& pool)
      : recipe_(std::move(recipe)),
        partition_(recipe_),
        kernels_(KernelsFor(recipe_.model)),
        pool_(pool),
        parameters_(recipe_, kernels_),
        carried_(recipe_.carried_floats()),
        gradient_(kernels_, parameters_.layout().size(), partition_.shards),
        shard_losses_(partition_.shards) {
    sequences_.reserve(recipe_.batch_size);
    for (Index i = std::min(NativeThreads(recipe_), pool.cores()); i > 0; --i) {
      replicas_.push_back(MakeReplica(data));
    }
  }

  void Train(Batch batch, Index step) override {
    parameters_.UseAverage(false);
    const Index bundles = SortIntoBundles(batch);
    Index terms = 0;
    for (const Window& window : batch)
      terms += std::min(window.steps, recipe_.targets_per_window());
    const Index shards = std::min(bundles, partition_.shards);
    gradient_.Restart();
    pool_.ForEach(shards, std::ssize(replicas_), [&](Index shard, Index thread) {
      const FlushDenormals flush;
      const Buffer& part = gradient_.Open(shard);
      double loss = 0;
      for (Index b = shard; b < bundles; b += shards) {
        loss += replicas_[thread]->Train(BundleAt(b), step, terms, part);
      }
      gradient_.Close(shard);
      shard_losses_[shard] = loss;
    });
    for (Index shard = 0; shard < shards; ++shard) loss_ += shard_losses_[shard];
    const FlushDenormals flush;
    clip_factor_ = parameters_.Step(gradient_.total(), step);
  }

  double TakeLoss() override { return std::exchange(loss_, 0); }
  void SetLoss(double sum) override { loss_ = sum; }

  void Predict(Batch batch, std::span<float> outputs) override {
    parameters_.UseAverage(true);
    pool_.ForEach(SortIntoBundles(batch), std::ssize(replicas_), [&](Index b, Index thread) {
      const FlushDenormals flush;
      replicas_[thread]->Predict(BundleAt(b), outputs);
    });
  }

  std::vector<float> Weights() const override { return parameters_.PlainWeights(); }

  std::vector<float> Gradient() const override {
    std::vector<float> gradient = parameters_.layout().Unpad(gradient_.total());
    for (float& value : gradient) value *= clip_factor_;
    return gradient;
  }

  ModelState State() const override {
    ModelState state = parameters_.State();
    state.carried = carried_;
    return state;
  }

  void Restore(const ModelState& state) override {
    parameters_.Restore(state);
    std::ranges::copy(state.carried, carried_.begin());
  }

 private:
  std::unique_ptr<Replica> MakeReplica(const TrainingData& data) {
    switch (recipe_.model.head.kind) {
      case HeadKind::kForecast: return std::make_unique<Forecaster>(parameters_, partition_, data);
      case HeadKind::kClassPerExample:
      case HeadKind::kClassPerStep:
        return std::make_unique<Classifier>(parameters_, partition_, data, carried_);
    }
    Unreachable();
  }

  // Longest first, so that sequences of like length share a bundle. Returns the bundles' number.
  Index SortIntoBundles(Batch batch) {
    sequences_.clear();
    for (const Window& window : batch) sequences_.push_back({window, std::ssize(sequences_)});
    std::ranges::sort(sequences_, {},
                      [](const Sequence& s) { return std::pair(-s.steps, s.place); });
    return DivideUp(std::ssize(batch), partition_.bundle_rows);
  }

  Bundle BundleAt(Index index) const {
    const Bundle rest = Bundle(sequences_).subspan(index * partition_.bundle_rows);
    return rest.first(std::min(std::ssize(rest), partition_.bundle_rows));
  }

  const Recipe recipe_;
  const Partition partition_;
  const Kernels kernels_;
  CorePool& pool_;
  Parameters parameters_;
  std::vector<float> carried_;
  std::vector<std::unique_ptr<Replica>> replicas_;
  GradientSum gradient_;
  std::vector<double> shard_losses_;
  std::vector<Sequence> sequences_;
  double loss_ = 0;
  float clip_factor_ = 1;
};

}  // namespace
}  // namespace native

std::unique_ptr<Engine> MakeNativeEngine(const Recipe& recipe, const TrainingData& data,
                                         CorePool& pool) {
  if (!HasNativeKernels(recipe.model)) throw BadInput("the native engine has no convolutions");
  return std::make_unique<native::NativeEngine>(recipe, data, pool);
}

std::string_view NativeTarget() { return native::BestKernels().target; }

}  // namespace trawl
