#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "common/base/integers.h"
#include "common/os/project_manifest.h"

// Divides a program's folder into what travels to the workers and what stays. Paths are relative to
// that folder, and those of folders end with a slash.
namespace trawl::ingest {

// What a spec says about its project.
struct ProjectRequest {
  std::filesystem::path folder;  // It is canonical.
  std::filesystem::path spec;
  std::set<std::string> started;  // The program, and the files that its command names.
  std::set<std::string> listed;   // What `files` matches.
  std::set<std::string> secrets;  // They match `files`, but must stay.
  std::set<std::string> outputs;  // The patterns of `outputs`.
  std::string arguments;          // The text of the command and of the parameters' values.
  bool only_named = false;        // Nothing travels but `started` and `listed`.
};

// Why something stays.
enum class Reason : std::uint8_t { kSecret, kIgnored, kData, kLarge, kOutput, kTool, kUnused };

// The reason's word in JSON, and its description for people.
std::string_view Name(Reason reason);
std::string_view Describe(Reason reason);

struct Project {
  std::filesystem::path folder;
  std::map<std::string, Index> sent;   // Each file has its size in bytes.
  std::map<std::string, Reason> left;  // A folder stands for all in it that is not sent.
  // The files that the spec names, apart from the incidental ones.
  std::set<std::string> named;
  // The used files that the spec's command or parameters choose, as `model: vit` chooses vit.py.
  std::set<std::string> selected;
  // The files that must travel although they seem to hold a credential.
  std::vector<std::string> exposed;
  // The files that say nothing about the program: sweep specs, and this command's own output.
  std::set<std::string> incidental;
  ProjectManifest manifest;

  Index bytes() const;
};

// The named files travel, then the code and settings that those mention, and then other code and
// settings. The last step is left out in a home folder. The time that it takes is bounded, except
// that it reads the names in the folders that hold the program. Throws BadInput or Failure.
Project SurveyProject(const ProjectRequest& request);

}  // namespace trawl::ingest
