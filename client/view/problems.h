#pragma once

#include <cstddef>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/integers.h"
#include "trawl/v1/sweep.pb.h"

namespace trawl::client {

// What several trials have said alike.
struct Problem {
  std::string message;  // Printable lines, which start with the count: "3 trials failed: ...".
  std::string origin;   // Printable sentences on its workers, and on whose message this is.
  std::string trial;    // The id of the first of the trials.
  v1::TrialState state = v1::TRIAL_STATE_UNSPECIFIED;
  Index trials = 0;
};

// What to do about a sweep's trials that ended in this state, or nothing if they did not fail.
std::string Remedy(const v1::Sweep& sweep, v1::TrialState state);

// Gathers what trials have to say, such as their errors, so that like messages are shown once.
// Messages are alike if they differ only in numbers, in scratch folders, or in the values of their
// trials' parameters. Its memory does not grow with the trials.
class MessageGroups {
 public:
  // `message` follows "3 trials " in a sentence.
  void Add(const v1::Trial& trial, const std::string& message);

  bool empty() const { return groups_.empty(); }

  // The few largest groups, largest first.
  std::vector<Problem> Largest() const;

  // A Printable paragraph for each of the largest groups, with its count, its first message and its
  // workers. Any other trials are counted in a last line, which ends with `rest`.
  std::string Describe(std::string_view rest) const;

 private:
  struct Group {
    std::string first_message;
    std::string first_trial;
    v1::TrialState state = v1::TRIAL_STATE_UNSPECIFIED;
    Index trials = 0;
    bool varies = false;
    std::set<std::string> workers;
    bool has_more_workers = false;
  };

  static std::string DescribeOrigin(const Group& group);

  std::vector<Group> groups_;
  std::map<std::string, std::size_t> group_by_pattern_;
  Index trials_ = 0;
};

// What went wrong in a sweep, for people.
class Problems {
 public:
  void Add(const v1::Trial& trial);

  // Whether a trial diverged or failed.
  bool has_failures() const { return !failures_.empty(); }

  const MessageGroups& failures() const { return failures_; }
  const MessageGroups& notes() const { return notes_; }

  // Printable lines: why trials diverged or failed, and then the warnings.
  std::string Describe(const v1::Sweep& sweep) const;
  // Says what no trial's state shows: outputs that were left out, and workers that were excluded.
  std::string DescribeWarnings(const v1::Sweep& sweep) const;

 private:
  MessageGroups failures_;
  MessageGroups notes_;
};

}  // namespace trawl::client
