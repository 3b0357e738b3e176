#include <algorithm>
#include <cmath>
#include <csignal>
#include <deque>

#include "worker/programs/harvest.h"
#include "worker/programs/metrics_file.h"
#include "worker/programs/printed_metrics.h"
#include "worker/programs/printout.h"
#include "worker/programs/project_layout.h"
#include "worker/programs/recorded_metrics.h"
#include "worker/programs/run_folder.h"
#include "worker/programs/wandb_bridge.h"
#include "worker/runner/checkpoint_saver.h"
#include "worker/runner/program_launch.h"
#include "worker/runner/run.h"

namespace trawl::worker {
namespace {

constexpr Seconds kFollowInterval{0.05};
constexpr Seconds kLogInterval{1};
// A program has this long to save after SIGTERM, which leaves a draining worker time to upload.
constexpr Seconds kGrace{5};
// A checkpoint folder in which a file is being written is looked at again after this long.
constexpr Seconds kSaveRetryInterval{0.2};
// A program may report epochs much faster than news is sent.
constexpr Index kEpochsPerNews = 250;

RecordedMetrics::Summary SummaryOf(const v1::Metric& metric) {
  using enum RecordedMetrics::Summary;
  if (!metric.ranks_best_epoch()) return kLast;
  return metric.maximize() ? kHighest : kLowest;
}

// Supervises a user's program, and reports what becomes of it.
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
    send_news_ = context.send_news;
    const ProgramText text = ReadProgramText(job(), *files);
    downloads_ = text.Has("download=True");
    if (!metric().empty())
      recorded_.Expect(
          {.assigned = text.AssignsMetric(metric()), .logged = text.LogsMetric(metric())});
    layout_ = LayOutProject(*std::exchange(files, {}), text, job().program().project_folder(),
                            OutputPatterns(), scratch.path() / "work");
    paths_ = {.scratch = scratch.path(), .work = layout_.folder};
    CheckpointSaver saver(paths_.checkpoint(), paths_.checkpoint_copy(), stopwatch_,
                          {.on_progress = [this] { NoteProgress(); },
                           .describe_run = [this] { return DescribeRun(); },
                           .publish = std::bind_front(&ProgramRun::PublishCheckpoint, this),
                           .remark = std::bind_front(&ProgramRun::Remark, this)});
    Seconds elapsed{0};
    Resume(std::exchange(checkpoint, {}), [&](std::string_view bytes, const auto& on_progress) {
      const ProgramState state = saver.Restore(bytes, on_progress);
      elapsed = Seconds(state.position.seconds);
      recorded_.Restore(state.recorded_metrics, state.metrics, state.position.epochs, elapsed);
    });
    stopwatch_ = Stopwatch(elapsed);
    NoteProgress();

    timer().Begin(Activity::kTraining);
    const ExitStatus status = Supervise(context, text, saver);
    timer().Begin(Activity::kCheckpointing);
    recorded_.Commit(stopwatch_.Read());
    recorded_.StopWaiting(/*has_finished=*/status.ok() && !stopped());
    PublishEpochs();
    Ending ending = Conclude(status);
    // An unfinished run goes on from its last save, on another worker or after `trawl retry`.
    if (ending.reason != v1::RunReport::MISHAP_UNSPECIFIED)
      saver.SaveAfterExit(status, /*has_failed=*/!status.ok() && !timed_out_ && !stopped());
    PublishLog();
    return ending;
  }

  ExitStatus Supervise(const RunContext& context, const ProgramText& text, CheckpointSaver& saver) {
    MetricsFile logged(paths_.metrics());
    const std::unique_ptr<ProgramProcess> program =
        context.launcher.Start(PrepareLaunch(job(), paths_, text, recorded_.Latest()));
    const MetricsFile::Reader read_logged = std::bind_front(&ProgramRun::RecordLogged, this);
    const ProgramProcess::Reader read = [&](std::string_view bytes, bool is_standard_output) {
      log_changed_ = true;
      NoteProgress();
      const std::vector<MetricLine> lines = printout_.Add(bytes, is_standard_output);
      // What the program logged before it printed these decides how they count.
      if (!lines.empty()) logged.Follow(read_logged);
      Record(lines);
    };
    Seconds next_log = stopwatch_.Read();
    Seconds next_save = next_log + context.checkpoint_interval;
    while (true) {
      // Only its timeout can tell that a program has hung.
      ShowLife();
      if (const std::optional<ExitStatus> status = program->Follow(kFollowInterval, read)) {
        logged.Finish(read_logged);
        Record(printout_.Finish());
        return *status;
      }
      logged.Follow(read_logged);
      PublishEpochs();
      const Seconds now = stopwatch_.Read();
      EndIfDue(*program, saver, now);
      if (now >= next_log) {
        PublishLog();
        next_log = now + kLogInterval;
      }
      if (now >= next_save && !kill_at_) {
        timer().Begin(Activity::kCheckpointing);
        const bool saved = saver.SaveWhileRunning(*program);
        timer().Begin(Activity::kTraining);
        next_save = stopwatch_.Read() + (saved ? context.checkpoint_interval : kSaveRetryInterval);
      }
    }
  }

  // Signals a program that has run out of time, or whose run has been asked to stop or to yield.
  void EndIfDue(ProgramProcess& program, CheckpointSaver& saver, Seconds now) {
    const Seconds timeout(job().program().timeout_seconds());
    if (!kill_at_ && timeout > Seconds::zero() && now > timeout) timed_out_ = true;
    if (!kill_at_ && (yielding() || timed_out_)) {
      saver.ObserveOpenFiles(program);
      program.Interrupt();
      kill_at_ = now + kGrace;
    }
    if (stopped() && !yielding()) program.Kill();
    if (kill_at_ && now >= *kill_at_) {
      saver.ObserveOpenFiles(program);
      program.Kill();
      // A later look would find the files closed, whether or not they are whole.
      kill_at_ = Seconds::max();
    }
  }

  void RecordLogged(std::string_view line) {
    NoteProgress();
    const std::vector<MetricLine> lines = ReadLogged(line);
    if (lines.empty() && !std::exchange(has_logged_badly_, true)) {
      Remark(Concat("TRAWL_METRICS_FILE takes one JSON object of up to 1 MB on each line, and not ",
                    Quoted(line)));
    }
    Record(lines);
  }

  void Record(const std::vector<MetricLine>& lines) {
    for (const MetricLine& line : lines) {
      const bool was_readable = !recorded_.unreadable();
      recorded_.Add(line, stopwatch_.Read());
      if (const std::optional<std::string>& text = recorded_.unreadable(); text && was_readable)
        Remark(Concat(metric(), " is ", Quoted(*text), ", which is not one number"));
      PublishEpochs();
    }
  }

  void PublishEpochs() {
    for (const auto& [number, time, metrics] : recorded_.TakeEpochs(stopwatch_.Read())) {
      v1::RunReport news;
      v1::EpochReport& epoch = *news.add_epochs();
      epoch.set_epoch(number);
      epoch.set_seconds(time.count());
      epoch.mutable_metrics()->insert(metrics.begin(), metrics.end());
      // At a rung, the log may be the last that is taken.
      if (IsRung(number)) PublishLog();
      Publish(std::move(news));
      if (IsRung(number) || number % kEpochsPerNews == 0) send_news_();
    }
  }

  void PublishLog() {
    if (!std::exchange(log_changed_, false)) return;
    v1::RunReport news;
    news.set_log(printout_.log());
    Publish(std::move(news));
  }

  // A resumed program will not report again the epochs that its checkpoint has behind it.
  ProgramState DescribeRun() {
    recorded_.StopWaiting(/*has_finished=*/false);
    PublishEpochs();
    return {.position = {.epochs = recorded_.epochs_taken()},
            .metrics = recorded_.Latest(),
            .recorded_metrics = recorded_.Encode()};
  }

  void PublishCheckpoint(PackedBlob blob, Index epochs) {
    v1::RunReport news;
    v1::Checkpoint& checkpoint = *news.mutable_checkpoint();
    checkpoint.set_data(std::move(blob.data));
    checkpoint.set_hash(blob.hash);
    checkpoint.set_epochs(epochs);
    Publish(std::move(news), std::move(blob.file));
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
      return Ending{.reason = reason,
                    .error = Concat("the program ", ValidUtf8(what),
                                    last.empty() ? ", and printed nothing" : "; its log ends:\n",
                                    last, layout_.ExplainFailure(last))};
    };
    if (timed_out_)
      return failure(Concat("ran past its timeout of ",
                            FormatDuration(Seconds(job().program().timeout_seconds()))));
    if (stopped()) return Halted();
    // The kernel sends these signals for want of memory, and so does a machine that shuts down.
    if (status.signal == SIGKILL || status.signal == SIGTERM)
      return failure(status.Describe(), v1::RunReport::MISHAP_STALLED);
    if (!status.ok()) return failure(status.Describe());
    const Metrics result = recorded_.Result();
    if (!metric().empty() && !result.contains(metric())) return failure(ExplainMissingMetric());
    return PublishResult(result);
  }

  std::string ExplainMissingMetric() const {
    const std::string example = Quoted(metric() + "=0.5");
    if (const std::optional<std::string>& text = recorded_.unreadable()) {
      return Concat("last ", recorded_.has_logged() ? "reported " : "printed ", metric(), " as ",
                    Quoted(*text), ", which is not one number; print it as ", example);
    }
    const std::string what = Concat("exited without printing the metric ", Quoted(metric()));
    if (HasBypassedWandbBridge(paths_.wandb_bridge())) {
      return Concat(what,
                    ", and wandb.log could not reach Trawl, because Python was started without the "
                    "run's PYTHONPATH; add to that variable instead of replacing it, and do not "
                    "give Python -E, -I or -S");
    }
    const std::string remedy = Concat("print ", example, " on standard output");
    std::vector<std::string> names = recorded_.Names();
    if (names.empty()) return Concat(what, " or logging it; ", remedy, ", or pass it to wandb.log");
    // The names that end as the metric does are the likeliest to be meant.
    const std::string ending = Lowercase(metric().substr(metric().find_last_of(" ./_") + 1));
    std::ranges::stable_partition(names, [&](const std::string& name) {
      return Lowercase(name).find(ending) != std::string::npos;
    });
    return Concat(what, " or logging it; it reported ", SomeQuoted(names),
                  ", so make one of those the name of the spec's 'metric', or ", remedy);
  }

  Ending PublishResult(const Metrics& result) {
    v1::RunReport news;
    v1::EpochReport& last = *news.add_epochs();
    last.set_epoch(recorded_.epochs_taken() + 1);
    last.set_seconds(stopwatch_.Read().count());
    last.set_last(true);
    last.mutable_trial_metrics()->insert(result.begin(), result.end());

    auto [outputs, remark] = CollectHarvest(layout_, OutputPatterns());
    if (!remark.empty()) Remark(remark);
    const bool has_patterns = !job().program().outputs().empty();
    const double score = metric().empty() ? 0 : result.at(metric());
    PackedBlob blob;
    try {
      if ((has_patterns || !outputs.files.empty()) && std::isfinite(score) && Contends(score))
        blob = PackOutputs(paths_.work, outputs.files, [this] { NoteProgress(); });
    } catch (const std::runtime_error& error) {
      const std::string problem =
          Concat("the program finished, but its outputs could not be packed: ", error.what(),
                 "; the worker's TMPDIR needs ",
                 FormatBytes(static_cast<double>(BundleBytes(outputs.files))),
                 " more for that, so free some or set TMPDIR to a larger disk");
      // A result without the model that its spec asks for is no result, and another worker may
      // have the room.
      if (has_patterns)
        return {.reason = v1::RunReport::MISHAP_FAILED, .error = ValidUtf8(problem)};
      outputs.AddNote(problem);
    }
    if (!outputs.note.empty()) Remark(outputs.note);
    last.set_note(outputs.note);
    if (downloads_) ShareDownloads(layout_, [this] { NoteProgress(); });
    // The sweep may end with this result, and the worker with the sweep.
    std::error_code ignored;
    remove_all(layout_.top, ignored);
    last.set_weights(std::move(blob.data));
    last.set_weights_hash(blob.hash);
    PublishLog();
    Publish(std::move(news), std::move(blob.file));
    return {};
  }

  const std::string& metric() const { return job().metric().name(); }

  std::vector<std::string> OutputPatterns() const {
    return {job().program().outputs().begin(), job().program().outputs().end()};
  }

  ProjectLayout layout_;
  bool downloads_ = false;  // The program's text says that it fetches the data that it lacks.
  RunPaths paths_;
  std::function<void()> send_news_;
  Printout printout_{metric()};
  bool log_changed_ = false;
  RecordedMetrics recorded_{metric(), SummaryOf(job().metric())};
  bool has_logged_badly_ = false;
  Stopwatch stopwatch_;  // It runs as if the run had never been interrupted.
  bool timed_out_ = false;
  std::optional<Seconds> kill_at_;  // It is set once the program has had SIGTERM.
};

}  // namespace

std::unique_ptr<Run> MakeProgramRun(v1::TrainingJob job) {
  return std::make_unique<ProgramRun>(std::move(job));
}

}  // namespace trawl::worker
