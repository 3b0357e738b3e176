#pragma once

#include <filesystem>
#include <functional>
#include <optional>
#include <string>

#include "coordinator/store/database.h"
#include "trawl/v1/sweep.pb.h"

namespace trawl::coordinator {

// A sweep's trials as they were last committed: the completed best first, then the others, with
// ties in order of number. It has a connection of its own, so it holds up no writer and can be used
// on any one thread, and it sees one moment throughout.
class TrialReader {
 public:
  // `engine` is given to the trials that no worker has trained.
  TrialReader(const std::filesystem::path& database, const std::string& sweep, v1::Engine engine);

  std::optional<v1::Trial> Next();

 private:
  v1::Engine engine_;
  Database database_;
  Rows ranked_;
  Rows unranked_;
  Rows* current_ = &ranked_;  // Null after the last trial.
};

// The first trial that a TrialReader would give, if it has completed.
std::optional<v1::Trial> ReadFirstRankedTrial(Database& database, const std::string& sweep);

// ReadTrial and ReadEpochs see what was last committed, on a connection of their own.
std::optional<v1::Trial> ReadTrial(const std::filesystem::path& database, const std::string& sweep,
                                   Index number);
// Reads the epochs that follow `after_epoch` in one run, or in all if `run` is 0, for as long as
// `visit` returns true.
void ReadEpochs(const std::filesystem::path& database, const std::string& sweep, Index run,
                Index after_epoch, const std::function<bool(v1::Epoch)>& visit);

}  // namespace trawl::coordinator
