#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "common/base/text.h"
#include "worker/programs/metric_line.h"

namespace trawl::worker {

// Turns the lines that a program reports into its run's epochs and its trial's metrics, in memory
// that does not grow with them.
//
// Many programs report each value twice, as when they log it and print it rounded. So only the most
// trusted source that has given the sweep's metric makes epochs, and the first epochs of a lesser
// source wait a while in case a better one follows.
class RecordedMetrics {
 public:
  enum class Summary : std::uint8_t { kLast, kLowest, kHighest };
  struct Epoch {
    Index number = 0;
    Seconds time{0};
    Metrics metrics;
  };

  // How the program's text suggests that it will report the metric. The epochs of a lesser source
  // then wait for the program's end, since they are likely to be its batches.
  struct Expected {
    bool assigned;
    bool logged;
  };

  // `metric` is empty if the sweep has none. `summary` says which epoch's metrics the trial has.
  RecordedMetrics(std::string metric, Summary summary)
      : metric_(std::move(metric)), summary_(summary) {}

  void Expect(Expected expected) { expected_ = expected; }
  void Add(const MetricLine& line, Seconds now);
  // Ends the epoch that uncommitted lines have begun, if any.
  void Commit(Seconds now);
  // Ends the wait for a better source. Unless `has_finished`, a wait that has no limit goes on.
  void StopWaiting(bool has_finished);
  // Returns the new epochs that need not wait any longer. They ascend without gaps.
  std::vector<Epoch> TakeEpochs(Seconds now);
  Index epochs_taken() const { return epochs_taken_; }

  // The last value of each name, or the one that the program has put in its summary.
  Metrics Latest() const;
  // The trial's metrics. They lack the sweep's metric if it has no value.
  Metrics Result() const;
  // The metric's last value that was not a number.
  const std::optional<std::string>& unreadable() const { return unreadable_; }
  // The names that have a value, with those of the more trusted sources first.
  std::vector<std::string> Names() const;
  bool has_logged() const { return has_logged_; }

  std::string Encode() const;
  // Goes on after `epochs` from what Encode returned. A checkpoint may have no such `state`, and
  // then its `printed` metrics are all there is. Throws BadInput.
  void Restore(std::string_view state, Metrics printed, Index epochs, Seconds now);

 private:
  using Source = MetricLine::Source;

  void KeepValues(const MetricLine& line);
  void ChangeSource(Source source);
  void CountEpoch(Seconds now);
  void AddToBestEpoch(const MetricLine& line);
  // How long the first epoch of `source_` waits, or nothing if it waits for the program's end.
  std::optional<Seconds> Patience() const;
  // Each name has the value of the first of `sources` that has one.
  Metrics Merge(std::span<const Source> sources) const;

  std::string metric_;
  Summary summary_;
  Expected expected_{};

  std::map<Source, Metrics> latest_;
  Source source_ = Source::kLabelled;  // The source of the epochs.
  bool has_logged_ = false;
  bool has_uncommitted_epoch_ = false;
  std::optional<std::string> unreadable_;

  Index epochs_ = 0;
  Index epochs_taken_ = 0;
  std::vector<Epoch> new_epochs_;
  bool is_waiting_ = true;

  // These stay empty under Summary::kLast.
  Metrics first_;
  Metrics best_;  // It has "best_epoch" too.
};

}  // namespace trawl::worker
