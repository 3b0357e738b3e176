#pragma once

#include <map>
#include <set>
#include <utility>
#include <vector>

#include "common/surrogate/encoding.h"
#include "coordinator/search/observation.h"
#include "coordinator/search/searcher.h"
#include "coordinator/search/space.h"

namespace trawl::coordinator {

// Chooses each point from the results so far. It draws at random until it has a few, then asks a
// Gaussian process, which makes the most of each result, and from then on a Parzen estimator, whose
// cost does not grow with the history. A choice depends only on the seed, the point's number and
// what the searcher has been told, so a restart changes none.
class Bayes final : public Searcher {
 public:
  explicit Bayes(const v1::Spec& spec);

  // Ask never proposes a point that was begun, while the space has others.
  v1::Point Ask(Index number) override;
  // Keys must ascend from call to call.
  void Begin(Index key, const v1::Point& point) override;
  // A point keeps the best merit that it is told.
  void Tell(Index key, const Merit& merit) override;

 private:
  // Returns places to try, the most promising first.
  std::vector<Place> Candidates(const Random& random) const;
  std::vector<Place> ParzenCandidates(const Random& random) const;
  bool IsNew(const v1::Point& point) const;

  Space space_;
  Encoding encoding_;
  Random random_;

  std::map<Index, Observation> observations_;
  std::set<std::pair<Merit, Index>> ranking_;
  TriedPoints begun_;
  Index scanned_ = 0;  // The points of a finite space before this one have all been begun.
};

}  // namespace trawl::coordinator
