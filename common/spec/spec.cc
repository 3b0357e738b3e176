#include "common/spec/spec.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <set>
#include <span>

#include "common/base/text.h"
#include "common/model/cost.h"
#include "common/scoring/metrics.h"
#include "common/spec/conditions.h"
#include "common/spec/domain.h"
#include "common/spec/familiar_words.h"
#include "common/spec/parameters.h"
#include "common/spec/point_tree.h"
#include "common/spec/program.h"
#include "common/spec/recipes.h"
#include "common/spec/start_points.h"
#include "common/spec/values.h"

namespace trawl {
namespace {

constexpr std::size_t kLongestName = 200;
constexpr Index kMostKept = 1000;
constexpr Index kMostRepeats = 100;

// The values at which a valid parameter can be at its most or least demanding: the ends of a span
// of numbers, and every word, flag and per-layer list.
std::vector<v1::Value> Extremes(const ParameterRule& rule, const v1::Parameter& parameter) {
  if (parameter.has_range()) {
    const v1::Range& range = parameter.range();
    const auto end = [&](double bound) {
      return RealValue(NumberIn(Quantised(range, bound)).value_or(bound));
    };
    return {end(range.min()), end(range.max())};
  }
  std::vector<v1::Value> extremes;
  std::set<double> numbers;
  for (const v1::Value& value : parameter.choices().values()) {
    if (value.has_integer() || value.has_real()) {
      numbers.insert(rule.Numbers(value).front());
    } else {
      extremes.push_back(value);
    }
  }
  if (!numbers.empty()) extremes.push_back(RealValue(*numbers.begin()));
  if (numbers.size() > 1) extremes.push_back(RealValue(*numbers.rbegin()));
  return extremes;
}

void CheckSettings(const v1::Spec& spec) {
  if (spec.name().empty() || spec.name().size() > kLongestName) {
    throw SpecError("name", Concat("'name' must have 1 to ", kLongestName, " bytes"));
  }
  if (spec.has_program() ? !IsProgram(spec) : !IsBuiltIn(spec.task())) {
    throw SpecError("task",
                    "'task' must be forecast, classify, label, language or image, unless there is "
                    "a 'program' or a 'command'");
  }
  if (!v1::Method_IsValid(spec.method()) || spec.method() == v1::METHOD_UNSPECIFIED) {
    throw SpecError("method", "'method' must be one of " + QuotedList(MethodNames()));
  }
  if (!v1::Engine_IsValid(spec.engine()) || spec.engine() == v1::ENGINE_PROGRAM) {
    throw SpecError("engine", "'engine' must be auto, native or libtorch");
  }
  if (spec.engine() == v1::ENGINE_NATIVE && !IsProgram(spec) &&
      !HasNativeKernels(ArchitectureFor(FromProto(spec.task())))) {
    throw SpecError("engine",
                    "the native engine has no convolutions; remove 'engine', or use libtorch");
  }
  if (spec.run_cap() < 0) throw SpecError("run_cap", "'run_cap' cannot be negative");
  if (spec.max_parallel() < 0) throw SpecError("max_parallel", "'max_parallel' cannot be negative");
  if (spec.keep() < 0 || spec.keep() > kMostKept) {
    throw SpecError("keep", Concat("'keep' must be from 0 to ", FormatCount(kMostKept)));
  }
}

void CheckFinalTraining(const v1::Spec& spec) {
  const bool forecasts = spec.task() == v1::TASK_FORECAST;
  if (spec.ensemble() != 0 && !forecasts)
    throw SpecError("ensemble", "'ensemble' goes with task forecast; remove it");
  if (spec.ensemble() < 0 || spec.ensemble() > spec.keep()) {
    throw SpecError("ensemble",
                    Concat("'ensemble' must be from 0 to 'keep', which is ", spec.keep()));
  }
  const Index left_out = spec.fold().periods_left_out();
  if (left_out < 0 || left_out > Dataset::kMostValues ||
      (left_out > 0 && !(forecasts && spec.fold().trains_on_all()))) {
    throw SpecError("data", "only a forecast that trains on all rows can leave periods out");
  }
  if (spec.points().empty()) return;
  if (IsProgram(spec) || !spec.parameters().empty() || spec.method() != v1::METHOD_GRID ||
      spec.points_size() > kMostKept) {
    throw SpecError("parameters",
                    Concat("a spec may list up to ", FormatCount(kMostKept),
                           " points of a built-in model, as a grid with no parameters"));
  }
}

void CheckStopping(const v1::Spec& spec) {
  if (spec.repeats() < 0 || spec.repeats() > kMostRepeats) {
    throw SpecError("repeats", Concat("'repeats' must be from 1 to ", kMostRepeats));
  }
  if (!std::isfinite(spec.max_duration_seconds()) || spec.max_duration_seconds() < 0) {
    throw SpecError("max_duration", "'max_duration' must be above 0");
  }
  if (!std::isfinite(spec.metric().target()))
    throw SpecError("metric.target", "'target' must be a number");
  const bool compares =
      spec.has_hyperband() || LearnsFromResults(spec) || spec.metric().has_target();
  if (compares && spec.metric().name().empty()) {
    throw SpecError("metric",
                    "bayes, 'early_terminate' and 'target' need the name of a 'metric' that the "
                    "program prints");
  }
  if (spec.metric().ranks_best_epoch() && spec.metric().name().empty())
    throw SpecError("metric", "'summary: best' needs the 'name' of the metric to rank by");
  if (!spec.has_hyperband()) return;
  const v1::Hyperband& band = spec.hyperband();
  if (!(band.eta() > 1)) throw SpecError("early_terminate.eta", "'eta' must be above 1");
  if ((band.min_iter() > 0) == (band.max_iter() > 0) || Rungs(spec).empty()) {
    throw SpecError(
        "early_terminate",
        "hyperband needs either 'min_iter', or 'max_iter' and 's', for rungs from 1 to 1,000,000");
  }
}

void CheckMetric(std::string_view name, Task task) {
  if (name.starts_with("test_")) {
    throw SpecError("metric.name",
                    Concat(Quoted(name), " cannot rank trials: a winner picked on the test part ",
                           "would have no honest score left; rank by 'val_loss'"));
  }
  std::vector<std::string> ranking;
  for (const Measure& measure : MeasuresOf(task)) ranking.push_back(measure.On(Part::kValidation));
  ranking.emplace_back("train_loss");
  const std::vector<std::string_view> known(ranking.begin(), ranking.end());
  if (std::ranges::count(known, name) == 0) {
    throw SpecError("metric.name",
                    Concat("unknown metric ", Quoted(name), "; ", SuggestMetric(name, known)));
  }
}

template <typename... Parts>
SpecError Refusal(const v1::Parameter& parameter, const Parts&... problem) {
  return {"parameters." + parameter.name(), Concat(Quoted(parameter.name()), " ", problem...)};
}

// CheckAnyChoices and CheckAnyRange hold for a model's parameters and a program's alike.
void CheckAnyChoices(const v1::Parameter& parameter) {
  const int size = parameter.choices().values_size();
  if (size == 0 || size > kMostChoices) {
    throw Refusal(parameter, "has ", FormatCount(size), " values; give it 1 to ",
                  FormatCount(kMostChoices));
  }
  const auto& chances = parameter.probabilities();
  if (chances.empty()) return;
  const double sum = std::accumulate(chances.begin(), chances.end(), 0.0);
  if (chances.size() != size || std::ranges::min(chances) < 0 || !(std::abs(sum - 1) < 1e-3)) {
    throw Refusal(parameter, "needs a probability for each value, and they must add up to 1");
  }
}

void CheckAnyRange(const v1::Parameter& parameter, const v1::Spec& spec) {
  const v1::Range& range = parameter.range();
  const double min = range.min();
  const double max = range.max();
  for (const double number :
       {max - min, range.mu(), range.sigma(), range.a(), range.b(), range.q()}) {
    if (!std::isfinite(number)) throw Refusal(parameter, "has a range that is not finite");
  }
  if (min > max) {
    throw Refusal(parameter, "has an empty range: min ", FormatNumber(min), " is above max ",
                  FormatNumber(max), "; swap them");
  }
  const auto require = [&](bool condition, const char* problem) {
    if (!condition) throw Refusal(parameter, problem);
  };
  require(parameter.probabilities().empty(), "has probabilities, which go with a list of values");
  switch (range.distribution()) {
    case v1::Range::DISTRIBUTION_INT_UNIFORM:
      require(
          min == std::floor(min) && max == std::floor(max) && std::max(-min, max) <= kLargestWhole,
          "is int_uniform, so its min and max must be whole numbers of at most 15 digits");
      return;
    case v1::Range::DISTRIBUTION_LOG_UNIFORM_VALUES:
      require(min > 0, "is log_uniform_values, so its min must be above 0");
      [[fallthrough]];
    case v1::Range::DISTRIBUTION_UNIFORM:
      require(min < max, "has the same min and max; write it as one value");
      break;
    case v1::Range::DISTRIBUTION_NORMAL:
    case v1::Range::DISTRIBUTION_LOG_NORMAL:
      require(range.sigma() > 0, "needs a sigma above 0");
      break;
    case v1::Range::DISTRIBUTION_BETA:
      require(std::min(range.a(), range.b()) >= 1e-3 && std::max(range.a(), range.b()) <= 1e6,
              "needs a and b from 0.001 to 1,000,000");
      break;
    default: throw Refusal(parameter, "has a range with no known distribution");
  }
  require(spec.method() != v1::METHOD_GRID,
          "is a continuous range, which a grid cannot cover; add a 'step', list its values, or use "
          "'method: random' with a 'run_cap'");
}

void CheckChoices(const ParameterRule& rule, const v1::ValueList& choices) {
  std::set<std::vector<double>> seen;
  for (const v1::Value& value : choices.values()) {
    if (seen.insert(rule.Numbers(value)).second) continue;
    const bool meant_layers = rule.set_layer != nullptr && !value.has_list();
    throw SpecError(rule.key(),
                    Concat("'", rule.name, "' lists ", FormatValue(value), " twice; remove one",
                           meant_layers ? ", or write {value: [...]} for an entry per layer" : ""));
  }
}

void CheckRange(const ParameterRule& rule, const v1::Parameter& parameter) {
  using Kind = ParameterRule::Kind;
  const v1::Range& range = parameter.range();
  if (rule.kind != Kind::kInteger && rule.kind != Kind::kReal) {
    throw Refusal(parameter, "is not a number, so it cannot have a range; list its values");
  }
  if (range.distribution() > v1::Range::DISTRIBUTION_LOG_UNIFORM_VALUES) {
    throw Refusal(parameter, "needs a distribution with a min and a max, since it must be ",
                  rule.Allowed());
  }
  for (const v1::Value& end : Extremes(rule, parameter)) rule.Numbers(end);
  const bool whole = range.q() >= 1 && range.q() == std::floor(range.q()) && rule.name != "epochs";
  if (rule.kind == Kind::kInteger && !whole &&
      range.distribution() != v1::Range::DISTRIBUTION_INT_UNIFORM) {
    throw Refusal(parameter, "takes whole numbers, so its range cannot be continuous; ",
                  "use int_uniform, a 'step' or a list");
  }
}

// Checks a parameter of a built-in model against its rule.
void CheckParameter(const v1::Parameter& parameter, Task task) {
  const ParameterRule& rule = FindRule(parameter.name(), task);
  if (parameter.has_range()) {
    CheckRange(rule, parameter);
  } else {
    CheckChoices(rule, parameter.choices());
  }
}

// The lengths of a parameter's per-layer lists.
std::set<Index> Depths(const v1::Parameter& parameter) {
  std::set<Index> depths;
  for (const v1::Value& value : parameter.choices().values()) {
    if (value.has_list()) depths.insert(value.list().values_size());
  }
  return depths;
}

// Every list meets every value of the other parameters, so it must agree with them all.
void CheckDepths(const v1::Spec& spec, Task task) {
  std::string_view source = "layers";
  std::set<Index> expected;
  if (const v1::Parameter* layers = FindParameter(spec, source)) {
    for (const v1::Value& end : Extremes(FindRule(source, task), *layers))
      expected.insert(std::llround(end.real()));
  }
  for (const v1::Parameter& parameter : spec.parameters()) {
    const std::set<Index> depths = Depths(parameter);
    for (const Index depth : depths) {
      for (const Index other : expected) {
        if (depth == other) continue;
        throw SpecError(
            FindRule(parameter.name(), task).key(),
            Concat("'", parameter.name(), "' has a list for ", FormatCount(depth, "layer"),
                   ", but '", source, "' asks for ", other, "; give one entry for each layer"));
      }
    }
    if (expected.empty()) {
      expected = depths;
      source = parameter.name();
    }
  }
}

void CheckTrialCount(const v1::Spec& spec) {
  const double trials = CountTrialRuns(spec);
  const bool may_go_on =
      IsProgram(spec) || spec.max_duration_seconds() > 0 || spec.metric().has_target();
  if (trials <= kMostTrials || (IsOpenEnded(spec) && may_go_on)) return;
  const auto endless =
      std::ranges::find_if(spec.parameters(), [](const auto& p) { return !DomainSize(p); });
  if (IsOpenEnded(spec) && endless != spec.parameters().end()) {
    throw Refusal(*endless, "is a continuous range, so a random search would never end; ",
                  "add 'run_cap', the number of points to try, or 'max_duration'");
  }
  throw SpecError(
      "parameters",
      Concat("this sweep has ",
             trials < kLargestWhole ? FormatCount(std::llround(trials)) : Concat(trials),
             " trials, and the most is ", FormatCount(kMostTrials),
             "; try fewer values, or 'method: random' with a lower 'run_cap'"));
}

void CheckWindows(const v1::Spec& spec, const DatasetShape& shape) {
  const Index window = MostHistory(spec);
  const auto require = [&](Part part, Index needed, std::string_view lower) {
    if (shape.Windows(part, window) > 0) return;
    if (shape.sequences.rows(part).size() > 1) {
      throw SpecError("data", Concat("no group has the ", FormatCount(needed, "row"), " in the ",
                                     Name(part), " part that window ", window, " and horizon ",
                                     shape.horizon, " need; lower the ", lower, " or add rows"));
    }
    const Index rows = shape.split.rows(Part::kTest).end;
    throw SpecError(
        "data", Concat(FormatCount(rows, "row"), rows == 1 ? " is" : " are", " too few for window ",
                       window, " and horizon ", shape.horizon, " with this split (the ", Name(part),
                       " part has ", FormatCount(shape.split.rows(part).size()), " and needs ",
                       FormatCount(needed), "); lower the ", lower, " or add rows"));
  };
  require(Part::kTrain, window + shape.horizon, "window");
  // A refit trains on every row, and has nothing to choose between.
  if (shape.split.validation > 0 || spec.metric().name() != "train_loss") {
    require(Part::kValidation, shape.horizon, "horizon");
  }
  if (shape.split.test > 0) require(Part::kTest, shape.horizon, "horizon");
}

struct Corner {
  std::string name;
  std::vector<v1::Value> values;
};

// Visits `point` with every combination of the corners' values.
void ForEachCorner(std::span<const Corner> corners, v1::Point& point,
                   const std::function<void(const v1::Point&)>& visit) {
  if (corners.empty()) {
    visit(point);
    return;
  }
  for (const v1::Value& value : corners.front().values) {
    (*point.mutable_values())[corners.front().name] = value;
    ForEachCorner(corners.subspan(1), point, visit);
  }
}

// Makes the most demanding recipes, for MakeRecipe to refuse one that cannot be trained.
void CheckWeights(const v1::Spec& spec, const DatasetShape& shape) {
  for (const v1::Point& point : spec.points()) MakeRecipe(point, shape, 0);
  std::vector<Corner> corners;
  for (const v1::Parameter& parameter : spec.parameters()) {
    if (const ParameterRule& rule = FindRule(parameter.name(), shape.task); rule.sizes_model) {
      corners.push_back({.name = parameter.name(), .values = Extremes(rule, parameter)});
    } else if (const std::set<Index> depths = Depths(parameter); !depths.empty()) {
      // Its entries add no weights, but their number is the model's depth.
      corners.push_back({.name = "layers", .values = {IntegerValue(*depths.rbegin())}});
    }
  }
  v1::Point point;
  ForEachCorner(corners, point, [&](const v1::Point& corner) { MakeRecipe(corner, shape, 0); });
}

using SpecVisitor = std::function<void(const v1::Spec&)>;

v1::Spec WithoutParameters(v1::Spec spec) {
  spec.clear_parameters();
  spec.clear_start_with();
  return spec;
}

// Visits a spec of fixed values for each start point, and blames that point for any SpecError.
void ForEachStartPoint(const v1::Spec& spec, const SpecVisitor& visit) {
  v1::Spec fixed = WithoutParameters(spec);
  for (int i = 0; i < spec.start_with_size(); ++i) {
    fixed.clear_parameters();
    for (const auto& [name, value] : spec.start_with(i).values()) {
      v1::Parameter& parameter = *fixed.add_parameters();
      parameter.set_name(name);
      *parameter.mutable_choices()->add_values() = value;
    }
    try {
      visit(fixed);
    } catch (const SpecError& error) {
      throw SpecError("start_with", Concat("in start point ", i + 1, ", ", error.what()));
    }
  }
}

// Visits specs of a built-in model that between them have all its points. In each, every value of
// a parameter meets every value of the others.
void ForEachBranch(const v1::Spec& spec, const SpecVisitor& visit) {
  constexpr Index kMostBranches = 1000;
  const PointTree tree(spec);
  if (tree.branches() > kMostBranches) {
    throw SpecError("parameters", Concat("the conditions under 'when' make over ",
                                         FormatCount(kMostBranches), " cases; use fewer"));
  }
  v1::Spec plain = WithoutParameters(spec);
  tree.ForEachBranch([&](const PointTree::Branch& branch) {
    *plain.mutable_parameters() = branch;
    visit(plain);
  });
  ForEachStartPoint(spec, visit);
}

Index MostHistoryInBranch(const v1::Spec& spec) {
  std::vector<Corner> corners;
  for (const char* name : {"window", "min_history"}) {
    if (const v1::Parameter* parameter = FindParameter(spec, name))
      corners.push_back(
          {.name = name, .values = Extremes(FindRule(name, Task::kForecast), *parameter)});
  }
  Index most = 0;
  const auto consider = [&](const v1::Point& point) {
    most = std::max(most, MakeRecipe(point, {}, 0).history());
  };
  v1::Point corner;
  if (spec.points().empty()) ForEachCorner(corners, corner, consider);
  std::ranges::for_each(spec.points(), consider);
  return most;
}

}  // namespace

v1::Spec DefaultSpec() {
  v1::Spec spec;
  spec.set_task(v1::TASK_FORECAST);
  spec.set_method(v1::METHOD_GRID);
  spec.mutable_metric()->set_name("val_loss");
  spec.set_keep(10);
  return spec;
}

Index MostHistory(const v1::Spec& spec) {
  Index most = 0;
  ForEachBranch(
      spec, [&](const v1::Spec& branch) { most = std::max(most, MostHistoryInBranch(branch)); });
  return most;
}

void ValidateSpec(const v1::Spec& spec) {
  CheckSettings(spec);
  CheckFinalTraining(spec);
  CheckStopping(spec);
  std::set<std::string_view> names;
  for (const v1::Parameter& parameter : spec.parameters()) {
    if (!names.insert(parameter.name()).second)
      throw Refusal(parameter, "is given twice; remove one");
    if (!IsProgram(spec)) CheckParameter(parameter, FromProto(spec.task()));
    parameter.has_range() ? CheckAnyRange(parameter, spec) : CheckAnyChoices(parameter);
  }
  CheckConditions(spec);
  CheckStartPoints(spec);
  CheckTrialCount(spec);
  if (IsProgram(spec)) {
    CheckProgram(spec);
    ForEachStartPoint(spec, CheckProgram);
    return;
  }
  const Task task = FromProto(spec.task());
  CheckMetric(spec.metric().name(), task);
  ForEachStartPoint(spec, [&](const v1::Spec& start) {
    for (const v1::Parameter& parameter : start.parameters()) CheckParameter(parameter, task);
  });
  ForEachBranch(spec, [&](const v1::Spec& branch) {
    CheckDepths(branch, task);
    // What is too large for the smallest data set is the spec's fault alone.
    if (task != Task::kImage) CheckWeights(branch, {.task = task, .classes = 2, .longest = 1});
  });
}

void ValidateSpecForData(const v1::Spec& spec, const DatasetShape& shape) {
  if (const Task task = FromProto(spec.task()); task != shape.task) {
    throw SpecError("task", Concat("the task is ", Name(task), ", but the data was read for ",
                                   Name(shape.task)));
  }
  if (shape.task == Task::kForecast) {
    CheckWindows(spec, shape);
  } else if (shape.sequences.validation == 0 && spec.metric().name() != "train_loss") {
    throw SpecError("data", "the validation part is empty; add examples, or change the split");
  }
  ForEachBranch(spec, [&](const v1::Spec& branch) { CheckWeights(branch, shape); });
}

}  // namespace trawl
