#include "worker/programs/path_kinds.h"

#include <fnmatch.h>

#include <algorithm>
#include <initializer_list>

#include "common/os/project_manifest.h"

namespace trawl::worker {
namespace {

bool Matches(const std::filesystem::path& name, std::initializer_list<const char*> patterns) {
  return std::ranges::any_of(patterns, [&](const char* pattern) {
    return fnmatch(pattern, name.c_str(), FNM_CASEFOLD) == 0;
  });
}

}  // namespace

bool IsWrittenByRuns(const std::string& name) {
  return IsResultsFolder(name) || Matches(name, {"models", "weights", "experiments"});
}

bool IsDataPath(const std::filesystem::path& path) {
  return std::ranges::any_of(path, [](const std::filesystem::path& name) {
    return Matches(name, {"data*", "*[-_]data", "*dataset*", "*cache*", "download*"});
  });
}

bool IsModelFile(const std::filesystem::path& name) {
  if (Matches(name, {"*model*", "*weights*", "*checkpoint*", "*ckpt*", "*best*"})) return true;
  return Matches(name, {"*.pt", "*.pth", "*.pth.tar", "*.safetensors", "*.keras", "*.h5", "*.hdf5",
                        "*.onnx", "*.pkl", "*.joblib"}) &&
         !IsDataPath(name.stem()) && !Matches(name.stem(), {"train", "val", "valid", "test"});
}

}  // namespace trawl::worker
