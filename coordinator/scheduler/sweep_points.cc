// How a sweep comes by its points and trials.

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>
#include <unordered_set>
#include <utility>

#include "common/base/error.h"
#include "common/spec/recipes.h"
#include "common/spec/values.h"
#include "coordinator/scheduler/outcomes.h"
#include "coordinator/scheduler/sweep.h"
#include "coordinator/search/sampler.h"

namespace trawl::coordinator {
namespace {

// Points that wait for another kind of worker, beyond which no more are drawn.
constexpr Index kMostWaiting = 4;

bool DrawsAsItGoes(const v1::Spec& spec) {
  return spec.method() == v1::METHOD_BAYES || IsOpenEnded(spec);
}

// Equal for points that train alike, though one spell out a default that the other leaves out.
std::uint64_t Identity(const SweepRecord& sweep, const v1::Point& point) {
  if (!IsProgram(sweep.spec)) {
    const Recipe recipe = MakeRecipe(point, sweep.shape(), 0);
    const auto scaling = static_cast<Index>(recipe.model.input.scaling);
    return Random(recipe.seed).Fork(scaling).Bits(PatienceOf(point));
  }
  std::uint64_t sum = 0;
  for (const auto& [name, value] : point.values())
    sum += Random(0).Fork(name).Fork(value.SerializeAsString()).Bits(0);
  return sum;
}

std::string Spell(const v1::Point& point) {
  std::string text;
  for (const auto& [name, value] :
       std::map<std::string, v1::Value>(point.values().begin(), point.values().end())) {
    text += Concat(text.empty() ? "" : ", ", name, " ", FormatValue(value));
  }
  return Printable(text);
}

// Those that decide what a trial's result means.
std::array<std::pair<const char*, std::string>, 7> FixedKeys(const v1::Spec& spec) {
  v1::Program program = spec.program();
  program.clear_labels();
  program.clear_timeout_seconds();
  program.clear_cores();
  return {{{"method", Concat(spec.method())},
           {"seed", Concat(spec.seed())},
           {"metric", Concat(spec.metric().maximize(), spec.metric().name())},
           {"repeats", Concat(Repeats(spec))},
           {"keep", Concat(spec.keep())},
           {"split", spec.fold().SerializeAsString()},
           {"command", program.SerializeAsString()}}};
}

}  // namespace

Demand Sweep::DemandOf(const v1::Point& point) const {
  if (IsProgram(record_.spec)) return least_;
  const DatasetShape shape = record_.shape();
  return EstimateDemand(MakeRecipe(point, shape, record_.spec.seed()), shape, record_.spec);
}

Index Sweep::PointsToDraw() const {
  return DrawsAsItGoes(record_.spec) ? std::max<Index>(PointCount(record_.spec) - points(), 0) : 0;
}

void Sweep::Populate() {
  record_.tally.undrawn = PointsToDraw();
  LoadSearch();
  if (!search_) {
    const std::unique_ptr<Sampler> sampler = MakeSampler(record_.spec);
    while (const std::optional<v1::Point> point = sampler->Next()) AddPoint(*point);
  }
  store_.UpdateSweep(record_);
}

void Sweep::LoadSearch() {
  if (record_.tally.undrawn == 0) return;
  Tpe& search = search_.emplace(record_.spec);
  if (record_.spec.method() != v1::METHOD_BAYES) return;
  for (const PointRecord& point : store_.ReadPoints(id())) {
    search.Begin(point.first_run, point.point);
    if (point.best_score || !point.open) {
      search.Tell(point.first_run, MeritOf(point.best_score, point.fate, point.furthest_epoch));
    }
  }
}

bool Sweep::MayDrawFor(const Room& room) const {
  // Until it is drawn, it is not known to be better off elsewhere.
  Room alone = room;
  alone.rival.reset();
  return record_.tally.undrawn > 0 && queue_.size() < kMostWaiting * Repeats(record_.spec) &&
         alone.Takes(least_.needs, 1);
}

void Sweep::Draw() {
  if (!search_ || record_.tally.undrawn == 0) throw Failure("sweep ", id(), " has no run to grant");
  record_.tally.undrawn -= 1;
  AddPoint(search_->Suggest(points()));
  store_.UpdateSweep(record_);
}

void Sweep::AddPoint(v1::Point point) {
  Tally& tally = record_.tally;
  const std::optional<Index> own = record_.spec.points().empty() ? std::nullopt : TakeEpochs(point);
  const std::span<const Index> epochs =
      own ? std::span(&*own, 1) : std::span<const Index>(trial_epochs_);
  const Index first_run = store_.AddPoint(record_, point);
  const std::vector<OpenTrial> trials = AddTrials(first_run, epochs);
  for (Index repeat = 0; repeat < Repeats(record_.spec); ++repeat) {
    tally.runs += 1;
    tally.work_planned +=
        Adopt({.record = {.id = first_run + repeat, .repeat = repeat}, .trials = trials}, point)
            .work;
    if (!IsProgram(record_.spec)) tally.epochs_planned += epochs.back();
  }
  if (search_) search_->Begin(first_run, point);
}

std::vector<OpenTrial> Sweep::AddTrials(Index first_run, std::span<const Index> epochs) {
  std::vector<OpenTrial> trials;
  trials.reserve(epochs.size());
  for (const Index count : epochs)
    trials.push_back({.number = ++record_.tally.trials, .epochs = count});
  store_.AddTrials(record_, first_run, trials);
  return trials;
}

void Sweep::CheckExtension(const v1::Spec& spec) const {
  if (!record_.spec.points().empty() || !spec.points().empty())
    throw BadInput("a refit cannot be extended; extend the sweep that it came from");
  const auto before = FixedKeys(record_.spec);
  const auto after = FixedKeys(spec);
  if (const auto* key = std::ranges::mismatch(before, after).in1; key != before.end()) {
    throw BadInput("this spec's '", key->first,
                   "' is not the sweep's, so their results could not be ranked together; run it as "
                   "a new sweep");
  }
  const std::vector<Index> epochs = TrialEpochs(spec);
  for (const Index count : trial_epochs_) {
    if (std::ranges::binary_search(epochs, count)) continue;
    throw BadInput("this spec leaves out epochs ", count,
                   "; it must have all that the sweep has, and more");
  }
  const auto trials =
      static_cast<double>(points() + (spec.method() == v1::METHOD_GRID ? 0 : PointCount(spec))) *
      static_cast<double>(std::ssize(epochs) * Repeats(spec));
  if (trials > 2 * kMostTrials)
    throw BadInput("the sweep would have too many trials; lower 'run_cap'");
  if (spec.method() != v1::METHOD_GRID) return;

  std::unordered_set<std::uint64_t> wider;
  const std::unique_ptr<Sampler> sampler = MakeSampler(spec);
  while (const std::optional<v1::Point> point = sampler->Next())
    wider.insert(Identity(record_, *point));
  for (const PointRecord& old : store_.ReadPoints(id())) {
    if (wider.contains(Identity(record_, old.point))) continue;
    throw BadInput("this spec leaves out ", Spell(old.point),
                   "; it must have all that the sweep has, and more");
  }
}

Index Sweep::Extend(const v1::Spec& spec) {
  Tally& tally = record_.tally;
  const auto planned = [&] { return tally.trials + (tally.undrawn * std::ssize(trial_epochs_)); };
  const Index planned_before = planned();
  const std::vector<Index> old_epochs = std::exchange(trial_epochs_, TrialEpochs(spec));
  const std::string name = record_.spec.name();
  record_.spec = spec;
  record_.spec.set_name(name);
  store_.UpdateSpec(record_);
  search_.reset();

  std::unordered_map<std::uint64_t, Index> first_runs;
  for (const PointRecord& point : store_.ReadPoints(id())) {
    first_runs.emplace(Identity(record_, point.point), point.first_run);
    Lengthen(point, old_epochs);
  }
  if (!DrawsAsItGoes(spec)) {
    const std::unique_ptr<Sampler> sampler = MakeSampler(spec);
    while (const std::optional<v1::Point> point = sampler->Next()) {
      if (const auto old = first_runs.find(Identity(record_, *point)); old != first_runs.end()) {
        store_.RespellPoint(record_, old->second, *point);
      } else {
        AddPoint(*point);
      }
    }
  }
  tally.undrawn = PointsToDraw();
  const Index added = std::max<Index>(planned() - planned_before, 0);
  if (added > 0) UndoStop();
  Load();
  SpareDoomedRuns();
  store_.UpdateSweep(record_);
  return added;
}

void Sweep::Lengthen(const PointRecord& point, std::span<const Index> old_epochs) {
  std::vector<Index> added;
  std::ranges::set_difference(trial_epochs_, old_epochs, std::back_inserter(added));
  if (added.empty()) return;
  AddTrials(point.first_run, added);
  const Index epochs = (trial_epochs_.back() - old_epochs.back()) * Repeats(record_.spec);
  record_.tally.epochs_planned += epochs;
  record_.tally.work_planned += DemandOf(point.point).Work(epochs);
}

// Otherwise the first failures would hold up the new trials for ever, and those that the sweep
// itself cancelled would look like the user's doing.
void Sweep::UndoStop() {
  if (FirstTrialsFailed()) Reopen(v1::TRIAL_STATE_FAILED);
  if (std::exchange(record_.stop_reason, {}).empty()) return;
  Reopen(v1::TRIAL_STATE_CANCELLED);
  record_.active_seconds = 0;
}

// Ends the new trials that lie beyond where their runs were pruned or diverged.
void Sweep::SpareDoomedRuns() {
  std::vector<Index> doomed;
  for (const auto& [run_id, run] : runs_) {
    if (run.record.fate != v1::TRIAL_STATE_UNSPECIFIED && !run.record.leased())
      doomed.push_back(run_id);
  }
  std::ranges::sort(doomed);
  for (const Index run_id : doomed) {
    Run& run = runs_.at(run_id);
    queue_.Remove(run.entry());
    for (; !run.trials.empty() && run.trials.back().epochs > run.record.furthest_epoch;
         run.trials.pop_back()) {
      EndTrial(run, run.trials.back(),
               {.state = run.record.fate,
                .error = Concat("its run ended after epoch ", run.record.furthest_epoch)});
    }
    if (run.trials.empty()) {
      Forget(run);
    } else {
      queue_.Push(run.entry());
    }
  }
}

}  // namespace trawl::coordinator
