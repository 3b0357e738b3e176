#include "coordinator/sweep/extension.h"

#include <google/protobuf/util/message_differencer.h>

#include <algorithm>
#include <array>
#include <map>
#include <memory>
#include <unordered_set>
#include <utility>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/spec/search.h"
#include "common/spec/spec.h"
#include "common/spec/values.h"
#include "coordinator/search/searcher.h"
#include "coordinator/sweep/points.h"

namespace trawl::coordinator {
namespace {

std::string Spell(const v1::Point& point) {
  std::string text;
  for (const auto& [name, value] :
       std::map<std::string, v1::Value>(point.values().begin(), point.values().end())) {
    text += Concat(text.empty() ? "" : ", ", name, " ", FormatValue(value));
  }
  return Printable(text);
}

// The keys that decide what a trial's result means.
std::array<std::pair<const char*, std::string>, 7> FixedKeys(const v1::Spec& spec) {
  v1::Program program = spec.program();
  program.clear_labels();
  program.clear_timeout_seconds();
  program.clear_cores();
  program.clear_gpus();
  program.clear_project_folder();
  return {{{"method", Concat(spec.method())},
           {"seed", Concat(spec.seed())},
           {"metric", Concat(spec.metric().maximize(), spec.metric().ranks_best_epoch(),
                             spec.metric().name())},
           {"repeats", Concat(Repeats(spec))},
           {"keep", Concat(spec.keep())},
           {"split", spec.fold().SerializeAsString()},
           {"command", program.SerializeAsString()}}};
}

void CheckSameData(const SweepRecord& sweep, const v1::ExtendSweepRequest& request) {
  if (request.dataset_hash() == sweep.dataset.hash) return;
  const std::optional<DatasetShape>& shape = sweep.dataset.shape;
  throw BadInput(
      "this spec's ", IsProgram(request.spec()) ? "files are" : "data, split or horizon is",
      " not the sweep's, so their results could not be ranked together; run it as a new sweep",
      shape && shape->task == Task::kForecast && shape->sequences.train > 1
          ? ", or if its groups shared one scale, add 'pooled: true' under 'data'"
          : "");
}

void CheckKeys(const SweepRecord& sweep, const v1::Spec& spec) {
  if (!sweep.spec.points().empty() || !spec.points().empty())
    throw BadInput("a refit cannot be extended; extend the sweep that it came from");
  const auto before = FixedKeys(sweep.spec);
  const auto after = FixedKeys(spec);
  if (const auto* key = std::ranges::mismatch(before, after).in1; key != before.end()) {
    throw BadInput("this spec's '", key->first,
                   "' is not the sweep's, so their results could not be ranked together; run it as "
                   "a new sweep");
  }
  const std::vector<Index> epochs = TrialEpochs(spec);
  for (const Index count : TrialEpochs(sweep.spec)) {
    if (std::ranges::binary_search(epochs, count)) continue;
    throw BadInput("this spec leaves out epochs ", count,
                   "; it must have all that the sweep has, and more");
  }
  const Index points =
      PointsDrawn(sweep) + (spec.method() == v1::METHOD_GRID ? 0 : PointCount(spec));
  const auto trials =
      static_cast<double>(points) * static_cast<double>(TrialsPerRun(spec) * Repeats(spec));
  if (trials > 2 * kMostTrials)
    throw BadInput("the sweep would have too many trials; lower 'run_cap'");
}

void CheckWiderGrid(const SweepRecord& sweep, const v1::Spec& spec) {
  const std::unique_ptr<const Workload> workload = MakeWorkload(sweep.spec, sweep.dataset.shape);
  std::unordered_set<std::uint64_t> wider;
  const std::unique_ptr<Searcher> new_points = MakeSearcher(spec);
  for (Index number = 0, count = PointCount(spec); number < count; ++number)
    wider.insert(workload->IdentityOf(new_points->Ask(number)));
  const std::unique_ptr<Searcher> old_points = MakeSearcher(sweep.spec);
  for (Index number = 0, count = PointCount(sweep.spec); number < count; ++number) {
    const v1::Point point = old_points->Ask(number);
    if (wider.contains(workload->IdentityOf(point))) continue;
    throw BadInput("this spec leaves out ", Spell(point),
                   "; it must have all that the sweep has, and more");
  }
}

}  // namespace

Extension::Extension(const SweepRecord& sweep, v1::ExtendSweepRequest request)
    : checked_against_(sweep.spec), request_(std::move(request)) {
  const v1::Spec& spec = request_.spec();
  ValidateSpec(spec);
  CheckSameData(sweep, request_);
  CheckData(spec, sweep.dataset.shape);
  CheckKeys(sweep, spec);
  if (spec.method() == v1::METHOD_GRID) CheckWiderGrid(sweep, spec);
  request_.mutable_spec()->set_name(sweep.spec.name());
}

bool Extension::AppliesTo(const SweepRecord& sweep) const {
  using google::protobuf::util::MessageDifferencer;
  return MessageDifferencer::Equals(sweep.spec, checked_against_) ||
         MessageDifferencer::Equals(sweep.spec, request_.spec());
}

}  // namespace trawl::coordinator
