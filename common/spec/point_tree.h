#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "common/base/integers.h"
#include "trawl/v1/spec.pb.h"

namespace trawl {

// Counts and numbers the points of a spec's parameters without visiting them. It is a decision tree
// with a level for each parameter, in which paths that rule out the same later parameters share a
// node. Without conditions, each level has one node.
class PointTree {
 public:
  // The spec must outlive it, and must have passed CheckConditions. Throws SpecError if some
  // parameter is in no point, or if the conditions are too entangled.
  explicit PointTree(const v1::Spec& spec);

  // The parameters that can be part of a point, each after its parents.
  std::span<const v1::Parameter* const> parameters() const { return parameters_; }

  // The number of points, which is infinite if a range is continuous.
  double count() const { return nodes_.front().count; }
  // The same number exactly, or nothing if it does not fit.
  std::optional<Index> size() const;
  // The number of parameter lists that ForEachBranch visits.
  double branches() const { return nodes_.front().branches; }

  // Points are numbered as nested loops would visit them, with the last parameter innermost. Every
  // domain must be finite.
  v1::Point At(Index index) const;

  // Visits lists of parameters without conditions, which between them have each point once.
  using Branch = google::protobuf::RepeatedPtrField<v1::Parameter>;
  void ForEachBranch(const std::function<void(const Branch&)>& visit) const;

 private:
  // Consecutive values of a parameter that all lead to the same node.
  struct Edge {
    Index first = 0;
    Index values = 1;
    std::size_t next = 0;
  };

  struct Node {
    const v1::Parameter* parameter = nullptr;  // Null if the points below lack this level's.
    std::vector<Edge> edges;                   // Only the last node has none.
    double count = 1;
    Index size = 1;  // It stops growing at the largest Index.
    double branches = 1;
  };

  void AddNodes();
  void CountPoints();
  void Descend(const Node& node, Branch& branch,
               const std::function<void(const Branch&)>& visit) const;

  std::vector<const v1::Parameter*> parameters_;
  std::vector<Node> nodes_;  // Each comes before those that it leads to.
};

}  // namespace trawl
