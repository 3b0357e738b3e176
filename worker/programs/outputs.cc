#include "worker/programs/outputs.h"

#include <unistd.h>

#include <algorithm>
#include <limits>

#include "common/base/error.h"
#include "common/base/text.h"
#include "worker/programs/printout.h"

namespace trawl::worker {

void Outputs::AddNote(std::string_view text) {
  note += ValidUtf8(Concat(note.empty() ? "" : "; ", text));
}

Outputs FitOutputs(const std::filesystem::path& folder, const std::set<std::string>& paths,
                   const OutputLimits& limits) {
  std::vector<SizedFile> candidates;
  std::vector<std::string> unreadable;
  for (const std::string& path : paths) {
    std::error_code code;
    const auto bytes = static_cast<Index>(file_size(folder / path, code));
    if (code || access((folder / path).c_str(), R_OK) != 0) {
      unreadable.push_back(path);
    } else {
      candidates.push_back({.path = path, .bytes = bytes});
    }
  }
  std::ranges::stable_sort(candidates, std::ranges::greater(), &SizedFile::bytes);

  Outputs outputs;
  std::vector<std::string> over_limit;
  Index room = limits.bytes;
  for (const SizedFile& file : candidates) {
    if (file.bytes > room || std::ssize(outputs.files) == limits.files) {
      over_limit.push_back(file.path);
    } else {
      room -= file.bytes;
      outputs.files.push_back(file);
    }
  }
  std::ranges::sort(outputs.files, {}, &SizedFile::path);

  if (!over_limit.empty()) {
    outputs.AddNote(
        Concat("outputs may have at most ", FormatBytes(static_cast<double>(limits.bytes)), " and ",
               FormatCount(limits.files, "file"), ", which leaves out ", SomeQuoted(over_limit)));
  }
  if (!unreadable.empty())
    outputs.AddNote(Concat("the worker may not read ", SomeQuoted(unreadable)));
  return outputs;
}

Outputs ChooseOutputs(const std::filesystem::path& folder, std::span<const std::string> patterns,
                      const OutputLimits& limits) {
  std::set<std::string> paths;
  std::vector<std::string> unmatched;
  for (const std::string& pattern : patterns) {
    const std::vector<std::string> matches =
        MatchFiles(folder, {pattern}, std::numeric_limits<Index>::max());
    if (matches.empty()) unmatched.push_back(pattern);
    paths.insert(matches.begin(), matches.end());
  }
  Outputs outputs = FitOutputs(folder, paths, limits);
  if (!unmatched.empty())
    outputs.AddNote(Concat("no file matches ", SomeQuoted(unmatched), " in 'outputs'"));
  return outputs;
}

}  // namespace trawl::worker
