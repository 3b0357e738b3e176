#include "worker/runner/run.h"

#include <spdlog/spdlog.h>

#include <algorithm>
#include <utility>

#include "common/base/error.h"
#include "common/net/sha256.h"
#include "common/os/mapped_file.h"
#include "worker/runner/explain.h"

namespace trawl::worker {
namespace {

std::string HashInPieces(std::string_view bytes, const std::function<void()>& on_progress) {
  constexpr std::size_t kPieceBytes = 1 << 20;
  Sha256Stream digest;
  for (std::size_t at = 0; at < bytes.size(); at += kPieceBytes) {
    digest.Add(bytes.substr(at, kPieceBytes));
    on_progress();
  }
  return digest.Finish();
}

}  // namespace

Run::Run(v1::TrainingJob job)
    : job_(std::move(job)), samples_(job_.checkpoint().samples()), cutoff_(job_.cutoff()) {}

void Run::Execute(const RunContext& context) {
  Ending ending;
  timer_.Begin(Activity::kLoading);
  try {
    ending = Work(context);
  } catch (const std::exception& failure) {
    ending = {.reason = v1::RunReport::MISHAP_FAILED, .error = Explain(failure)};
  }
  End(ending);
}

void Run::End(const Ending& ending) {
  const std::scoped_lock lock(mutex_);
  timer_.Begin(Activity::kNone);
  report_.set_mishap(ending.reason);
  report_.set_error(ending.error);
  ended_ = true;
}

Run::Ending Run::Halted() const {
  return {.reason = yielding_ ? v1::RunReport::MISHAP_YIELDED : v1::RunReport::MISHAP_UNSPECIFIED};
}

std::optional<WithFile<CheckpointDelivery>> Run::AwaitCheckpoint() {
  if (!job_.has_checkpoint()) return std::nullopt;
  if (job_.checkpoint().data().empty()) return deliveries_.Take(stop());
  WithFile<CheckpointDelivery> enclosed;
  enclosed.message.set_data(job_.checkpoint().data());
  return enclosed;
}

void Run::Resume(const std::optional<WithFile<CheckpointDelivery>>& delivery,
                 const Restorer& restore) {
  if (!delivery) return;
  const CheckpointDelivery& message = delivery->message;
  try {
    if (message.may_be_sound()) throw Failure(message.error());
    if (message.has_error()) throw BadInput(message.error());
    std::optional<MappedFile> file;
    if (delivery->file) file.emplace(delivery->file->descriptor());
    const std::string_view bytes = file ? file->bytes() : message.data();
    const auto on_progress = [&] {
      if (file) file->ReleaseMemory();
      Advance(job_.checkpoint().samples());
    };
    if (HashInPieces(bytes, on_progress) != job_.checkpoint().hash())
      throw BadInput("it is damaged");
    restore(bytes, on_progress);
  } catch (const Error& error) {
    if (job_.has_program() && error.kind() != Error::Kind::kBadInput)
      throw Failure("the program's checkpoint could not be restored: ", error.what());
    spdlog::warn("run {} starts from epoch 1, since its checkpoint cannot be used: {}",
                 lease().run(), Printable(error.what()));
  }
}

void Run::ShowLife() {
  advanced_.store(true, std::memory_order_relaxed);
  waiting_.store(false, std::memory_order_relaxed);
}

void Run::Advance(Index samples) {
  samples_.store(samples, std::memory_order_relaxed);
  progressed_.store(true, std::memory_order_relaxed);
  ShowLife();
}

void Run::Publish(v1::RunReport news, std::shared_ptr<const TemporaryFile> file) {
  const std::scoped_lock lock(mutex_);
  // A report has one file. Only a program that has finished sends outputs, and it has no more use
  // for a checkpoint.
  if (file || news.has_checkpoint()) {
    report_.clear_checkpoint();
    report_file_ = std::move(file);
  }
  for (v1::EpochReport& epoch : *news.mutable_epochs()) *report_.add_epochs() = std::move(epoch);
  if (news.has_checkpoint()) *report_.mutable_checkpoint() = std::move(*news.mutable_checkpoint());
  if (news.has_log()) report_.set_log(std::move(*news.mutable_log()));
}

bool Run::Contends(double score) {
  const auto is_better = [&](double a, double b) {
    return job_.metric().maximize() ? a > b : a < b;
  };
  if (best_score_ && !is_better(score, *best_score_)) return false;
  best_score_ = score;
  const std::scoped_lock lock(mutex_);
  return cutoff_.wanted() && !(cutoff_.has_value() && is_better(cutoff_.value(), score));
}

bool Run::IsRung(Index epoch) const { return std::ranges::binary_search(job_.rungs(), epoch); }

void Run::Obey(const v1::SyncResponse::Verdict& verdict) {
  if (verdict.stop() || verdict.yield()) {
    yielding_ = !verdict.stop();
    stop_.request_stop();
  }
  const std::scoped_lock lock(mutex_);
  cutoff_ = verdict.cutoff();
}

v1::Activity Run::ReportedActivity() const {
  switch (timer_.activity()) {
    case Activity::kNone: return ended_ ? v1::ACTIVITY_UPLOADING : v1::ACTIVITY_LOADING;
    case Activity::kLoading: return v1::ACTIVITY_LOADING;
    case Activity::kTraining:
    case Activity::kValidating: return v1::ACTIVITY_TRAINING;
    // A model's checkpoint takes a moment, and a program's may take minutes.
    case Activity::kCheckpointing:
      return job_.has_program() ? v1::ACTIVITY_UPLOADING : v1::ACTIVITY_TRAINING;
  }
  Unreachable();
}

v1::RunReport Run::TakeReport(std::shared_ptr<const TemporaryFile>* file) {
  const std::scoped_lock lock(mutex_);
  v1::RunReport report = std::exchange(report_, {});
  *report.mutable_lease() = lease();
  report.set_samples(samples_);
  if (file != nullptr) *file = std::move(report_file_);
  const Clock::time_point now = Clock::now();
  if (progressed_.exchange(false)) progressed_at_ = now;
  report.mutable_status()->set_activity(ReportedActivity());
  report.mutable_status()->set_seconds_since_progress(Seconds(now - progressed_at_).count());
  report_.set_mishap(report.mishap());
  report_.set_error(report.error());
  return report;
}

}  // namespace trawl::worker
