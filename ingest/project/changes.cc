#include "ingest/project/changes.h"

#include <algorithm>

#include "common/os/bundle.h"
#include "ingest/project/roles.h"

namespace trawl::ingest {

ProjectChanges FindChanges(const Project& project, std::string_view bundle) {
  const BundleContents stored = ReadBundle(bundle);
  // A bundle with no manifest holds only what its spec named.
  std::vector<std::string> essential =
      stored.manifest.empty() ? ListBundle(bundle) : DecodeManifest(stored.manifest).essential;
  std::ranges::sort(essential);
  ProjectChanges changes;
  for (const auto& [name, contents] : stored.files) {
    const std::string path(name);
    if (project.incidental.contains(path) || IsOwnOutput(project.folder / path) ||
        HasContents(project.folder / path, contents)) {
      continue;
    }
    const bool matters =
        std::ranges::binary_search(essential, path) || project.named.contains(path);
    (matters ? changes.essential : changes.other).push_back(path);
  }
  for (const std::string& path : project.named) {
    if (!stored.files.contains(path)) changes.essential.push_back(path);
  }
  std::ranges::sort(changes.essential);
  return changes;
}

}  // namespace trawl::ingest
