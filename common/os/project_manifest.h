#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/integers.h"

namespace trawl {

// What a program's bundle says about the project that it was taken from. Paths are relative to the
// project's folder.
struct ProjectManifest {
  // These tell the folder from another at the same path, even after its files have been edited.
  Index owner = -1;
  Index inode = -1;
  // The files that decide a trial's result. If one changes, the project is another program.
  std::vector<std::string> essential;
  // The credentials that must not appear in a run's folder.
  std::vector<std::string> withheld;
};

std::string EncodeManifest(const ProjectManifest& manifest);
// Throws BadInput if the bytes are malformed.
ProjectManifest DecodeManifest(std::string_view bytes);

// True for a name such as "checkpoints" or "logs", which programs give to a folder that they write.
bool IsResultsFolder(const std::string& name);

// True if `file` can be read, and has exactly these contents.
bool HasContents(const std::filesystem::path& file, std::string_view contents);

}  // namespace trawl
