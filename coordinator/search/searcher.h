#pragma once

#include <memory>

#include "coordinator/search/objective.h"
#include "trawl/v1/spec.pb.h"

namespace trawl::coordinator {

// Chooses a sweep's points, by ask and tell. It returns decisions and writes nothing.
class Searcher {
 public:
  virtual ~Searcher() = default;

  // Proposes the point with this number, from 0 to below PointCount(spec). Each number must be
  // the one after the last, and only a sweep that draws as it goes may start above 0.
  virtual v1::Point Ask(Index number) = 0;

  // If a sweep draws as it goes, its searcher is told of each point as it begins, under a key that
  // names it from then on, and then of each of its results. It ignores a key that it does not know.
  virtual void Begin(Index /*key*/, const v1::Point& /*point*/) {}
  virtual void Tell(Index /*key*/, const Merit& /*merit*/) {}
};

// Returns the searcher for a valid spec's start points and method, or for its list of points.
std::unique_ptr<Searcher> MakeSearcher(const v1::Spec& spec);

}  // namespace trawl::coordinator
