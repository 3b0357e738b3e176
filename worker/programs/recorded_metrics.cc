#include "worker/programs/recorded_metrics.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <ranges>

#include "common/base/archive.h"
#include "common/base/error.h"

namespace trawl::worker {
namespace {

using enum MetricLine::Source;

constexpr std::size_t kMostMetrics = 64;
constexpr Index kMostEpochs = 1'000'000;
constexpr std::size_t kMostWaitingEpochs = 1000;
constexpr const char* kBestEpoch = "best_epoch";
constexpr ArchiveFormat kFormat{.kind = "trawl recorded metrics", .version = 1};

// A summary overrides what was logged in the trial's metrics, but not in the history.
constexpr std::array kOrderInEpochs{kLogged, kSummary, kAssigned, kLabelled};
constexpr std::array kOrderInTrial{kSummary, kLogged, kAssigned, kLabelled};

std::string Key(MetricLine::Source source) { return Concat("source ", static_cast<int>(source)); }

void AddMetrics(const std::string& key, const Metrics& metrics, ArchiveWriter& archive) {
  const auto names = std::views::keys(metrics);
  const auto values = std::views::values(metrics);
  archive.AddTexts(key + " names", std::vector<std::string>(names.begin(), names.end()));
  archive.Add<double>(key + " values", std::vector<double>(values.begin(), values.end()));
}

Metrics ReadMetrics(const std::string& key, const ArchiveReader& archive) {
  const std::vector<std::string> names = archive.Texts(key + " names");
  const std::vector<double> values = archive.Array<double>(key + " values");
  archive.Require(names.size() == values.size(), "a metric has no value");
  Metrics metrics;
  for (std::size_t at = 0; at < names.size(); ++at) metrics[names[at]] = values[at];
  return metrics;
}

}  // namespace

void RecordedMetrics::Add(const MetricLine& line, Seconds now) {
  has_logged_ = has_logged_ || line.source == kLogged;
  const bool has_metric = line.numbers.contains(metric_);
  if (has_metric && line.source > source_) ChangeSource(line.source);
  KeepValues(line);
  if (line.source != source_) return;
  has_uncommitted_epoch_ = has_uncommitted_epoch_ || (has_metric && !line.overdrawn);
  if (line.uncommitted) return;
  if (has_uncommitted_epoch_) {
    Commit(now);
  } else if (!line.overdrawn) {
    AddToBestEpoch(line);
  }
}

void RecordedMetrics::KeepValues(const MetricLine& line) {
  Metrics& latest = latest_[line.source];
  // An older value must not stand in for the one that was meant.
  for (const auto& [name, text] : line.unreadable) {
    latest.erase(name);
    if (name == metric_ && line.source >= source_) unreadable_ = text;
  }
  for (const auto& [name, value] : line.numbers) {
    if (latest.size() < kMostMetrics || name == metric_ || latest.contains(name))
      latest[name] = value;
    if (line.source == kLogged) latest_[kSummary].erase(name);
  }
}

void RecordedMetrics::ChangeSource(Source source) {
  source_ = source;
  new_epochs_.clear();
  is_waiting_ = true;
  // An epoch that was taken cannot be taken back. The new source's first value repeats the last.
  epochs_ = std::max<Index>(epochs_taken_ - 1, 0);
  first_.clear();
  best_.clear();
}

void RecordedMetrics::Commit(Seconds now) {
  if (std::exchange(has_uncommitted_epoch_, false) && latest_[source_].contains(metric_))
    CountEpoch(now);
}

void RecordedMetrics::CountEpoch(Seconds now) {
  ++epochs_;
  Metrics metrics = Merge(kOrderInEpochs);
  const double value = metrics[metric_] = latest_[source_].at(metric_);
  if (summary_ != Summary::kLast) {
    if (first_.empty()) first_ = metrics;
    const auto improves = [&](double best) {
      return summary_ == Summary::kHighest ? value > best : value < best;
    };
    if (std::isfinite(value) && (best_.empty() || improves(best_.at(metric_)))) {
      best_ = metrics;
      best_[kBestEpoch] = static_cast<double>(epochs_);
    }
  }
  const bool has_room = !is_waiting_ || Patience() || new_epochs_.size() < kMostWaitingEpochs;
  if (has_room && epochs_ > epochs_taken_ && epochs_ <= kMostEpochs)
    new_epochs_.push_back({.number = epochs_, .time = now, .metrics = std::move(metrics)});
}

// A name that the first epoch lacked is one that the program reports after the metric, so its value
// belongs to the epoch that has just been counted.
void RecordedMetrics::AddToBestEpoch(const MetricLine& line) {
  if (best_.empty() || best_.at(kBestEpoch) != static_cast<double>(epochs_)) return;
  for (const auto& [name, value] : line.numbers) {
    if (!first_.contains(name) && name != kBestEpoch && latest_[source_].contains(name))
      best_[name] = value;
  }
}

std::optional<Seconds> RecordedMetrics::Patience() const {
  if (source_ == kLogged) return Seconds::zero();
  if (source_ == kLabelled && expected_.assigned) return std::nullopt;
  if (source_ == kAssigned && expected_.logged && has_logged_) return std::nullopt;
  // This is long enough for a program that prints a value and then logs it.
  if (!has_logged_) return Seconds(0.25);
  // A program that logs prints its labels for people, and often for every batch.
  if (source_ == kLabelled) return std::nullopt;
  return Seconds(5);
}

void RecordedMetrics::StopWaiting(bool has_finished) {
  if (!new_epochs_.empty() && (has_finished || Patience())) is_waiting_ = false;
}

std::vector<RecordedMetrics::Epoch> RecordedMetrics::TakeEpochs(Seconds now) {
  if (new_epochs_.empty()) return {};
  if (const std::optional<Seconds> patience = Patience();
      patience &&
      (now >= new_epochs_.front().time + *patience || new_epochs_.size() >= kMostWaitingEpochs)) {
    is_waiting_ = false;
  }
  if (is_waiting_) return {};
  epochs_taken_ = new_epochs_.back().number;
  return std::exchange(new_epochs_, {});
}

Metrics RecordedMetrics::Merge(std::span<const Source> sources) const {
  Metrics merged;
  for (const Source source : sources) {
    const auto latest = latest_.find(source);
    if (latest == latest_.end()) continue;
    // Labels are read only from a program that has no better way to report.
    if (source == kLabelled && (metric_.empty() ? !merged.empty() : source_ != kLabelled)) continue;
    for (const auto& [name, value] : latest->second) {
      if (name == metric_ ? source == source_ || source == kSummary : merged.size() < kMostMetrics)
        merged.emplace(name, value);
    }
  }
  return merged;
}

Metrics RecordedMetrics::Latest() const { return Merge(kOrderInTrial); }

Metrics RecordedMetrics::Result() const {
  Metrics result = Latest();
  const auto summary = latest_.find(kSummary);
  for (const auto& [name, value] : best_) {
    const bool is_summarised =
        source_ != kSummary && summary != latest_.end() && summary->second.contains(name);
    if (!is_summarised || name == metric_ || name == kBestEpoch) result[name] = value;
  }
  return result;
}

std::vector<std::string> RecordedMetrics::Names() const {
  std::vector<std::string> names;
  for (const auto& [source, metrics] : std::views::reverse(latest_)) {
    for (const auto& [name, value] : metrics) {
      if (std::ranges::count(names, name) == 0) names.push_back(name);
    }
  }
  return names;
}

std::string RecordedMetrics::Encode() const {
  ArchiveWriter archive(kFormat);
  archive.Add<std::uint8_t>("flags", std::array{static_cast<std::uint8_t>(source_),
                                                static_cast<std::uint8_t>(has_logged_),
                                                static_cast<std::uint8_t>(has_uncommitted_epoch_)});
  for (const Source source : kOrderInEpochs)
    AddMetrics(Key(source), latest_.contains(source) ? latest_.at(source) : Metrics{}, archive);
  AddMetrics("first", first_, archive);
  AddMetrics("best", best_, archive);
  return std::move(archive).Finish();
}

void RecordedMetrics::Restore(std::string_view state, Metrics printed, Index epochs, Seconds now) {
  RecordedMetrics restored(metric_, summary_);
  restored.expected_ = expected_;
  restored.epochs_ = restored.epochs_taken_ = epochs;
  if (state.empty()) {
    if (printed.contains(metric_)) restored.source_ = kAssigned;
    restored.latest_[kAssigned] = std::move(printed);
  } else {
    const ArchiveReader archive(kFormat, state);
    const std::vector<std::uint8_t> flags = archive.Array<std::uint8_t>("flags");
    archive.Require(flags.size() == 3 && flags[0] <= static_cast<std::uint8_t>(kLogged),
                    "its flags are unknown");
    restored.source_ = static_cast<Source>(flags[0]);
    restored.has_logged_ = flags[1] != 0;
    restored.has_uncommitted_epoch_ = flags[2] != 0;
    for (const Source source : kOrderInEpochs)
      restored.latest_[source] = ReadMetrics(Key(source), archive);
    restored.first_ = ReadMetrics("first", archive);
    const Metrics& best = restored.best_ = ReadMetrics("best", archive);
    archive.Require(best.empty() || (best.contains(metric_) && best.contains(kBestEpoch)),
                    "its best epoch has no metric");
  }
  *this = std::move(restored);
  Commit(now);
}

}  // namespace trawl::worker
