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
  // A wider spec may use a file that the stored one merely carried.
  essential.insert(essential.end(), project.selected.begin(), project.selected.end());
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
  std::set<std::string> needed = project.named;
  if (!stored.manifest.empty()) needed.insert(project.selected.begin(), project.selected.end());
  for (const std::string& path : needed) {
    if (!stored.files.contains(path)) changes.essential.push_back(path);
  }
  std::ranges::sort(changes.essential);
  return changes;
}

}  // namespace trawl::ingest
