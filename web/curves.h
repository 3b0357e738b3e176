#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "client/session/client.h"

namespace trawl::web {

// One metric of one run. Thinning keeps its ends, and the lowest and highest point of each stretch.
class Curve {
 public:
  struct Point {
    Index epoch = 0;
    double value = 0;
  };

  static constexpr Index kFewestPoints = 8;

  // The epochs ascend.
  void Add(Point point) { points_.push_back(point); }
  // Leaves at most so many points, which must be at least kFewestPoints.
  void Thin(Index most);

  const std::vector<Point>& points() const { return points_; }
  bool thinned() const { return stretch_ > 1; }

 private:
  void KeepExtremes();

  std::vector<Point> points_;
  Index stretch_ = 1;  // In epochs.
};

// What a listing of the trials says about a run.
struct RunState {
  Index run = 0;
  Index ended_trials = 0;
  bool running = false;
  bool open = false;     // It has a trial that has not ended.
  bool leading = false;  // It is among the first few, whose curves are thinned less.

  bool operator==(const RunState&) const = default;
};

// The curves of a sweep's runs, in a size that does not grow with the sweep.
class Curves {
 public:
  static constexpr Index kMostPoints = 400'000;
  static constexpr Index kMostMetrics = 64;

  explicit Curves(const v1::Sweep& sweep);

  // Reads what is new in those runs, which are best first, and marks it with `revision`. It begins
  // no run after reading about `most_epochs`, and then returns false.
  bool Update(client::Client& client, const v1::Sweep& sweep, std::span<const RunState> wanted,
              Index most_epochs, Index revision);

  // The revision of the last update that changed a curve.
  Index last_change() const;

  // The runs that have changed after a revision, as a CurvesUpdate of page/data.ts.
  std::string JsonSince(Index revision) const;

 private:
  struct Run {
    std::optional<RunState> state;  // As it was when the run was last read.
    Index sweep_epochs = 0;         // What the whole sweep had trained by then.
    Index last_epoch = 0;
    Index revision = 0;
    bool leading = false;
    std::map<Index, Curve> curves;  // By the metric's place in `metrics_`.

    Index CountPoints() const;
  };

  std::vector<RunState> PrepareStale(const v1::Sweep& sweep);
  void Add(const v1::Epoch& epoch);
  std::optional<Index> PlaceOf(const std::string& metric);
  Index MostPointsIn(const Run& run) const;
  Index ThinAll();
  void Fit();

  std::vector<std::string> metrics_;
  bool takes_any_metric_;
  bool lacks_metrics_ = false;
  std::vector<RunState> wanted_;
  std::map<Index, Run> runs_;  // Those of `wanted_`, by their ids.
  std::optional<Index> most_runs_;
  Index most_points_each_ = 2000;
  Index points_since_fit_ = 0;
  Index revision_ = 0;
  Index unread_runs_ = 0;
};

}  // namespace trawl::web
