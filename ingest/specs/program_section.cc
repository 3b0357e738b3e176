#include "ingest/specs/program_section.h"

#include <algorithm>
#include <array>
#include <functional>
#include <regex>
#include <set>

#include "common/base/text.h"
#include "common/os/bundle.h"
#include "common/os/state_directory.h"
#include "ingest/formats/byte_stream.h"
#include "ingest/project/secrets.h"

namespace trawl::ingest {
namespace {

namespace fs = std::filesystem;

Error Outside(const YamlNode& node) {
  return node.Refusal(Quoted(node.text),
                      " is outside the project's folder, which is all that can travel to a worker; "
                      "run 'trawl' in a folder that holds it, and name it from there");
}

// The program, and the files that the arguments of its command name.
std::set<std::string> FindCommandFiles(const YamlNode& root, const fs::path& folder) {
  std::set<std::string> files;
  const auto add_if_there = [&](const fs::path& path) {
    if (StaysInside(path) && IsRegularFile(folder / path)) files.insert(path.lexically_normal());
  };
  if (const YamlNode* program = root.Find("program")) add_if_there(program->text);
  for (const YamlNode& word : root.EntriesOf("command")) add_if_there(word.text);
  return files;
}

// True if the command runs a Python module of this folder, as `python -m package.train` does.
bool HasModule(const YamlNode& root, const fs::path& folder) {
  const std::span<const YamlNode> words = root.EntriesOf("command");
  const auto flag = std::ranges::find(words, "-m", &YamlNode::text);
  if (words.end() - flag < 2) return false;
  const YamlNode* program = root.Find("program");
  std::string name =
      flag[1].text == "${program}" && program != nullptr ? program->text : flag[1].text;
  std::ranges::replace(name, '.', '/');
  return StaysInside(name) &&
         (IsRegularFile(folder / (name + ".py")) || IsRegularFile(folder / name / "__main__.py"));
}

// The limit on files applies to those that are kept, and a state directory may hold many more.
std::vector<std::string> Match(const YamlNode& pattern, const fs::path& folder) {
  if (!StaysInside(pattern.Text())) throw Outside(pattern);
  return MatchFiles(folder, {pattern.text}, 100 * kMostBundleFiles);
}

fs::path ChooseFolder(const YamlNode& root, const fs::path& spec_path,
                      std::vector<std::string>& notes) {
  std::error_code gone;
  fs::path here = fs::current_path(gone);
  fs::path beside = canonical(absolute(spec_path).parent_path());
  if (gone || here == beside) return beside;
  const YamlNode* program = root.Find("program");
  const auto has_program = [&](const fs::path& folder) {
    return program != nullptr && StaysInside(program->text) &&
           IsRegularFile(folder / program->text);
  };
  const auto has_command = [&](const fs::path& folder) {
    return !FindCommandFiles(root, folder).empty() || HasModule(root, folder);
  };
  const auto has_files = [&](const fs::path& folder) {
    const std::span<const YamlNode> patterns = root.EntriesOf("files");
    return !patterns.empty() && !Match(patterns[0], folder).empty();
  };
  const std::array<std::function<bool(const fs::path&)>, 3> tests{has_program, has_command,
                                                                  has_files};
  for (const auto& has : tests) {
    if (!has(beside)) {
      if (has(here)) return here;
      continue;
    }
    if (&has != &tests.back() && has(here)) {
      notes.push_back(Concat("both the working directory and the spec's folder have the program; ",
                             "the one in ", Printable(beside.native()),
                             " is used, so move the spec here to use the other"));
    }
    return beside;
  }
  return StaysInside(beside.lexically_relative(here)) ? here : beside;
}

void AddListedFiles(const YamlNode& root, ProjectRequest& request) {
  const fs::path& folder = request.folder;
  for (const YamlNode& pattern : root.EntriesOf("files")) {
    const std::vector<std::string> matches = Match(pattern, folder);
    if (matches.empty()) {
      throw pattern.Refusal("no file in the project's folder, ", Printable(folder.native()),
                            ", matches ", Quoted(pattern.text));
    }
    for (const std::string& path : matches) {
      if (StateDirectory::Keeps(folder / path) || request.started.contains(path)) continue;
      (IsUnnamedSecret(folder, path, pattern.text) ? request.secrets : request.listed).insert(path);
    }
    if (std::ssize(request.started) + std::ssize(request.listed) > kMostBundleFiles) {
      throw pattern.Refusal(Quoted(pattern.text), " brings the program past ",
                            FormatCount(kMostBundleFiles, "file"),
                            "; name only those that it needs");
    }
  }
  for (const std::string& path : request.listed) request.secrets.erase(path);
}

void AppendTexts(const YamlNode& node, std::string& text) {
  text += node.text + "\n";
  for (const YamlNode& child : node.children) AppendTexts(child, text);
}

}  // namespace

v1::Program ReadProgram(const YamlNode& root) {
  v1::Program program;
  if (const YamlNode* path = root.Find("program")) program.set_path(path->Text());
  if (const YamlNode* command = root.Find("command")) {
    if (command->kind != YamlNode::Kind::kList) {
      throw command->Refusal(
          "'command' must be a list of arguments, one to a line, since no shell splits it");
    }
    for (const YamlNode& word : command->children) program.add_command(word.Text());
  } else {
    for (const char* word : {"${env}", "${interpreter}", "${program}", "${args}"})
      program.add_command(word);
  }
  if (const YamlNode* needs = root.Find("requires");
      needs != nullptr && needs->kind == YamlNode::Kind::kMap) {
    for (const YamlNode& pair : needs->children)
      program.add_labels(Concat(pair.key, "=", pair.Text()));
  } else {
    for (const YamlNode& label : root.EntriesOf("requires")) program.add_labels(label.Text());
  }
  for (const YamlNode& pattern : root.EntriesOf("outputs")) program.add_outputs(pattern.Text());
  if (const YamlNode* timeout = root.Find("timeout"))
    program.set_timeout_seconds(timeout->Duration());
  if (const YamlNode* cores = root.Find("cores"))
    program.set_cores(cores->Integer() < 1 ? -1 : cores->Integer());
  if (const YamlNode* gpus = root.Find("gpus")) program.set_gpus(gpus->Real());
  if (const YamlNode* preload = root.Find("preload"))
    program.set_preloads(preload->OneOf({"false", "true"}) == 1);
  return program;
}

bool SoundsHigherBetter(const std::string& name) {
  static const std::regex word("[A-Z]?[a-z]+[0-9]*|[A-Z]+[0-9]*(?![a-z])");
  static const std::regex higher(
      "(val|test|train)?acc(uracy|uracies|s)?|(roc|pr)?auc(pr|roc)?|auroc|auprc|ap|map|f[12]|fbeta|"
      "fmeasure|precision|recall|sensitivity|specificity|mcc|matthews|kappa|qwk|top[15]|f?scores?|"
      "r2|explained|spearmanr?|pearsonr?|kendall|corr|correlation|concordance|silhouette|"
      "(log)?likelihood|(sacre)?bleu|rouge(l|lsum)?|meteor|cider|chrf|bertscore|exact|em|m?iou|"
      "jaccard|dice|psnr|ssim|ndcg|mrr|hits?|rewards?|returns?|success|wins?|winrate|sharpe|profit|"
      "throughput");
  static const std::regex lower(
      "loss|losses|errors?|err|r?mse|rmsle|mae|s?mape|mase|nll|perplexity|ppl|wer|cer|brier|crps|"
      "anomaly|fid|cost|regret|penalty|drop|gap|bouldin|time|latency");
  static const std::regex negated_error(
      "neg_(mean_(abs|squ|poisson|gamma)|median_abs|root_mean|max_error|log_loss|brier)");
  static const std::regex negated_likelihood("neg(ative)?.?(log.?)?likelihood", std::regex::icase);
  constexpr std::size_t kLongest = 100;
  const std::string text = std::regex_replace(name.substr(0, kLongest), std::regex("IoU"), "Iou");
  if (std::regex_search(text, negated_error)) return true;
  if (std::regex_search(text, negated_likelihood)) return false;
  bool found = false;
  for (std::sregex_iterator match(text.begin(), text.end(), word), end; match != end; ++match) {
    const std::string whole = Lowercase(match->str());
    const std::string letters = whole.substr(0, whole.find_first_of("0123456789"));
    if (std::regex_match(letters, lower)) return false;
    found = found || std::regex_match(whole, higher) || std::regex_match(letters, higher);
  }
  return found;
}

ProjectRequest ReadProject(const YamlNode& root, const fs::path& spec_path,
                           std::vector<std::string>& notes) {
  ProjectRequest request{.folder = ChooseFolder(root, spec_path, notes), .spec = spec_path};
  request.started = FindCommandFiles(root, request.folder);
  // A program with a full path must be on the workers already.
  if (const YamlNode* program = root.Find("program");
      program != nullptr && !program->text.starts_with('/')) {
    if (!StaysInside(program->text)) throw Outside(*program);
    if (request.started.empty() && root.Find("command") == nullptr) {
      throw program->Refusal("there is no file ", Quoted(program->text),
                             " in the spec's folder or in the working directory");
    }
  }
  AddListedFiles(root, request);
  request.only_named = root.Find("files") != nullptr && root.EntriesOf("files").empty();
  for (const YamlNode& pattern : root.EntriesOf("outputs"))
    request.outputs.insert(fs::path(pattern.text).lexically_normal());
  for (const char* key : {"program", "command", "parameters"}) {
    if (const YamlNode* node = root.Find(key)) AppendTexts(*node, request.arguments);
  }
  return request;
}

}  // namespace trawl::ingest
