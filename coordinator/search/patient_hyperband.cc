#include "coordinator/search/patient_hyperband.h"

#include <algorithm>
#include <set>

#include "common/spec/search.h"

namespace trawl::coordinator {

PatientHyperband::PatientHyperband(const v1::Spec& spec, Index most_patience)
    : ranks_(spec), most_patience_(most_patience), last_epoch_(TrialEpochs(spec).back()) {
  // Each job lists these epochs and a restart reads them, so they must be few.
  constexpr Index kEpochsPerGap = 32;
  std::set<Index> epochs(ranks_.rungs().begin(), ranks_.rungs().end());
  for (Index epoch = 1; epoch < last_epoch_; epoch += std::max<Index>(epoch / kEpochsPerGap, 1))
    epochs.insert(epoch);
  epochs.insert(last_epoch_);
  epochs_.assign(epochs.begin(), epochs.end());
}

void PatientHyperband::Tell(Index run, Index epoch, double score) {
  Curve& curve = curves_[run];
  if (epoch <= curve.epochs || !std::ranges::binary_search(epochs_, epoch)) return;
  curve.epochs = epoch;
  if (score < curve.best_score) {
    curve.best_score = curve.worst_score_since = score;
    curve.best_epoch = epoch;
  }
  curve.worst_score_since = std::max(curve.worst_score_since, score);
  ranks_.Tell(run, epoch, curve.best_score);
  const bool has_finished = epoch == last_epoch_ || epoch - curve.best_epoch >= most_patience_;
  if (has_finished) best_finished_score_ = std::min(best_finished_score_, curve.best_score);
  best_score_ = std::min(best_score_, curve.best_score);
}

std::optional<Index> PatientHyperband::RungLost(Index run) const {
  const auto found = curves_.find(run);
  if (found == curves_.end()) return std::nullopt;
  const Curve& curve = found->second;
  if (curve.best_score <= best_score_) return std::nullopt;
  if (const std::optional<Index> rung = ranks_.RungLost(run)) return rung;
  const bool stops = curve.epochs >= ranks_.rungs().front() && curve.HasLevelledOff() &&
                     curve.best_score > best_finished_score_;
  return stops ? std::optional(curve.epochs) : std::nullopt;
}

// A curve that swings more widely than this may as easily swing to a new best.
bool PatientHyperband::Curve::HasLevelledOff() const {
  constexpr double kMostSwing = 0.05;
  return epochs >= 2 * best_epoch &&
         worst_score_since - best_score <= kMostSwing * std::abs(best_score);
}

}  // namespace trawl::coordinator
