#include "client/models/program_logs.h"

#include <algorithm>
#include <chrono>
#include <optional>
#include <span>
#include <thread>
#include <utility>

#include "client/models/program_outputs.h"
#include "client/view/words.h"
#include "common/net/limits.h"

namespace trawl::client {
namespace {

constexpr std::chrono::milliseconds kPollInterval(250);
// A `trawl run` takes a moment to attend its sweep, and until then the sweep is paused.
constexpr Index kMostPausedPolls = 12;

// Returns the length of the longest end of `before` with which `after` starts.
std::size_t Overlap(std::string_view before, std::string_view after) {
  // A shorter overlap could be a coincidence.
  constexpr std::size_t kLeastBytes = 64;
  const std::string_view head = after.substr(0, kLeastBytes);
  for (std::size_t at = before.find(head); at != std::string_view::npos;
       at = before.find(head, at + 1)) {
    if (after.starts_with(before.substr(at))) return before.size() - at;
  }
  return 0;
}

// True if both may be readings of one attempt. A full log may have moved on by any amount.
bool Continues(const std::string& before, const std::string& after) {
  return after.starts_with(before) || std::ssize(after) == kMostLogBytes;
}

// Waits before the next look at a sweep. Returns false if nothing is running the sweep.
class Pace {
 public:
  explicit Pace(const Session& session) : session_(session) {}

  bool Wait(const v1::Sweep& sweep) {
    paused_polls_ = sweep.state() == v1::SWEEP_STATE_PAUSED ? paused_polls_ + 1 : 0;
    if (paused_polls_ > kMostPausedPolls ||
        (session_.started_coordinator() && sweep.workers() == 0)) {
      return false;
    }
    std::this_thread::sleep_for(kPollInterval);
    return true;
  }

 private:
  const Session& session_;
  Index paused_polls_ = 0;
};

// Returns the id of a trial that is running, or nothing if none is going to run.
std::string AwaitRunningTrial(Session& session, v1::Sweep sweep, Pace& pace) {
  while (sweep.active_runs().empty()) {
    if (HasEnded(sweep) || !pace.Wait(sweep)) return "";
    sweep = session.client().GetSweep(sweep.id());
  }
  return std::ranges::min(sweep.active_runs(), {}, &v1::ActiveRun::run).trial();
}

bool IsOpen(const v1::Trial& trial) {
  return trial.state() == v1::TRIAL_STATE_QUEUED || trial.state() == v1::TRIAL_STATE_RUNNING;
}

}  // namespace

std::string LogStream::Update(std::vector<std::string> attempts) {
  // The oldest attempts may have been dropped, and all the others but the last have not changed.
  std::span<const std::string> seen = attempts_;
  const auto lines_up = [&] {
    return seen.size() <= attempts.size() &&
           std::equal(seen.begin(), seen.end() - 1, attempts.begin()) &&
           Continues(seen.back(), attempts[seen.size() - 1]);
  };
  while (!seen.empty() && !lines_up()) seen = seen.subspan(1);

  std::string lines;
  if (!seen.empty()) {
    const std::string_view now = attempts[seen.size() - 1];
    const std::size_t known =
        now.starts_with(seen.back()) ? seen.back().size() : Overlap(seen.back(), now);
    if (known == 0 && !seen.back().empty()) lines += Finish() + "--- some lines were missed\n";
    lines += Take(now.substr(known));
  }
  for (std::size_t next = seen.size(); next < attempts.size(); ++next) {
    if (next > 0 || !attempts_.empty()) lines += Finish() + "--- started again\n";
    lines += Take(attempts[next]);
  }
  attempts_ = std::move(attempts);
  return lines;
}

std::string LogStream::Take(std::string_view text) {
  open_line_ += text;
  const std::size_t whole = open_line_.rfind('\n') + 1;
  std::string lines = PrintableLines(std::string_view(open_line_).substr(0, whole));
  open_line_.erase(0, whole);
  return lines;
}

std::string LogStream::Finish() { return PrintableLines(std::exchange(open_line_, "")); }

void StreamLogs(Session& session, Selection selection, bool follows,
                const std::function<void(std::string_view lines)>& print) {
  Pace pace(session);
  if (follows && selection.trial.empty()) {
    const v1::GetTrialResponse named = session.client().GetTrial(selection);
    if (IsProgram(named.sweep()) && (!named.has_trial() || named.trial().id() != selection.sweep)) {
      const std::string& id = named.sweep().id();
      selection = {id, AwaitRunningTrial(session, session.client().GetSweep(id), pace)};
    }
  }
  v1::GetTrialResponse found = FindProgramTrial(session, selection);
  selection = {found.sweep().id(), found.trial().id()};
  session.Say("Trial ", Printable(selection.trial), ", ", Name(found.trial().state()), ":");

  std::vector<LogStream> repeats(found.sweep().repeats());
  std::optional<Index> shown;
  const auto show = [&](Index repeat, const std::string& lines) {
    if (lines.empty()) return;
    if (repeats.size() > 1 && std::exchange(shown, repeat) != repeat)
      print(Concat("--- repeat ", repeat + 1, "\n"));
    print(lines);
  };
  // The trial's state is read before its logs, so the last reading of the logs is complete.
  for (bool goes_on = follows && IsOpen(found.trial());;) {
    for (Index repeat = 0; repeat < std::ssize(repeats); ++repeat) {
      const v1::GetLogsResponse logs = session.client().GetLogs(found.trial().run() + repeat);
      show(repeat, repeats[repeat].Update({logs.attempts().begin(), logs.attempts().end()}));
      if (!goes_on) show(repeat, repeats[repeat].Finish());
    }
    if (!goes_on) return;
    const bool is_attended = pace.Wait(found.sweep());
    found = session.client().GetTrial(selection);
    goes_on = is_attended && IsOpen(found.trial());
    if (!is_attended) session.Say("note: nothing is running this trial, so its log ends here");
  }
}

}  // namespace trawl::client
