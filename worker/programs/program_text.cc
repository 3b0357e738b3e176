#include "worker/programs/program_text.h"

#include <algorithm>
#include <cctype>
#include <utility>
#include <vector>

#include "common/base/error.h"
#include "common/os/project_manifest.h"

namespace trawl::worker {
namespace {

constexpr std::size_t kMostTextBytes = 4'000'000;

bool IsLetter(unsigned char c) { return std::isalpha(c) != 0; }

bool IsPrinting(std::string_view line) {
  return line.find("print") != std::string_view::npos ||
         line.find("echo") != std::string_view::npos;
}

// True if `test` holds for what precedes `piece` on a line, wherever `piece` begins a word.
template <typename Test>
bool AnyLineWith(std::string_view text, const std::string& piece, const Test& test) {
  constexpr std::size_t kLongestLookBack = 200;
  for (std::size_t at = text.find(piece); at != std::string_view::npos;
       at = text.find(piece, at + 1)) {
    std::string_view before = text.substr(0, at).substr(at - std::min(at, kLongestLookBack));
    before.remove_prefix(before.rfind('\n') + 1);
    const bool is_in_word = !before.empty() && (IsLetter(before.back()) || before.back() == '_');
    if (!is_in_word && test(before)) return true;
  }
  return false;
}

template <typename Test>
bool AnyLineQuotes(std::string_view text, const std::string& name, const Test& test) {
  return AnyLineWith(text, Concat("\"", name, "\""), test) ||
         AnyLineWith(text, Concat("'", name, "'"), test);
}

}  // namespace

ProgramText::ProgramText(std::string arguments, const BundleContents& bundle)
    : text_(std::move(arguments)) {
  std::vector<std::string> paths;
  if (bundle.manifest.empty()) {
    for (const auto& [path, contents] : bundle.files) paths.emplace_back(path);
  } else {
    paths = DecodeManifest(bundle.manifest).essential;
  }
  // The spec may have named data too, which must not crowd out the code.
  std::ranges::stable_partition(paths, [](const std::string& path) {
    return path.ends_with(".py") || path.ends_with(".sh");
  });
  for (const std::string& path : paths) {
    const auto file = bundle.files.find(path);
    if (file != bundle.files.end() && text_.size() + file->second.size() < kMostTextBytes)
      text_.append("\n").append(file->second);
  }
}

bool ProgramText::HasPartsOf(std::string_view name) const {
  for (std::size_t start = 0, end = 0; start < name.size(); start = ++end) {
    while (end < name.size() && IsLetter(name[end])) ++end;
    if (!Has(name.substr(start, end - start))) return false;
  }
  return true;
}

bool ProgramText::AssignsMetric(const std::string& metric) const {
  const auto prints_json = [](std::string_view line) {
    return IsPrinting(line) && line.find("json") != std::string_view::npos;
  };
  return AnyLineWith(text_, metric + "=", IsPrinting) || AnyLineQuotes(text_, metric, prints_json);
}

bool ProgramText::LogsMetric(const std::string& metric) const {
  return AnyLineQuotes(text_, metric, [](std::string_view line) { return !IsPrinting(line); });
}

}  // namespace trawl::worker
