#include "common/os/project_manifest.h"

#include <fnmatch.h>

#include <algorithm>
#include <array>
#include <utility>

#include "common/base/archive.h"
#include "common/base/error.h"
#include "common/os/files.h"

namespace trawl {
namespace {

constexpr ArchiveFormat kManifestFormat{.kind = "trawl project", .version = 1};

}  // namespace

std::string EncodeManifest(const ProjectManifest& manifest) {
  ArchiveWriter archive(kManifestFormat);
  archive.Add<Index>("folder", std::array{manifest.owner, manifest.inode});
  archive.AddTexts("essential", manifest.essential);
  archive.AddTexts("withheld", manifest.withheld);
  return std::move(archive).Finish();
}

ProjectManifest DecodeManifest(std::string_view bytes) {
  const ArchiveReader archive(kManifestFormat, bytes);
  const std::vector<Index> folder = archive.Array<Index>("folder");
  archive.Require(folder.size() == 2, "it does not describe its folder");
  return {.owner = folder[0],
          .inode = folder[1],
          .essential = archive.Texts("essential"),
          .withheld = archive.Texts("withheld")};
}

bool IsResultsFolder(const std::string& name) {
  constexpr std::array kNames{"*checkpoint", "*checkpoints", "*ckpt", "*ckpts",   "out",
                              "output",      "outputs",      "log",   "logs",     "*[-_]logs",
                              "runs",        "mlruns",       "saved", "saved_*",  "multirun",
                              "results",     "snapshots",    "tmp",   "artifacts"};
  return std::ranges::any_of(
      kNames, [&](const char* kind) { return fnmatch(kind, name.c_str(), FNM_CASEFOLD) == 0; });
}

bool HasContents(const std::filesystem::path& file, std::string_view contents) {
  if (std::error_code gone; file_size(file, gone) != contents.size()) return false;
  try {
    return ReadFile(file, std::ssize(contents)) == contents;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace trawl
