#include "worker/runner/checkpoint_saver.h"

#include <algorithm>
#include <utility>

#include "common/os/files.h"

namespace trawl::worker {
namespace {

// If files have only grown, as logs do, the whole folder is sent again no faster than this, but
// within the longest delay.
constexpr double kResendBytesPerSecond = 100e3;
constexpr Seconds kLongestResendDelay{300};

}  // namespace

CheckpointSaver::CheckpointSaver(std::filesystem::path folder, const std::filesystem::path& copy,
                                 Stopwatch& stopwatch, Hooks hooks)
    : folder_(std::move(folder)),
      stopwatch_(stopwatch),
      hooks_(std::move(hooks)),
      copy_(folder_, copy, hooks_.on_progress) {
  CreateFolder(folder_);
}

ProgramState CheckpointSaver::Restore(std::string_view bytes,
                                      const std::function<void()>& on_progress) {
  ProgramState state = UnpackCheckpoint(bytes, folder_, on_progress);
  saves_ = state.position.steps;
  saved_at_ = Seconds(state.position.seconds);
  copy_.UpdateAfterExit({}, Seconds::zero());
  copy_.MarkSaved();
  return state;
}

bool CheckpointSaver::SaveWhileRunning(const ProgramProcess& program) {
  bool is_waiting = false;
  Try([&] {
    is_waiting = !copy_.Update(OpenFileFinderFor(program), stopwatch_.Read());
    const CheckpointCopy::Change change = copy_.change();
    if (is_waiting || change == CheckpointCopy::Change::kNone) return;
    const auto bytes = static_cast<double>(BundleBytes(copy_.files()));
    const Seconds delay = std::min(Seconds(bytes / kResendBytesPerSecond), kLongestResendDelay);
    if (change == CheckpointCopy::Change::kRewritten || stopwatch_.Read() >= saved_at_ + delay)
      Save();
  });
  return !is_waiting;
}

void CheckpointSaver::ObserveOpenFiles(const ProgramProcess& program) {
  Try([&] { copy_.Observe(OpenFileFinderFor(program), stopwatch_.Read()); });
}

void CheckpointSaver::SaveAfterExit(const ExitStatus& status, bool has_failed) {
  Try([&] {
    copy_.UpdateAfterExit(status, stopwatch_.Read(), has_failed);
    if (copy_.change() != CheckpointCopy::Change::kNone) Save();
  });
}

void CheckpointSaver::Save() {
  ProgramState state = hooks_.describe_run();
  state.position.steps = ++saves_;
  state.position.seconds = stopwatch_.Read().count();
  PackedBlob blob = PackCheckpoint(state, copy_.folder(), copy_.files(), hooks_.on_progress);
  copy_.MarkSaved();
  saved_at_ = stopwatch_.Read();
  failure_.clear();
  hooks_.publish(std::move(blob), state.position.epochs);
}

void CheckpointSaver::Try(const std::function<void()>& step) {
  try {
    step();
  } catch (const std::runtime_error& error) {
    if (std::exchange(failure_, error.what()) != error.what())
      hooks_.remark(Concat("TRAWL_CHECKPOINT_DIR is not saved: ", error.what()));
  }
}

CheckpointCopy::OpenFileFinder CheckpointSaver::OpenFileFinderFor(
    const ProgramProcess& program) const {
  return [this, &program] { return FindOpenFiles(program.root_id(), folder_); };
}

}  // namespace trawl::worker
