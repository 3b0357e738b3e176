#include "coordinator/search/searcher.h"

#include <algorithm>
#include <array>
#include <list>
#include <optional>
#include <unordered_map>
#include <utility>

#include "common/base/error.h"
#include "common/spec/search.h"
#include "common/spec/start_points.h"
#include "coordinator/search/bayes.h"
#include "coordinator/search/space.h"

namespace trawl::coordinator {
namespace {

// Proposes the points of a finite space in order.
class GridSearcher final : public Searcher {
 public:
  explicit GridSearcher(const v1::Spec& spec) : space_(spec) {}

  v1::Point Ask(Index number) override { return space_.At(number); }

 private:
  Space space_;
};

// Proposes the points that a spec lists, each with its `epochs`.
class ListSearcher final : public Searcher {
 public:
  explicit ListSearcher(const v1::Spec& spec) : points_(spec.points()) {}

  v1::Point Ask(Index number) override { return points_.at(static_cast<int>(number)); }

 private:
  google::protobuf::RepeatedPtrField<v1::Point> points_;
};

// Proposes seeded random points, so a larger `run_cap` begins with the same ones. A search that has
// an end draws from a finite space without repeats. A space with conditions may have finite parts
// even if it is infinite, and repeats are avoided there too, unless values have probabilities.
class RandomSearcher final : public Searcher {
 public:
  explicit RandomSearcher(const v1::Spec& spec)
      : space_(spec),
        random_(Random(static_cast<std::uint64_t>(spec.seed())).Fork("search")),
        shuffled_size_(IsOpenEnded(spec) ? std::nullopt : space_.size()),
        redraws_(space_.has_conditions() && !space_.has_probabilities()) {}

  v1::Point Ask(Index number) override {
    const Index size = shuffled_size_.value_or(0);
    if (!redraws_) return size > 0 ? space_.At(DealNext(size)) : space_.Draw(random_, number);
    // A shuffle would favour the values of a parent that have the most children.
    v1::Point point = space_.DrawAvoiding(drawn_, random_, number);
    while (!drawn_.insert(Fingerprint(point)).second && dealt_ < size)
      point = space_.At(DealNext(size));
    return point;
  }

  void Begin(Index /*key*/, const v1::Point& point) override {
    if (redraws_) drawn_.insert(Fingerprint(point));
  }

 private:
  // Takes one step of a Fisher-Yates shuffle, in memory that grows with the draws, not the space.
  Index DealNext(Index size) {
    const auto at = [&](Index position) {
      const auto found = displaced_.find(position);
      return found == displaced_.end() ? position : found->second;
    };
    const Index draw = dealt_++;
    const Index position = draw + random_.Below(size - draw, draw);
    const Index dealt = at(position);
    displaced_.insert_or_assign(position, at(draw));
    displaced_.erase(draw);
    return dealt;
  }

  Space space_;
  Random random_;
  std::optional<Index> shuffled_size_;  // Absent if points may repeat.
  bool redraws_;
  Index dealt_ = 0;
  // The shuffled list of point numbers, wherever it differs from 0, 1, 2, ...
  std::unordered_map<Index, Index> displaced_;
  TriedPoints drawn_;  // It is empty unless the searcher redraws.
};

// Proposes a spec's start points, and then those of its method.
class StartingSearcher final : public Searcher {
 public:
  StartingSearcher(const v1::Spec& spec, std::unique_ptr<Searcher> method)
      : method_(std::move(method)), offset_(spec.start_with_size()) {
    const bool may_repeat_them = !LearnsFromResults(spec) && !IsOpenEnded(spec);
    for (const v1::Point& point : spec.start_with()) {
      waiting_.emplace_back(Fingerprint(point), point);
      if (may_repeat_them) to_skip_.insert(Fingerprint(point));
    }
  }

  v1::Point Ask(Index number) override {
    if (!waiting_.empty()) {
      v1::Point point = std::move(waiting_.front().second);
      waiting_.pop_front();
      return point;
    }
    v1::Point point = method_->Ask(number - offset_);
    while (to_skip_.erase(Fingerprint(point)) > 0) point = method_->Ask(number - --offset_);
    return point;
  }

  void Begin(Index key, const v1::Point& point) override {
    std::erase_if(waiting_,
                  [begun = Fingerprint(point)](const auto& start) { return start.first == begun; });
    method_->Begin(key, point);
  }

  void Tell(Index key, const Merit& merit) override { method_->Tell(key, merit); }

 private:
  std::unique_ptr<Searcher> method_;
  Index offset_;  // A point's number, less this, is its number among the method's.
  std::list<std::pair<std::uint64_t, v1::Point>> waiting_;
  TriedPoints to_skip_;
};

template <typename Kind>
std::unique_ptr<Searcher> Make(const v1::Spec& spec) {
  return std::make_unique<Kind>(spec);
}

struct Method {
  v1::Method method;
  std::unique_ptr<Searcher> (*make)(const v1::Spec& spec);
};

constexpr std::array kMethods{
    Method{.method = v1::METHOD_GRID, .make = Make<GridSearcher>},
    Method{.method = v1::METHOD_RANDOM, .make = Make<RandomSearcher>},
    Method{.method = v1::METHOD_BAYES, .make = Make<Bayes>},
};

const Method& MethodOf(const v1::Spec& spec) {
  const auto* found = std::ranges::find(kMethods, spec.method(), &Method::method);
  if (found == kMethods.end()) throw Failure("search method ", spec.method(), " has no searcher");
  return *found;
}

}  // namespace

std::unique_ptr<Searcher> MakeSearcher(const v1::Spec& spec) {
  if (!spec.points().empty()) return Make<ListSearcher>(spec);
  if (spec.start_with().empty()) return MethodOf(spec).make(spec);
  return std::make_unique<StartingSearcher>(spec, MethodOf(spec).make(spec));
}

}  // namespace trawl::coordinator
