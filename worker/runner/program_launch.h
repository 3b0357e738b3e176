#pragma once

#include <filesystem>

#include "common/scoring/measures.h"
#include "worker/programs/program_process.h"
#include "worker/programs/program_text.h"
#include "worker/runner/protocol.h"

namespace trawl::worker {

// Where a program's run keeps its files.
struct RunPaths {
  std::filesystem::path scratch;
  std::filesystem::path work;  // The program's working directory.

  std::filesystem::path checkpoint() const { return scratch / "checkpoint"; }
  std::filesystem::path checkpoint_copy() const { return scratch / "saved"; }
  std::filesystem::path parameters() const { return scratch / "arguments.json"; }
  std::filesystem::path metrics() const { return scratch / "metrics.jsonl"; }
  std::filesystem::path wandb_bridge() const { return scratch / "bridge"; }
};

// Returns the text of a job's command and parameters, and of the code in its bundle.
ProgramText ReadProgramText(const v1::TrainingJob& job, std::string_view bundle);

// Returns the command and the environment of a job's program, and writes the files that they name.
// `resumed` has the metrics of the run's checkpoint. Throws Failure.
ProgramProcess::Launch PrepareLaunch(const v1::TrainingJob& job, const RunPaths& paths,
                                     const ProgramText& text, const Metrics& resumed);

}  // namespace trawl::worker
