#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "common/data/corpus.h"
#include "common/data/dataset.h"
#include "ingest/datasets/request.h"
#include "ingest/project/project.h"
#include "ingest/specs/default_spec.h"
#include "trawl/v1/spec.pb.h"

namespace trawl::ingest {

// All that a sweep needs from the user's files.
struct SweepInput {
  v1::Spec spec;
  // What the coordinator must have before the sweep is submitted: a Dataset, a Corpus or a bundle.
  std::string upload;
  DatasetShape shape;  // Only a built-in model has one.
  // What the user should know about how the data was read.
  std::vector<std::string> notes;
  // A line on what a forecast took for its time and its series, or on what travels with a program.
  std::string summary;
  std::string spec_text;           // If the spec was chosen for the user.
  std::optional<Project> project;  // Only a program has one.
};

// Reads a spec and the data that it names, and makes every check that a coordinator would, so that
// bad input is refused before anything is started or stored. Throws BadInput.
SweepInput ReadSweepInput(const std::filesystem::path& spec_path,
                          Edition edition = Edition::kLatest);
// Reads a forecast's data file, chooses a spec for it, and checks both as ReadSweepInput does.
SweepInput ReadDefaultSweep(DataRequest request, const DefaultSweepOptions& options);

// How a sweep's data was read, unless `dialect` says otherwise.
Reading ReadingOf(const Dataset& dataset, Dialect dialect = {});
Reading ReadingOf(const Corpus& corpus, Dialect dialect = {});

// Reads another file as a sweep's data was read, with all of it for training. Throws BadInput.
Read<Dataset> ReadLike(const Dataset& dataset, const std::filesystem::path& path, Dialect dialect);
Read<Corpus> ReadLike(const Corpus& corpus, const std::filesystem::path& path, Dialect dialect);

}  // namespace trawl::ingest
