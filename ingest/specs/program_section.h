#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "ingest/project/project.h"
#include "ingest/specs/yaml.h"
#include "trawl/v1/spec.pb.h"

// The keys of a spec that are about a user's program. Errors are BadInput, with the line.
namespace trawl::ingest {

v1::Program ReadProgram(const YamlNode& root);

// Judges a program's metric by the words of its name, as in "val/top1_acc" or "meanReward".
bool SoundsHigherBetter(const std::string& name);

// Chooses the project's folder, and finds the files in it that the spec at `spec_path` names. The
// folder is the spec's if the files are there, and otherwise the working directory. If both would
// do, it adds a note.
ProjectRequest ReadProject(const YamlNode& root, const std::filesystem::path& spec_path,
                           std::vector<std::string>& notes);

}  // namespace trawl::ingest
