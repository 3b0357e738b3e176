#include "web/curves.h"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>
#include <ranges>
#include <utility>

#include "client/view/words.h"
#include "common/scoring/measures.h"
#include "web/json_text.h"

namespace trawl::web {
namespace {

// A call costs the coordinator about as much as listing this many epochs.
constexpr Index kEpochsPerCall = 300;
constexpr Index kFewestLeadingPoints = 200;

// The epochs are left out if they count up from 1.
std::string CurveText(Index metric, const Curve& curve) {
  std::string epochs;
  std::string values;
  for (const auto& [epoch, value] : curve.points()) {
    const char* separator = values.empty() ? "" : ",";
    fmt::format_to(std::back_inserter(epochs), "{}{}", separator, epoch);
    fmt::format_to(std::back_inserter(values), "{}{:.7g}", separator, value);
  }
  const bool counts_up = curve.points().back().epoch == std::ssize(curve.points());
  return fmt::format("[{},[{}],[{}]]", metric, counts_up ? "" : epochs, values);
}

}  // namespace

void Curve::Thin(Index most) {
  if (std::ssize(points_) > most && thinned()) KeepExtremes();
  while (std::ssize(points_) > most) {
    stretch_ *= 2;
    KeepExtremes();
  }
}

void Curve::KeepExtremes() {
  std::vector<Point> kept{points_.front()};
  const auto keep = [&](const Point& point) {
    if (point.epoch > kept.back().epoch) kept.push_back(point);
  };
  for (auto first = points_.begin(); first != points_.end();) {
    const auto last = std::find_if(first, points_.end(), [&](const Point& point) {
      return point.epoch / stretch_ != first->epoch / stretch_;
    });
    const auto [lowest, highest] = std::ranges::minmax_element(first, last, {}, &Point::value);
    keep(*std::min(lowest, highest));
    keep(*std::max(lowest, highest));
    first = last;
  }
  keep(points_.back());
  points_ = std::move(kept);
}

// A curve's own brackets count as a point.
Index Curves::Run::CountPoints() const {
  Index count = 0;
  for (const Curve& curve : curves | std::views::values) count += std::ssize(curve.points()) + 1;
  return count;
}

// A built-in model's test metrics come only where a trial ended, and make no curve.
Curves::Curves(const v1::Sweep& sweep) : takes_any_metric_(client::IsProgram(sweep)) {
  if (takes_any_metric_) {
    if (!sweep.metric().name().empty()) metrics_ = {sweep.metric().name()};
    return;
  }
  metrics_ = {"train_loss"};
  for (const Measure& measure : MeasuresOf(client::TaskOf(sweep)))
    metrics_.push_back(measure.On(Part::kValidation));
}

bool Curves::Update(client::Client& client, const v1::Sweep& sweep,
                    std::span<const RunState> wanted, Index most_epochs, Index revision) {
  revision_ = revision;
  wanted_.assign(wanted.begin(), wanted.end());
  if (most_runs_ && std::ssize(wanted_) > *most_runs_) wanted_.resize(*most_runs_);
  const std::vector<RunState> stale = PrepareStale(sweep);

  Index cost = 0;
  const auto add = [&](const v1::Epoch& epoch) {
    ++cost;
    Add(epoch);
  };
  const bool at_once =
      !stale.empty() &&
      sweep.epochs_trained() <= std::min(most_epochs, kEpochsPerCall * std::ssize(stale));
  if (at_once) client.ForEachEpoch(sweep.id(), 0, add);
  unread_runs_ = 0;
  for (const RunState& state : stale) {
    if (!runs_.contains(state.run)) continue;
    if (!at_once) {
      if (cost > most_epochs) {
        ++unread_runs_;
        continue;
      }
      cost += kEpochsPerCall;
      client.ForEachEpoch(sweep.id(), state.run, add, runs_.at(state.run).last_epoch);
    }
    if (const auto run = runs_.find(state.run); run != runs_.end()) {
      run->second.state = state;
      run->second.sweep_epochs = sweep.epochs_trained();
    }
  }
  if (!stale.empty()) Fit();
  return unread_runs_ == 0;
}

// Leaves the wanted runs in `runs_`, and returns those that may have new epochs.
std::vector<RunState> Curves::PrepareStale(const v1::Sweep& sweep) {
  std::map<Index, Run> earlier = std::exchange(runs_, {});
  std::vector<RunState> stale;
  for (const RunState& state : wanted_) {
    Run& run = runs_[state.run] = std::move(earlier[state.run]);
    if (run.state == state && (!state.running || run.sweep_epochs == sweep.epochs_trained()))
      continue;
    // A run that was started again has replaced its epochs, so one that has ended is read afresh.
    if (!state.open || (state.leading && !run.leading)) run = {};
    run.leading = state.leading;
    stale.push_back(state);
  }
  return stale;
}

void Curves::Add(const v1::Epoch& epoch) {
  const auto found = runs_.find(epoch.run());
  if (found == runs_.end() || epoch.epoch() <= found->second.last_epoch) return;
  Run& run = found->second;
  run.last_epoch = epoch.epoch();
  run.revision = revision_;
  for (const auto& [name, value] : epoch.metrics()) {
    const std::optional<Index> place = PlaceOf(name);
    if (!place) continue;
    Curve& curve = run.curves[*place];
    curve.Add({.epoch = epoch.epoch(), .value = value});
    if (std::ssize(curve.points()) > 2 * MostPointsIn(run)) curve.Thin(MostPointsIn(run));
    ++points_since_fit_;
  }
  if (points_since_fit_ > 4 * kMostPoints) Fit();
}

std::optional<Index> Curves::PlaceOf(const std::string& metric) {
  const Index place = std::ranges::find(metrics_, metric) - metrics_.begin();
  if (place < std::ssize(metrics_)) return place;
  if (!takes_any_metric_) return std::nullopt;
  if (place == kMostMetrics) {
    lacks_metrics_ = true;
    return std::nullopt;
  }
  metrics_.push_back(metric);
  return place;
}

Index Curves::MostPointsIn(const Run& run) const {
  return run.leading ? std::max(most_points_each_, kFewestLeadingPoints) : most_points_each_;
}

// Returns how many points are left.
Index Curves::ThinAll() {
  Index all = 0;
  for (Run& run : runs_ | std::views::values) {
    const Index before = run.CountPoints();
    for (Curve& curve : run.curves | std::views::values) curve.Thin(MostPointsIn(run));
    if (run.CountPoints() < before) run.revision = revision_;
    all += run.CountPoints();
  }
  return all;
}

// Thins the curves until they fit. If they still do not, the worst runs are dropped.
void Curves::Fit() {
  points_since_fit_ = 0;
  while (ThinAll() > kMostPoints && most_points_each_ > Curve::kFewestPoints)
    most_points_each_ = std::max(most_points_each_ * 2 / 3, Curve::kFewestPoints);
  Index points = 0;
  const auto first_dropped = std::ranges::find_if(wanted_, [&](const RunState& state) {
    points += runs_.at(state.run).CountPoints();
    return points > kMostPoints;
  });
  if (first_dropped == wanted_.end()) return;
  for (auto state = first_dropped; state != wanted_.end(); ++state) runs_.erase(state->run);
  wanted_.erase(first_dropped, wanted_.end());
  most_runs_ = std::ssize(wanted_);
}

Index Curves::last_change() const {
  Index last = 0;
  for (const Run& run : runs_ | std::views::values) last = std::max(last, run.revision);
  return last;
}

std::string Curves::JsonSince(Index revision) const {
  std::vector<std::string> runs;
  bool thinned = false;
  for (const auto& [id, run] : runs_) {
    std::vector<std::string> curves;
    for (const auto& [metric, curve] : run.curves) {
      thinned = thinned || curve.thinned();
      if (run.revision > revision) curves.push_back(CurveText(metric, curve));
    }
    if (!curves.empty()) runs.push_back(fmt::format("[{},{}]", id, ArrayText(curves)));
  }

  std::vector<std::string> notes;
  const auto note = [&](const auto&... parts) { notes.push_back(StringText(Concat(parts...))); };
  if (thinned) note("Long curves are thinned, and keep their highs and lows.");
  if (most_runs_ || unread_runs_ > 0)
    note("Only the first ", FormatCount(std::ssize(runs_) - unread_runs_, "run"), " are drawn.");
  if (lacks_metrics_) note("Only ", kMostMetrics, " of the metrics are drawn.");
  if (!notes.empty()) note("'trawl results --history' prints every epoch.");

  std::vector<std::string> metrics;
  std::ranges::transform(metrics_, std::back_inserter(metrics), StringText);
  return ObjectText(
      {{"metrics", ArrayText(metrics)}, {"runs", ArrayText(runs)}, {"notes", ArrayText(notes)}});
}

}  // namespace trawl::web
