#include "client/view/problems.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cctype>
#include <functional>
#include <ranges>
#include <utility>

#include "client/view/activity.h"
#include "client/view/words.h"
#include "common/base/error.h"
#include "common/base/text.h"
#include "common/spec/values.h"

namespace trawl::client {
namespace {

constexpr std::size_t kMostGroups = 1000;
constexpr std::size_t kMostGroupsShown = 5;
constexpr std::size_t kMostWorkers = 8;
constexpr std::size_t kNowhere = std::string_view::npos;

bool IsWordCharacter(unsigned char c) { return std::isalnum(c) != 0; }

// The length of the number that `text` starts with, or 0. Its parts are taken one by one, so
// "-1.5e-3" is the three numbers "-1", ".5" and "e-3".
std::size_t NumberLength(std::string_view text, bool after_number) {
  const auto end_of = [&](std::string_view set, std::size_t from) {
    return std::min(text.find_first_not_of(set, from), text.size());
  };
  if (text.starts_with("0x")) return end_of("0123456789abcdefABCDEF", 2);
  const std::size_t digits = std::min<std::size_t>(end_of(after_number ? "+-.,eE" : "-", 0), 2);
  const std::size_t end = end_of("0123456789", digits);
  return end > digits ? end : 0;
}

// The length of the path that `text` starts with, up to the end of its last name that mkdtemp or
// Python's tempfile could have made, or 0.
std::size_t ScratchPathLength(std::string_view text) {
  if (!text.starts_with('/')) return 0;
  const std::string_view path = text.substr(0, text.find_first_of(" \t\n'\",:;)"));
  std::size_t length = 0;
  for (const std::string_view start : {"/trawl-", "/tmp"}) {
    if (const std::size_t at = path.rfind(start); at != kNowhere)
      length = std::max(length, std::min(path.find('/', at + 1), path.size()));
  }
  return length;
}

// The line with a '#' for each run of numbers and scratch folders.
std::string LinePattern(std::string_view line) {
  std::string pattern;
  while (!line.empty()) {
    const bool after_mark = pattern.ends_with('#');
    const std::size_t varying = std::max(ScratchPathLength(line), NumberLength(line, after_mark));
    if (varying == 0) pattern += line.front();
    if (varying > 0 && !after_mark) pattern += '#';
    line.remove_prefix(std::max<std::size_t>(varying, 1));
  }
  return pattern;
}

// Like lines in a row count as one, since a log has more of them the later its program fails.
std::string MessagePattern(std::string_view message) {
  std::string pattern;
  std::string previous;
  for (const auto line : std::views::split(message, '\n')) {
    std::string current = LinePattern({line.begin(), line.end()});
    if (current != previous) pattern += current + '\n';
    previous = std::move(current);
  }
  return pattern;
}

// The message with a '#' wherever the value of one of the trial's parameters is a whole word.
std::string WithoutValues(std::string message, const v1::Trial& trial) {
  std::vector<std::string> values;
  for (const auto& [name, value] : trial.parameters()) {
    if (!NumberIn(value)) values.push_back(Lowercase(FormatValue(value)));
  }
  // Python spells true as True. A value that holds another goes first.
  message = Lowercase(message);
  std::ranges::sort(values, std::greater(), &std::string::size);
  for (const std::string& value : values) {
    if (value.empty()) continue;
    for (std::size_t at = message.find(value); at != kNowhere; at = message.find(value, at + 1)) {
      const bool inside_word = (at > 0 && IsWordCharacter(message[at - 1])) ||
                               IsWordCharacter(message[at + value.size()]);
      if (!inside_word) message.replace(at, value.size(), "#");
    }
  }
  return message;
}

}  // namespace

std::string Remedy(const v1::Sweep& sweep, v1::TrialState state) {
  if (state == v1::TRIAL_STATE_FAILED) {
    return Concat("If the cause is on a worker, mend it there and run 'trawl retry ",
                  Printable(sweep.id()), "'. If it is in the ",
                  IsProgram(sweep) ? "program or the spec" : "spec",
                  ", change that and run the sweep again.");
  }
  if (state != v1::TRIAL_STATE_DIVERGED) return "";
  return Concat(IsProgram(sweep) ? "Too high a learning rate is the usual cause. " : "",
                "A retry would only diverge again, so change the spec.");
}

void MessageGroups::Add(const v1::Trial& trial, const std::string& message) {
  ++trials_;
  // A message may happen to hold a value that is not its own trial's, so either pattern may match.
  const std::string literal = MessagePattern(message);
  auto found = group_by_pattern_.find(literal);
  if (found == group_by_pattern_.end()) {
    const std::string general = MessagePattern(WithoutValues(message, trial));
    found = group_by_pattern_.find(general);
    if (found == group_by_pattern_.end()) {
      if (groups_.size() == kMostGroups) return;
      group_by_pattern_.emplace(literal, groups_.size());
      found = group_by_pattern_.emplace(general, groups_.size()).first;
      groups_.push_back(
          {.first_message = message, .first_trial = trial.id(), .state = trial.state()});
    }
  }
  Group& group = groups_[found->second];
  ++group.trials;
  group.varies = group.varies || message != group.first_message;
  if (trial.worker().empty() || group.workers.contains(trial.worker())) return;
  group.has_more_workers = group.workers.size() == kMostWorkers;
  if (!group.has_more_workers) group.workers.insert(trial.worker());
}

std::string MessageGroups::DescribeOrigin(const Group& group) {
  std::vector<std::string> sentences;
  if (!group.workers.empty()) {
    sentences.push_back(fmt::format("On {}{}.", fmt::join(group.workers, ", "),
                                    group.has_more_workers ? " and other workers" : ""));
  }
  if (group.varies) {
    sentences.push_back(
        Concat("This is from trial ", group.first_trial, "; the others differ only in values."));
  }
  return Printable(fmt::format("{}", fmt::join(sentences, " ")));
}

std::vector<Problem> MessageGroups::Largest() const {
  std::vector<Group> largest = groups_;
  std::ranges::stable_sort(largest, std::greater(), &Group::trials);
  std::vector<Problem> problems;
  for (const Group& group : largest | std::views::take(kMostGroupsShown)) {
    problems.push_back({.message = Concat(FormatCount(group.trials, "trial"), " ",
                                          PrintableLines(group.first_message, "    ")),
                        .origin = DescribeOrigin(group),
                        .trial = group.first_trial,
                        .state = group.state,
                        .trials = group.trials});
  }
  return problems;
}

std::string MessageGroups::Describe(std::string_view rest) const {
  std::string text;
  Index others = trials_;
  for (const Problem& problem : Largest()) {
    text += problem.message + (problem.origin.empty() ? "" : Concat("  ", problem.origin, "\n"));
    others -= problem.trials;
  }
  return others == 0 ? text : Concat(text, FormatCount(others, "more trial"), " ", rest, "\n");
}

void Problems::Add(const v1::Trial& trial) {
  if (trial.state() == v1::TRIAL_STATE_DIVERGED || trial.state() == v1::TRIAL_STATE_FAILED) {
    failures_.Add(trial,
                  Concat(Name(trial.state()), trial.error().empty() ? "" : ": ", trial.error()));
  }
  if (!trial.note().empty()) notes_.Add(trial, "completed with a note: " + trial.note());
}

std::string Problems::Describe(const v1::Sweep& sweep) const {
  return failures_.Describe("diverged or failed; --format csv has every reason.") +
         DescribeWarnings(sweep);
}

std::string Problems::DescribeWarnings(const v1::Sweep& sweep) const {
  return notes_.Describe("had a note; --format json has every note.") + DescribeExclusions(sweep);
}

}  // namespace trawl::client
