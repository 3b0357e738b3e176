#pragma once

#include <optional>
#include <vector>

#include "coordinator/search/sampler.h"

namespace trawl::coordinator {

// The points that a spec lists, in order, each with its `epochs`.
class ListSampler final : public Sampler {
 public:
  explicit ListSampler(const v1::Spec& spec)
      : points_(spec.points().begin(), spec.points().end()) {}

  std::optional<v1::Point> Next() override {
    if (drawn_ == points_.size()) return std::nullopt;
    return points_[drawn_++];
  }

 private:
  std::vector<v1::Point> points_;
  std::size_t drawn_ = 0;
};

}  // namespace trawl::coordinator
