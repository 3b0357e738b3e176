#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <sstream>

#include "common/model/checkpoint.h"
#include "common/os/bundle.h"
#include "common/os/files.h"
#include "common/spec/program.h"
#include "worker/programs/checkpoint_copy.h"
#include "worker/programs/outputs.h"
#include "worker/programs/printout.h"
#include "worker/programs/program_process.h"
#include "worker/programs/project_layout.h"
#include "worker/programs/run_folder.h"
#include "worker/programs/stopwatch.h"
#include "worker/runner/program_blobs.h"
#include "worker/runner/run.h"

namespace trawl::worker {
namespace {

namespace fs = std::filesystem;

constexpr Seconds kFollowInterval{0.05};
constexpr Seconds kLogInterval{1};
// A program has this long to save after SIGTERM, which leaves a draining worker time to upload.
constexpr Seconds kGrace{5};
// A checkpoint folder in which a file is being written is looked at again after this long.
constexpr Seconds kSaveRetryInterval{0.2};
// If files have only grown, as logs do, the whole folder is sent again no faster than this, but
// within the longest delay.
constexpr double kResendBytesPerSecond = 100e3;
constexpr Seconds kLongestResendDelay{300};
// A program may print epochs much faster than news is sent.
constexpr Index kEpochsPerNews = 250;
constexpr std::size_t kMostMetrics = 64;
constexpr Index kMostEpochs = 1'000'000;

std::string Variable(const std::string& name) {
  const char* value = std::getenv(name.c_str());
  return value == nullptr ? "" : value;
}

std::vector<std::string> Split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

// Debian has no `python`.
std::string Interpreter() {
  for (const std::string& folder : Split(Variable("PATH"), ':')) {
    if (access((folder + "/python").c_str(), X_OK) == 0) return "python";
  }
  return "python3";
}

std::string VisibleDevices(const v1::TrainingJob& job) {
  std::string list;
  for (const std::string& uuid : job.cards()) list += Concat(list.empty() ? "" : ",", uuid);
  return list;
}

class ProgramRun final : public Run {
 public:
  explicit ProgramRun(v1::TrainingJob job) : Run(std::move(job)) {}

 private:
  Ending Work(const RunContext& context) override {
    std::shared_ptr<const std::string> files = context.data.GetBundle(job().dataset_hash(), stop());
    std::optional<WithFile<CheckpointDelivery>> checkpoint = AwaitCheckpoint();
    if (stopped()) return Halted();
    std::deque<CorePool::Occupancy> cores;
    for (Index core = 0; core < job().program().cores(); ++core) cores.emplace_back(context.pool);

    const RunFolder scratch;
    scratch_ = scratch.path();
    CreateFolder(checkpoint_folder());
    LayOutProject(*std::exchange(files, {}), job().program().project_folder(), work_folder());
    checkpoint_copy_ = std::make_unique<CheckpointCopy>(checkpoint_folder(), scratch_ / "saved",
                                                        [this] { NoteProgress(); });
    Resume(std::exchange(checkpoint, {}), std::bind_front(&ProgramRun::Restore, this));
    stopwatch_ = Stopwatch(Seconds(position_.seconds));
    saved_at_ = stopwatch_.Read();
    NoteProgress();

    timer().Begin(Activity::kTraining);
    const ExitStatus status = Supervise(context);
    timer().Begin(Activity::kCheckpointing);
    Ending ending = Conclude(status);
    // An unfinished run goes on from its last save, on another worker or after `trawl retry`.
    if (ending.reason != v1::RunReport::MISHAP_UNSPECIFIED) SaveAfterExit(status);
    PublishLog();
    return ending;
  }

  void Restore(std::string_view bytes, const std::function<void()>& on_progress) {
    ProgramState state = UnpackCheckpoint(bytes, checkpoint_folder(), on_progress);
    latest_ = std::move(state.metrics);
    position_ = state.position;
    checkpoint_copy_->UpdateAfterExit({}, Seconds::zero());
    checkpoint_copy_->MarkSaved();
  }

  ProgramProcess::Launch Prepare() const {
    const v1::Program& program = job().program();
    const Surroundings surroundings{.interpreter = Interpreter(),
                                    .json_file = scratch_ / "arguments.json",
                                    .variable = Variable};
    WriteFileAtomically(surroundings.json_file, ArgumentsJson(program, job().point()));
    ProgramProcess::Launch launch{.arguments = ExpandCommand(program, job().point(), surroundings),
                                  .variables = {{"CUDA_VISIBLE_DEVICES", VisibleDevices(job())},
                                                {"PWD", work_folder()},
                                                {"PYTHONUNBUFFERED", "1"},
                                                {"TRAWL_CHECKPOINT_DIR", checkpoint_folder()},
                                                {"TRAWL_PARAMETERS_FILE", surroundings.json_file},
                                                {"TRAWL_SEED", std::to_string(job().seed())}},
                                  .folder = work_folder(),
                                  .scratch = scratch_,
                                  .preload_key = program.preloads() ? job().lease().sweep() : ""};
    for (const char* name :
         {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMEXPR_NUM_THREADS",
          "RAYON_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"}) {
      launch.variables[name] = std::to_string(job().program().cores());
    }
    return launch;
  }

  ExitStatus Supervise(const RunContext& context) {
    const std::unique_ptr<ProgramProcess> started = context.launcher.Start(Prepare());
    ProgramProcess& program = *started;
    const ProgramProcess::Reader read = [&](std::string_view bytes, bool is_standard_output) {
      log_changed_ = true;
      NoteProgress();
      Record(printout_.Add(bytes, is_standard_output), context);
    };
    const Seconds timeout(job().program().timeout_seconds());
    Seconds next_log = stopwatch_.Read();
    Seconds next_save = next_log + context.checkpoint_interval;
    std::optional<Seconds> kill_at;
    while (true) {
      // Only its timeout can tell that a program has hung.
      ShowLife();
      if (const std::optional<ExitStatus> status = program.Follow(kFollowInterval, read)) {
        Record(printout_.Finish(), context);
        return *status;
      }
      const Seconds now = stopwatch_.Read();
      if (!kill_at && timeout > Seconds::zero() && now > timeout) timed_out_ = true;
      if (!kill_at && (yielding() || timed_out_)) {
        ObserveOpenFiles(program);
        program.Interrupt();
        kill_at = now + kGrace;
      }
      if (stopped() && !yielding()) program.Kill();
      if (kill_at && now >= *kill_at) {
        ObserveOpenFiles(program);
        program.Kill();
        // A later look would find the files closed, whether or not they are whole.
        kill_at = Seconds::max();
      }
      if (now >= next_log) {
        PublishLog();
        next_log = now + kLogInterval;
      }
      if (now >= next_save && !kill_at) {
        const bool saved = SaveWhileRunning(program);
        next_save = stopwatch_.Read() + (saved ? context.checkpoint_interval : kSaveRetryInterval);
      }
    }
  }

  void Record(const std::vector<PrintedMetrics>& lines, const RunContext& context) {
    const std::string& metric = job().metric().name();
    for (const auto& [line, unreadable, overdrawn] : lines) {
      // An older value must not stand in for the one that was meant.
      for (const auto& [name, text] : unreadable) latest_.erase(name);
      if (const auto found = unreadable.find(metric); found != unreadable.end()) {
        if (!unreadable_)
          Remark(Concat(metric, " is ", Quoted(found->second), ", which is not one number"));
        unreadable_ = found->second;
      }
      for (const auto& [name, value] : line) {
        if (latest_.size() < kMostMetrics || name == metric || latest_.contains(name))
          latest_[name] = value;
      }
      if (overdrawn || !line.contains(metric) || position_.epochs == kMostEpochs) continue;
      v1::RunReport news;
      v1::EpochReport& epoch = *news.add_epochs();
      epoch.set_epoch(++position_.epochs);
      epoch.set_seconds(stopwatch_.Read().count());
      epoch.mutable_metrics()->insert(latest_.begin(), latest_.end());
      // At a rung, the log may be the last that is taken.
      if (IsRung(position_.epochs)) PublishLog();
      Publish(std::move(news));
      if (IsRung(position_.epochs) || position_.epochs % kEpochsPerNews == 0) context.send_news();
    }
  }

  void PublishLog() {
    if (!std::exchange(log_changed_, false)) return;
    v1::RunReport news;
    news.set_log(printout_.log());
    Publish(std::move(news));
  }

  // Saves the checkpoint folder of a running program if it has changed. Returns false if it is
  // waiting for a file that is being written.
  bool SaveWhileRunning(const ProgramProcess& program) {
    bool is_waiting = false;
    timer().Begin(Activity::kCheckpointing);
    TrySaving([&] {
      is_waiting = !checkpoint_copy_->Update(OpenFileFinderFor(program), stopwatch_.Read());
      const CheckpointCopy::Change change = checkpoint_copy_->change();
      if (is_waiting || change == CheckpointCopy::Change::kNone) return;
      const auto bytes = static_cast<double>(BundleBytes(checkpoint_copy_->files()));
      const Seconds delay = std::min(Seconds(bytes / kResendBytesPerSecond), kLongestResendDelay);
      if (change == CheckpointCopy::Change::kRewritten || stopwatch_.Read() >= saved_at_ + delay)
        PublishCheckpoint();
    });
    timer().Begin(Activity::kTraining);
    return !is_waiting;
  }

  void SaveAfterExit(const ExitStatus& status) {
    TrySaving([&] {
      checkpoint_copy_->UpdateAfterExit(status, stopwatch_.Read(),
                                        /*has_failed=*/!status.ok() && !timed_out_ && !stopped());
      if (checkpoint_copy_->change() != CheckpointCopy::Change::kNone) PublishCheckpoint();
    });
  }

  void PublishCheckpoint() {
    position_.steps += 1;
    position_.seconds = stopwatch_.Read().count();
    PackedBlob blob =
        PackCheckpoint({.position = position_, .metrics = latest_}, checkpoint_copy_->folder(),
                       checkpoint_copy_->files(), [this] { NoteProgress(); });
    checkpoint_copy_->MarkSaved();
    saved_at_ = stopwatch_.Read();
    saving_failure_.clear();

    v1::RunReport news;
    v1::Checkpoint& checkpoint = *news.mutable_checkpoint();
    checkpoint.set_data(std::move(blob.data));
    checkpoint.set_hash(blob.hash);
    checkpoint.set_epochs(position_.epochs);
    Publish(std::move(news), std::move(blob.file));
  }

  // Runs a step of saving. If that fails it says so in the log, and the program goes on.
  void TrySaving(const std::function<void()>& step) {
    try {
      step();
    } catch (const std::runtime_error& error) {
      if (std::exchange(saving_failure_, error.what()) != error.what())
        Remark(Concat("TRAWL_CHECKPOINT_DIR is not saved: ", error.what()));
    }
  }

  // Call it before a signal that may end the program.
  void ObserveOpenFiles(const ProgramProcess& program) {
    TrySaving([&] { checkpoint_copy_->Observe(OpenFileFinderFor(program), stopwatch_.Read()); });
  }

  CheckpointCopy::OpenFileFinder OpenFileFinderFor(const ProgramProcess& program) const {
    return [this, &program] { return FindOpenFiles(program.root_id(), checkpoint_folder()); };
  }

  void NoteProgress() {
    stopwatch_.Read();
    Advance(0);
  }

  // Adds a line of our own to the log.
  void Remark(const std::string& text) {
    printout_.Add(Concat("trawl: ", text, "\n"), /*is_standard_output=*/false);
    log_changed_ = true;
  }

  Ending Conclude(const ExitStatus& status) {
    const auto failure = [&](const std::string& what,
                             EndReason reason = v1::RunReport::MISHAP_FAILED) {
      const std::string last = printout_.LastLines();
      return Ending{
          .reason = reason,
          .error = Concat("the program ", what,
                          last.empty() ? ", and printed nothing" : "; its log ends:\n", last)};
    };
    const std::string& metric = job().metric().name();
    if (timed_out_)
      return failure(Concat("ran past its timeout of ",
                            FormatDuration(Seconds(job().program().timeout_seconds()))));
    if (stopped()) return Halted();
    // The kernel sends these signals for want of memory, and so does a machine that shuts down.
    if (status.signal == SIGKILL || status.signal == SIGTERM)
      return failure(status.Describe(), v1::RunReport::MISHAP_STALLED);
    if (!status.ok()) return failure(status.Describe());
    if (unreadable_ && !latest_.contains(metric)) {
      return failure(Concat("last printed ", metric, " as ", Quoted(*unreadable_),
                            ", which is not one number; print it as '", metric, "=0.5'"));
    }
    if (!metric.empty() && !latest_.contains(metric)) {
      return failure(
          Concat("exited without printing the metric, as '", metric, "=0.5' or in a line of JSON"));
    }
    return PublishResult();
  }

  Ending PublishResult() {
    v1::RunReport news;
    v1::EpochReport& last = *news.add_epochs();
    last.set_epoch(position_.epochs + 1);
    last.set_seconds(stopwatch_.Read().count());
    last.set_last(true);
    last.mutable_trial_metrics()->insert(latest_.begin(), latest_.end());

    const std::vector<std::string> patterns(job().program().outputs().begin(),
                                            job().program().outputs().end());
    const Outputs outputs = ChooseOutputs(work_folder(), patterns);
    if (!outputs.note.empty()) Remark(outputs.note);
    last.set_note(outputs.note);
    const std::string& metric = job().metric().name();
    const double score = metric.empty() ? 0 : latest_.at(metric);
    PackedBlob blob;
    try {
      if (!patterns.empty() && std::isfinite(score) && Contends(score))
        blob = PackOutputs(work_folder(), outputs.files, [this] { NoteProgress(); });
    } catch (const std::runtime_error& error) {
      // A result without its model is no result, and another worker may have the room.
      return {.reason = v1::RunReport::MISHAP_FAILED,
              .error = ValidUtf8(Concat(
                  "the program finished, but its outputs could not be packed: ", error.what(),
                  "; the worker's TMPDIR needs ",
                  FormatBytes(static_cast<double>(BundleBytes(outputs.files))),
                  " more for that, so free some or set TMPDIR to a larger disk"))};
    }
    last.set_weights(std::move(blob.data));
    last.set_weights_hash(blob.hash);
    PublishLog();
    Publish(std::move(news), std::move(blob.file));
    return {};
  }

  fs::path work_folder() const { return scratch_ / "work"; }
  fs::path checkpoint_folder() const { return scratch_ / "checkpoint"; }

  fs::path scratch_;
  Printout printout_{job().metric().name()};
  bool log_changed_ = false;
  Metrics latest_;
  std::optional<std::string> unreadable_;  // The metric's last value that was not a number.
  Position position_;  // Its steps count the checkpoints, so that each is further than the last.
  std::unique_ptr<CheckpointCopy> checkpoint_copy_;
  Seconds saved_at_{0};
  std::string saving_failure_;  // The last failure that was put in the log.
  Stopwatch stopwatch_;         // It runs as if the run had never been interrupted.
  bool timed_out_ = false;
};

}  // namespace

std::unique_ptr<Run> MakeProgramRun(v1::TrainingJob job) {
  return std::make_unique<ProgramRun>(std::move(job));
}

}  // namespace trawl::worker
