#include "common/spec/point_tree.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <ranges>
#include <set>
#include <utility>

#include "common/base/text.h"
#include "common/spec/conditions.h"
#include "common/spec/domain.h"
#include "common/spec/spec.h"

namespace trawl {
namespace {

constexpr Index kLargest = std::numeric_limits<Index>::max();

Index CappedProduct(Index a, Index b) { return a > kLargest / b ? kLargest : a * b; }

using Levels = std::set<std::size_t>;
// Each condition on one parent, with the level of the parameter that has it.
using Children = std::vector<std::pair<std::size_t, const v1::Condition*>>;

// Consecutive values of a parent that rule out the same children.
struct Stretch {
  Index first = 0;
  Index values = 1;
  Levels ruled_out;
};

// A tree is built whenever a sweep's points are counted, so the work of building it is limited.
class Budget {
 public:
  void Spend(std::size_t steps) {
    constexpr std::size_t kMostSteps = 500'000;
    spent_ += steps;
    if (spent_ <= kMostSteps) return;
    throw SpecError("parameters",
                    "the conditions under 'when' are too many or too entangled to count the "
                    "points; use fewer, or divide the sweep");
  }

 private:
  std::size_t spent_ = 0;
};

std::vector<Stretch> StretchesOf(const v1::Parameter& parent, const Children& children,
                                 Budget& budget) {
  const Index size = DomainSize(parent).value_or(1);
  if (children.empty()) return {{.values = size}};
  const DomainLookup lookup(parent);
  std::vector<std::set<Index>> allowed;
  std::set<Index> ends{size};
  for (const v1::Condition* condition : std::views::values(children)) {
    for (const Index index : allowed.emplace_back(lookup.FindAll(condition->values())))
      ends.insert({index, index + 1});
  }
  ends.erase(0);
  budget.Spend(ends.size() * children.size());
  std::vector<Stretch> stretches;
  for (Index first = 0; const Index end : ends) {
    Levels ruled_out;
    for (std::size_t c = 0; c < children.size(); ++c) {
      if (!allowed[c].contains(first)) ruled_out.insert(children[c].first);
    }
    if (stretches.empty() || stretches.back().ruled_out != ruled_out)
      stretches.push_back({.first = first, .values = 0, .ruled_out = std::move(ruled_out)});
    stretches.back().values += end - first;
    first = end;
  }
  return stretches;
}

v1::Parameter Narrowed(v1::Parameter parameter, Index first, Index values) {
  parameter.clear_conditions();
  if (parameter.has_choices()) {
    auto& choices = *parameter.mutable_choices()->mutable_values();
    choices.erase(choices.begin() + first + values, choices.end());
    choices.erase(choices.begin(), choices.begin() + first);
  } else if (DomainSize(parameter)) {
    v1::Range& range = *parameter.mutable_range();
    range.set_min(range.min() + static_cast<double>(first));
    range.set_max(range.min() + static_cast<double>(values - 1));
  }
  return parameter;
}

}  // namespace

PointTree::PointTree(const v1::Spec& spec) : parameters_(InDependencyOrder(spec)) {
  std::erase_if(parameters_, [&](const v1::Parameter* p) { return !IsPartOfPoint(spec, *p); });
  AddNodes();
  CountPoints();
}

void PointTree::AddNodes() {
  std::map<std::string_view, Children> children_of;
  for (std::size_t level = 0; level < parameters_.size(); ++level) {
    for (const v1::Condition& condition : parameters_[level]->conditions())
      children_of[condition.parameter()].emplace_back(level, &condition);
  }
  Budget budget;
  nodes_.resize(1);
  // The nodes of a level, by the later levels that are ruled out on the way to them.
  std::map<Levels, std::size_t> next{{Levels(), 0}};
  for (std::size_t level = 0; level < parameters_.size(); ++level) {
    const v1::Parameter& parameter = *parameters_[level];
    const Children& children = children_of[parameter.name()];
    const std::vector<Stretch> if_present = StretchesOf(parameter, children, budget);
    const auto all = std::views::keys(children);
    const std::vector<Stretch> if_absent{{.ruled_out = {all.begin(), all.end()}}};
    bool is_reached = false;
    for (const auto& [ruled_out, node] : std::exchange(next, {})) {
      const bool present = !ruled_out.contains(level);
      is_reached = is_reached || present;
      if (present) nodes_[node].parameter = &parameter;
      for (Stretch stretch : present ? if_present : if_absent) {
        stretch.ruled_out.insert(ruled_out.upper_bound(level), ruled_out.end());
        budget.Spend(1 + stretch.ruled_out.size());
        const auto [child, is_new] = next.try_emplace(std::move(stretch.ruled_out), nodes_.size());
        if (is_new) nodes_.emplace_back();
        nodes_[node].edges.push_back(
            {.first = stretch.first, .values = stretch.values, .next = child->second});
      }
    }
    if (is_reached) continue;
    throw SpecError(Concat("parameters.", parameter.name(), ".when"),
                    Concat("no point would have ", Quoted(parameter.name()),
                           ", because its conditions never hold together; remove one"));
  }
}

void PointTree::CountPoints() {
  for (Node& node : nodes_ | std::views::reverse | std::views::drop(1)) {
    node.count = node.branches = 0;
    node.size = 0;
    for (const Edge& edge : node.edges) {
      const Node& next = nodes_[edge.next];
      node.count += static_cast<double>(edge.values) * next.count;
      node.size += std::min(CappedProduct(edge.values, next.size), kLargest - node.size);
      node.branches += next.branches;
    }
    if (node.parameter != nullptr && !DomainSize(*node.parameter)) {
      node.count = HUGE_VAL;
      node.size = kLargest;
    }
  }
}

std::optional<Index> PointTree::size() const {
  return nodes_.front().size == kLargest ? std::nullopt : std::optional(nodes_.front().size);
}

v1::Point PointTree::At(Index index) const {
  v1::Point point;
  for (const Node* node = nodes_.data(); !node->edges.empty();) {
    const Edge* edge = node->edges.data();
    for (; edge != &node->edges.back(); ++edge) {
      const Index points = CappedProduct(edge->values, nodes_[edge->next].size);
      if (index < points) break;
      index -= points;
    }
    const Node& next = nodes_[edge->next];
    if (node->parameter != nullptr) {
      (*point.mutable_values())[node->parameter->name()] =
          DomainValue(*node->parameter, edge->first + (index / next.size % edge->values));
    }
    index %= next.size;
    node = &next;
  }
  return point;
}

void PointTree::ForEachBranch(const std::function<void(const Branch&)>& visit) const {
  Branch branch;
  Descend(nodes_.front(), branch, visit);
}

void PointTree::Descend(const Node& node, Branch& branch,
                        const std::function<void(const Branch&)>& visit) const {
  if (node.edges.empty()) visit(branch);
  for (const Edge& edge : node.edges) {
    if (node.parameter != nullptr) branch.Add(Narrowed(*node.parameter, edge.first, edge.values));
    Descend(nodes_[edge.next], branch, visit);
    if (node.parameter != nullptr) branch.RemoveLast();
  }
}

}  // namespace trawl
