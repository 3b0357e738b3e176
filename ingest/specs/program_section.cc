#include "ingest/specs/program_section.h"

#include <algorithm>
#include <iterator>
#include <regex>
#include <set>

#include "common/base/text.h"
#include "common/os/bundle.h"
#include "common/os/state_directory.h"
#include "ingest/formats/byte_stream.h"
#include "ingest/specs/secrets.h"

namespace trawl::ingest {
namespace {

Error Outside(const YamlNode& node) {
  return node.Refusal(
      Quoted(node.text),
      " is outside the spec's folder, which is all that can travel to a worker; move the spec up");
}

// The program, and the arguments of its command that name files.
std::set<std::string> FindCommandFiles(const YamlNode& root, const std::filesystem::path& folder) {
  std::set<std::string> files;
  const auto add_if_there = [&](const std::filesystem::path& path) {
    const bool there = StaysInside(path) && IsRegularFile(folder / path);
    if (there) files.insert(path.lexically_normal());
    return there;
  };
  // A program with a full path must be on the workers already.
  if (const YamlNode* program = root.Find("program");
      program != nullptr && !program->text.starts_with('/')) {
    if (!StaysInside(program->text)) throw Outside(*program);
    if (!add_if_there(program->text) && root.Find("command") == nullptr) {
      throw program->Refusal("there is no file ", Quoted(program->text), " in the spec's folder");
    }
  }
  for (const YamlNode& word : root.EntriesOf("command")) add_if_there(word.text);
  return files;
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

ProgramFiles FindProgramFiles(const YamlNode& root, const std::filesystem::path& folder) {
  std::set<std::string> files = FindCommandFiles(root, folder);
  std::set<std::string> secrets;
  for (const YamlNode& pattern : root.EntriesOf("files")) {
    if (!StaysInside(pattern.Text())) throw Outside(pattern);
    // The limit on files applies to those that are kept, and a state directory may hold many more.
    const std::vector<std::string> matches =
        MatchFiles(folder, {pattern.text}, 100 * kMostBundleFiles);
    if (matches.empty())
      throw pattern.Refusal("no file in the spec's folder matches ", Quoted(pattern.text));
    for (const std::string& path : matches) {
      if (StateDirectory::Keeps(folder / path)) continue;
      (IsUnnamedSecret(folder, path, pattern.text) ? secrets : files).insert(path);
    }
    if (std::ssize(files) > kMostBundleFiles) {
      throw pattern.Refusal(Quoted(pattern.text), " brings the program past ",
                            FormatCount(kMostBundleFiles, "file"),
                            "; name only those that it needs");
    }
  }
  ProgramFiles found{.paths = {files.begin(), files.end()}};
  std::ranges::set_difference(secrets, files, std::back_inserter(found.secrets));
  return found;
}

}  // namespace trawl::ingest
