#include "ingest/project/roles.h"

#include <unistd.h>

#include <fstream>
#include <string>
#include <string_view>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/os/state_directory.h"

namespace trawl::ingest {
namespace {

constexpr std::string_view kCode =
    " .py .pyi .pyx .pxd .sh .bash .zsh .r .jl .lua .m .pl .rb .js .mjs .cjs .ts .go .rs .java "
    ".scala .kt .c .cc .cpp .cxx .h .hpp .cu .cuh .f90 .so .stan .sql .cmake makefile "
    "cmakelists.txt ";
constexpr std::string_view kSettings =
    " .yaml .yml .toml .ini .cfg .conf .gin .jsonnet .libsonnet .json5 .j2 .jinja .prototxt "
    ".pbtxt requirements.txt .project-root ";
constexpr std::string_view kSmallData = " .txt .csv .tsv .jsonl .xml .npy .npz .parquet .vocab ";
constexpr std::string_view kToolFolders = " __pycache__ __pypackages__ node_modules site-packages ";

bool IsIn(std::string_view list, const std::string& word) {
  return !word.empty() && list.find(Concat(" ", word, " ")) != std::string_view::npos;
}

bool IsScript(const std::filesystem::path& file) {
  if (access(file.c_str(), X_OK) != 0) return false;
  std::string head(2, '\0');
  std::ifstream(file).read(head.data(), std::ssize(head));
  return head == "#!";
}

// W&B keeps no code or settings at the top of its folder of runs. A package or a group of settings
// may have the same name.
bool HoldsWandbRuns(const std::filesystem::path& folder) {
  if (folder.filename() != "wandb") return false;
  std::error_code unseen;
  for (std::filesystem::directory_iterator entry(folder, unseen), end; entry != end;
       entry.increment(unseen)) {
    if (RoleOf(entry->path()) <= Role::kSettings) return false;
  }
  return true;
}

}  // namespace

Role RoleOf(const std::filesystem::path& file) {
  const std::string name = Lowercase(file.filename().native());
  const std::string extension = Lowercase(file.extension().native());
  const auto is = [&](std::string_view list) { return IsIn(list, extension) || IsIn(list, name); };
  if (is(kCode)) return Role::kCode;
  if (is(kSettings)) return Role::kSettings;
  if (extension == ".json") return Role::kJson;
  if (is(kSmallData)) return Role::kSmallData;
  return extension.empty() && IsScript(file) ? Role::kCode : Role::kOther;
}

bool IsOwnOutput(const std::filesystem::path& file) {
  std::error_code unseen;
  return equivalent(file, "/proc/self/fd/1", unseen) || equivalent(file, "/proc/self/fd/2", unseen);
}

bool IsToolFolder(const std::filesystem::path& folder) {
  const std::string name = folder.filename();
  const auto holds = [&](const char* mark) {
    std::error_code unseen;
    return exists(folder / mark, unseen);
  };
  const bool is_run_folder = name.starts_with("trawl-") && holds("work") && holds("checkpoint");
  return name.starts_with('.') || IsIn(kToolFolders, name) || name.ends_with(".egg-info") ||
         holds("pyvenv.cfg") || holds("conda-meta") || holds("CACHEDIR.TAG") ||
         holds("CMakeCache.txt") || is_run_folder || HoldsWandbRuns(folder) ||
         StateDirectory::Exists(folder);
}

}  // namespace trawl::ingest
