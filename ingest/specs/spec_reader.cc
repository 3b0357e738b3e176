#include "ingest/specs/spec_reader.h"

#include <algorithm>
#include <array>
#include <string_view>

#include "common/base/text.h"
#include "common/os/files.h"
#include "common/scoring/metrics.h"
#include "common/spec/familiar_words.h"
#include "common/spec/idle_parameters.h"
#include "common/spec/parameters.h"
#include "common/spec/recipes.h"
#include "ingest/cells/ranges.h"
#include "ingest/cells/scanning.h"
#include "ingest/datasets/files.h"
#include "ingest/datasets/sources.h"
#include "ingest/formats/byte_stream.h"
#include "ingest/specs/parameter_reader.h"
#include "ingest/specs/point_reader.h"
#include "ingest/specs/program_section.h"

namespace trawl::ingest {
namespace {

constexpr Index kMostSpecBytes = 1'000'000;

constexpr auto kSpecKeys = std::to_array<std::string_view>(
    {"name",         "task",         "data",       "method",
     "run_cap",      "max_parallel", "seed",       "engine",
     "metric",       "keep",         "ensemble",   "parameters",
     "description",  "project",      "entity",     "early_terminate",
     "max_duration", "repeats",      "start_with", "apiVersion",
     "kind"});
constexpr auto kProgramKeys = std::to_array<std::string_view>(
    {"program", "command", "requires", "outputs", "files", "timeout", "cores", "gpus", "preload"});
constexpr auto kIgnoredKeys =
    std::to_array<std::string_view>({"controller", "scheduler", "job", "image_uri",
                                     "docker_image_uri", "launch_scheduler", "prior_runs"});

// Notes those of W&B's keys that a sweep can do without.
void NoteIgnored(const YamlNode& node, const std::vector<std::string_view>& keys, SpecFile& file) {
  for (const std::string_view key : keys) {
    if (const YamlNode* found = node.Find(key)) {
      file.notes.emplace_back(
          found->Refusal(Quoted(key), " cannot be honoured, and is ignored").what());
    }
  }
}

void ReadMetric(const YamlNode& node, SpecFile& file) {
  v1::Metric& metric = *file.spec.mutable_metric();
  const auto set_name = [&](const YamlNode& name) {
    metric.set_name(name.Text());
    metric.set_maximize(IsProgram(file.spec) ? SoundsHigherBetter(name.text)
                                             : IsHigherBetter(name.text));
  };
  if (node.kind != YamlNode::Kind::kMap) {
    set_name(node);
    return;
  }
  node.ExpectKeys({"name", "goal", "target", "summary", "impute", "impute_while_running"});
  NoteIgnored(node, {"impute", "impute_while_running"}, file);
  if (const YamlNode* name = node.Find("name")) set_name(*name);
  if (const YamlNode* goal = node.Find("goal")) {
    metric.set_maximize(goal->OneOf({"minimize", "maximize"}) == 1);
  }
  if (const YamlNode* target = node.Find("target")) metric.set_target(target->Real());
  if (const YamlNode* summary = node.Find("summary"))
    metric.set_ranks_best_epoch(summary->OneOf({"last", "best"}) == 1);
}

void ReadEarlyTerminate(const YamlNode& node, SpecFile& file) {
  node.ExpectKeys({"type", "min_iter", "max_iter", "s", "eta", "strict"});
  // Trawl's hyperband is W&B's strict one.
  if (const YamlNode* strict = node.Find("strict");
      strict != nullptr && Lowercase(strict->Text()) != "true")
    NoteIgnored(node, {"strict"}, file);
  node.Require("type", "which must be hyperband").OneOf({"hyperband"});
  v1::Hyperband& band = *file.spec.mutable_hyperband();
  const YamlNode* min_iter = node.Find("min_iter");
  const YamlNode* max_iter = node.Find("max_iter");
  // As in W&B, `max_iter` wins, but it means nothing without `s`.
  if (max_iter != nullptr && (min_iter == nullptr || node.Find("s") != nullptr)) {
    band.set_max_iter(max_iter->Integer());
    band.set_s(node.Require("s", "the number of rungs below 'max_iter'").Integer());
    if (min_iter != nullptr)
      file.notes.emplace_back(
          min_iter->Refusal("'min_iter' is ignored beside 'max_iter' and 's'").what());
  } else if (min_iter != nullptr) {
    band.set_min_iter(min_iter->Integer());
    NoteIgnored(node, {"max_iter", "s"}, file);
  }
  const YamlNode* eta = node.Find("eta");
  band.set_eta(eta == nullptr ? 3 : eta->Real());
}

// Reads either `data`, for a built-in model, or a program.
void ReadSubject(const YamlNode& root, const std::filesystem::path& folder, SpecFile& file) {
  if (root.Find("program") != nullptr || root.Find("command") != nullptr) {
    for (const char* key : {"data", "task"}) {
      if (const YamlNode* stray = root.Find(key))
        throw stray->Refusal("a program has no ", Quoted(key),
                             "; list what it reads under 'files'");
    }
    file.spec.set_task(v1::TASK_PROGRAM);
    file.spec.clear_metric();
    *file.spec.mutable_program() = ReadProgram(root);
    return;
  }
  for (const char* key : {"files", "outputs", "requires", "timeout", "cores", "gpus", "preload"}) {
    if (const YamlNode* stray = root.Find(key))
      throw stray->Refusal(Quoted(key), " goes with a 'program' or a 'command'");
  }
  const YamlNode* named = root.Find("task");
  const auto task = static_cast<Task>(
      named == nullptr ? 0 : named->OneOf({kTaskNames.begin(), kTaskNames.end()}));
  file.spec.set_task(ToProto(task));
  file.data = ReadData(root.Require("data", "with a 'path' and a 'target'; or else a 'program'"),
                       task, folder);
}

std::string DefaultName(const std::filesystem::path& path) {
  const std::string stem = WithoutCompression(path).stem();
  return IsUtf8(stem) ? stem : "sweep";
}

// Reads a limit on runs, which a spec leaves out to have none.
Index ReadLimit(const YamlNode& node) {
  if (node.Integer() >= 1) return node.Integer();
  throw node.Refusal(Quoted(node.key), " must be at least 1; remove it for no limit");
}

v1::Method ReadMethod(const YamlNode& node) {
  const std::vector<std::string> names = MethodNames();
  return static_cast<v1::Method>(1 + node.OneOf({names.begin(), names.end()}));
}

void ReadSettings(const YamlNode& root, SpecFile& file) {
  v1::Spec& spec = file.spec;
  if (const YamlNode* name = root.Find("name")) spec.set_name(name->Text());
  if (const YamlNode* method = root.Find("method")) spec.set_method(ReadMethod(*method));
  if (const YamlNode* engine = root.Find("engine")) {
    constexpr std::array kEngines{v1::ENGINE_UNSPECIFIED, v1::ENGINE_NATIVE, v1::ENGINE_LIBTORCH};
    spec.set_engine(kEngines[engine->OneOf({"auto", "native", "libtorch"})]);
  }
  if (const YamlNode* run_cap = root.Find("run_cap")) spec.set_run_cap(ReadLimit(*run_cap));
  if (const YamlNode* most = root.Find("max_parallel")) spec.set_max_parallel(ReadLimit(*most));
  if (const YamlNode* seed = root.Find("seed")) spec.set_seed(seed->Integer());
  if (const YamlNode* keep = root.Find("keep")) spec.set_keep(keep->Integer());
  if (const YamlNode* ensemble = root.Find("ensemble")) spec.set_ensemble(ensemble->Integer());
  if (const YamlNode* metric = root.Find("metric")) ReadMetric(*metric, file);
  if (const YamlNode* stopping = root.Find("early_terminate")) ReadEarlyTerminate(*stopping, file);
  if (const YamlNode* duration = root.Find("max_duration"))
    spec.set_max_duration_seconds(duration->Duration());
  if (const YamlNode* repeats = root.Find("repeats")) {
    if (repeats->Integer() < 1) throw repeats->Refusal("'repeats' must be at least 1");
    if (repeats->Integer() > 1) spec.set_repeats(repeats->Integer());
  }
  NoteIgnored(root, {kIgnoredKeys.begin(), kIgnoredKeys.end()}, file);
}

void ReadSpace(const YamlNode& root, SpecFile& file) {
  if (const YamlNode* parameters = root.Find("parameters")) {
    ReadParameters(*parameters, file.spec, file.notes);
    ReadConditions(*parameters, file.spec);
    ValidateSpec(file.spec);
    for (const std::string& note : ExcludeIdleParameters(file.spec))
      file.notes.emplace_back(parameters->Refusal(note).what());
  }
  if (const YamlNode* start_with = root.Find("start_with"))
    ReadStartPoints(*start_with, file.spec, file.notes);
}

// The node at a dotted key, or the nearest one above it. The key leaves out the `parameters` under
// a group's name.
const YamlNode* Nearest(const YamlNode& node, std::string_view key) {
  if (const YamlNode* child = node.Find(key)) return child;
  for (std::size_t dot = key.rfind('.'); dot != 0 && dot != std::string_view::npos;
       dot = key.rfind('.', dot - 1)) {
    if (const YamlNode* child = node.Find(key.substr(0, dot)))
      return Nearest(*child, key.substr(dot + 1));
  }
  const YamlNode* members = node.key.empty() ? nullptr : node.Find("parameters");
  return members == nullptr ? &node : Nearest(*members, key);
}

}  // namespace

Error SpecFile::Locate(const SpecError& error) const {
  return Nearest(source, error.key())->Refusal(error.what());
}

bool IsJsonSpec(const std::filesystem::path& path) {
  if (Lowercase(path.extension().native()) != ".json") return false;
  if (std::error_code unseen; file_size(path, unseen) > kMostSpecBytes && !unseen) return false;
  const std::string text = ReadFile(path, kMostSpecBytes);
  const auto has = [&](const char* key) { return Includes(text, key); };
  return !Trimmed(text).starts_with('[') &&
         std::ranges::any_of(std::array{"parameters", "path", "program", "command"}, has);
}

SpecFile ReadSpec(const std::filesystem::path& path) {
  if (path == "-") return ParseSpec(ReadFile("/dev/stdin", kMostSpecBytes), "spec");
  if (IsFolder(path) || (KindOf(path) != FileKind::kOther && KindOf(path) != FileKind::kTable)) {
    throw BadInput(Quoted(path.native()),
                   " is data; give a YAML spec that names it, such as\n  task: ",
                   Name(std::max(UsualTask(path), Task::kClassify)),
                   "\n  data: {path: ", Printable(path.native()),
                   "}\n  parameters: {neurons: [32, 64], epochs: [10, 20]}");
  }
  if (KindOf(path) == FileKind::kTable && !IsJsonSpec(path)) {
    throw BadInput(Quoted(path.native()), " is a data file; name the column to forecast with ",
                   "--target, or give a YAML spec. 'trawl inspect' lists the columns");
  }
  return ParseSpec(ReadFile(path, kMostSpecBytes), path);
}

SpecFile ParseSpec(const std::string& text, const std::filesystem::path& path) {
  SpecFile file{.spec = DefaultSpec(), .source = ParseYaml(text, Printable(path.native()))};
  const YamlNode& root = file.source;
  for (const ParameterRule& rule : ParameterRules()) {
    if (const YamlNode* stray = root.Find(rule.name)) {
      throw stray->Refusal(Quoted(rule.name), " is a parameter; move it under 'parameters:'");
    }
  }
  for (const YamlNode& child : root.children) {
    if (const std::string_view name = FamiliarParameter(child.key); !name.empty()) {
      throw child.Refusal("unknown key ", Quoted(child.key), "; did you mean ", Quoted(name),
                          ", under 'parameters:'?");
    }
  }
  if (const YamlNode* stray = root.Find("steps_per_epoch")) throw stray->Refusal(kNoStepsPerEpoch);
  std::vector<std::string_view> keys(kSpecKeys.begin(), kSpecKeys.end());
  Append(keys, kProgramKeys);
  Append(keys, kIgnoredKeys);
  root.ExpectKeys(keys);
  try {
    file.spec.set_name(DefaultName(path));
    ReadSubject(root, path.parent_path(), file);
    ReadSettings(root, file);
    ReadSpace(root, file);
    ValidateSpec(file.spec);
  } catch (const SpecError& error) {
    throw file.Locate(error);
  }
  return file;
}

}  // namespace trawl::ingest
