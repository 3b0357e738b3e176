#include "worker/agent/child/program_run.h"

#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdlib>
#include <deque>
#include <sstream>

#include "common/net/sha256.h"
#include "common/os/bundle.h"
#include "common/os/files.h"
#include "common/os/scratch_folder.h"
#include "common/spec/program.h"
#include "worker/agent/child/keepsake.h"

namespace trawl::worker {
namespace {

namespace fs = std::filesystem;

constexpr Seconds kFollowInterval{0.05};
constexpr Seconds kLogInterval{1};
// To save a checkpoint after SIGTERM. It leaves a draining worker time to upload that.
constexpr Seconds kGrace{5};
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

// CUDA numbers the cards that the worker's own variable leaves visible.
std::string VisibleDevices(std::optional<Index> gpu) {
  if (!gpu) return "";
  const std::vector<std::string> visible = Split(Variable("CUDA_VISIBLE_DEVICES"), ',');
  return *gpu < std::ssize(visible) ? visible[*gpu] : std::to_string(*gpu);
}

// It changes whenever a file does.
std::string Listing(const fs::path& folder, const std::vector<std::string>& files) {
  std::string listing;
  std::error_code gone;
  for (const std::string& file : files) {
    listing += Concat(file, " ", file_size(folder / file, gone), " ",
                      last_write_time(folder / file, gone).time_since_epoch().count(), "\n");
  }
  return listing;
}

}  // namespace

Run::Ending ProgramRun::Work(const Workshop& workshop) {
  std::shared_ptr<const std::string> files = workshop.shelf.GetBundle(job().dataset_hash(), stop());
  std::optional<CheckpointDelivery> checkpoint = AwaitCheckpoint();
  if (stopped()) return Halted();
  std::deque<CorePool::Occupancy> cores;
  for (Index core = 0; core < job().program().cores(); ++core) cores.emplace_back(workshop.pool);

  const ScratchFolder scratch;
  scratch_ = scratch.path();
  CreateFolder(work_folder());
  CreateFolder(checkpoint_folder());
  UnpackFiles(*std::exchange(files, {}), work_folder());
  start_ = Clock::now();
  Resume(std::exchange(checkpoint, {}), [this](const std::string& bytes) { Restore(bytes); });

  timesheet().Begin(Activity::kTraining);
  const ExitStatus status = Supervise(workshop);
  timesheet().Begin(Activity::kCheckpointing);
  Ending ending = Conclude(status);
  // So that it goes on from there, on another worker or after `trawl retry`.
  if (ending.mishap != v1::RunReport::MISHAP_UNSPECIFIED) Save();
  PublishLog();
  return ending;
}

void ProgramRun::Restore(const std::string& bytes) {
  const Checkpoint checkpoint = DecodeBareCheckpoint(bytes);
  const Keepsake keepsake = DecodeKeepsake(checkpoint.attachment);
  UnpackFiles(keepsake.payload, checkpoint_folder());
  saved_listing_ = Listing(checkpoint_folder(), MatchFiles(checkpoint_folder(), {"."}));
  latest_ = keepsake.metrics;
  position_ = checkpoint.position;
  start_ = After(start_, -Seconds(position_.seconds));
}

KeptProgram::Launch ProgramRun::Prepare(const Workshop& workshop) const {
  const v1::Program& program = job().program();
  const Surroundings surroundings{
      .interpreter = Interpreter(), .json_file = scratch_ / "arguments.json", .variable = Variable};
  WriteFileAtomically(surroundings.json_file, ArgumentsJson(program, job().point()));
  KeptProgram::Launch launch{.arguments = ExpandCommand(program, job().point(), surroundings),
                             .variables = {{"CUDA_VISIBLE_DEVICES", VisibleDevices(workshop.gpu)},
                                           {"PWD", work_folder()},
                                           {"PYTHONUNBUFFERED", "1"},
                                           {"TRAWL_CHECKPOINT_DIR", checkpoint_folder()},
                                           {"TRAWL_SEED", std::to_string(job().seed())}},
                             .folder = work_folder(),
                             .scratch = scratch_};
  for (const char* name :
       {"OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMEXPR_NUM_THREADS",
        "RAYON_NUM_THREADS", "TF_NUM_INTRAOP_THREADS", "TF_NUM_INTEROP_THREADS"}) {
    launch.variables[name] = std::to_string(job().program().cores());
  }
  return launch;
}

ExitStatus ProgramRun::Supervise(const Workshop& workshop) {
  KeptProgram program(Prepare(workshop));
  const KeptProgram::Reader read = [&](std::string_view bytes, bool is_standard_output) {
    log_changed_ = true;
    Record(printout_.Add(bytes, is_standard_output), workshop);
  };
  const double timeout = job().program().timeout_seconds();
  Clock::time_point next_log = Clock::now();
  Clock::time_point next_save = After(Clock::now(), workshop.checkpoint_interval);
  std::optional<Clock::time_point> kill_at;
  while (true) {
    // Only its timeout can tell that a program has hung.
    Advance(0);
    if (const std::optional<ExitStatus> status = program.Follow(kFollowInterval, read)) {
      Record(printout_.Finish(), workshop);
      return *status;
    }
    const Clock::time_point now = Clock::now();
    if (!kill_at && timeout > 0 && seconds() > timeout) timed_out_ = true;
    if (!kill_at && (yielding() || timed_out_)) {
      program.Interrupt();
      kill_at = After(now, kGrace);
    }
    if ((stopped() && !yielding()) || (kill_at && now >= *kill_at)) program.Kill();
    if (now >= next_log) {
      PublishLog();
      next_log = After(now, kLogInterval);
    }
    if (now >= next_save && !kill_at) {
      Save();
      next_save = After(Clock::now(), workshop.checkpoint_interval);
    }
  }
}

void ProgramRun::Record(const std::vector<PrintedMetrics>& lines, const Workshop& workshop) {
  const std::string& metric = job().metric().name();
  for (const auto& [line, unreadable] : lines) {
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
    if (!line.contains(metric) || position_.epochs == kMostEpochs) continue;
    v1::RunReport news;
    v1::EpochReport& epoch = *news.add_epochs();
    epoch.set_epoch(++position_.epochs);
    epoch.set_seconds(seconds());
    epoch.mutable_metrics()->insert(latest_.begin(), latest_.end());
    // At a rung, the log may be the last that is taken.
    if (IsRung(position_.epochs)) PublishLog();
    Publish(std::move(news));
    if (IsRung(position_.epochs)) workshop.on_trial();
  }
}

void ProgramRun::PublishLog() {
  if (!std::exchange(log_changed_, false)) return;
  v1::RunReport news;
  news.set_log(printout_.log());
  Publish(std::move(news));
}

void ProgramRun::Save() {
  const fs::path folder = checkpoint_folder();
  try {
    const std::vector<std::string> files = MatchFiles(folder, {"."});
    const std::string listing = Listing(folder, files);
    if (listing == saved_listing_) return;
    Keepsake keepsake{.metrics = latest_};
    try {
      keepsake.payload = PackFiles(folder, files);
    } catch (const Error&) {
      if (Listing(folder, MatchFiles(folder, {"."})) == listing) throw;
    }
    if (Listing(folder, MatchFiles(folder, {"."})) != listing) return;
    saved_listing_ = listing;
    position_.steps += 1;
    position_.seconds = seconds();

    v1::RunReport news;
    v1::Checkpoint& checkpoint = *news.mutable_checkpoint();
    checkpoint.set_data(EncodeBareCheckpoint(position_, EncodeKeepsake(keepsake)));
    checkpoint.set_hash(Sha256(checkpoint.data()));
    checkpoint.set_epochs(position_.epochs);
    Publish(std::move(news));
  } catch (const Error& error) {
    Remark(Concat("TRAWL_CHECKPOINT_DIR is not saved: ", error.what()));
  }
}

void ProgramRun::Remark(const std::string& text) {
  printout_.Add(Concat("trawl: ", text, "\n"), /*is_standard_output=*/false);
  log_changed_ = true;
}

Run::Ending ProgramRun::Conclude(const ExitStatus& status) {
  const auto failure = [&](const std::string& what,
                           v1::RunReport::Mishap mishap = v1::RunReport::MISHAP_FAILED) {
    const std::string ending = printout_.Ending();
    return Ending{
        .mishap = mishap,
        .error = Concat("the program ", what,
                        ending.empty() ? ", and printed nothing" : "; its log ends:\n", ending)};
  };
  const std::string& metric = job().metric().name();
  if (timed_out_)
    return failure(Concat("ran past its timeout of ",
                          FormatDuration(Seconds(job().program().timeout_seconds()))));
  if (stopped()) return Halted();
  // By the kernel for want of memory, or by a machine that is shutting down.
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

  v1::RunReport news;
  v1::EpochReport& last = *news.add_epochs();
  last.set_epoch(position_.epochs + 1);
  last.set_seconds(seconds());
  last.set_last(true);
  last.mutable_trial_metrics()->insert(latest_.begin(), latest_.end());
  const double score = metric.empty() ? 0 : latest_.at(metric);
  if (!job().program().outputs().empty() && std::isfinite(score) && Contends(score))
    AttachOutputs(last);
  PublishLog();
  Publish(std::move(news));
  return {};
}

// The trial's result stands even if they cannot be kept.
void ProgramRun::AttachOutputs(v1::EpochReport& last) {
  const auto& patterns = job().program().outputs();
  try {
    last.set_weights(
        PackFiles(work_folder(), MatchFiles(work_folder(), {patterns.begin(), patterns.end()})));
    last.set_weights_hash(Sha256(last.weights()));
  } catch (const Error& error) {
    Remark(Concat("the outputs are not kept: ", error.what()));
  }
}

}  // namespace trawl::worker
