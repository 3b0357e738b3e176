#pragma once

#include <filesystem>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <utility>

#include "coordinator/store/database.h"
#include "trawl/v1/worker.pb.h"

namespace trawl::simulation {

// Holds the coordinator to its promises. It knows only the calls that were committed and what is in
// the database, and throws Failure for the first promise that is broken.
class Referee {
 public:
  // The ids of sick workers start with this.
  static constexpr std::string_view kSickPrefix = "sick";

  explicit Referee(const std::filesystem::path& database);

  // In the order in which the coordinator answered them.
  void SeeSubmit(const std::string& request_id, const v1::Spec& spec, const std::string& sweep);
  void SeeExtension(const std::string& sweep, const v1::Spec& spec) { specs_.at(sweep) = spec; }
  // `has_well_worker` is whether any worker that is not sick was connected at the time.
  void SeeSync(const v1::SyncRequest& request, const v1::SyncResponse& response,
               bool has_well_worker);

  // These are for just after a commit. The first is cheap enough for every one.
  void CheckLeases();
  void CheckResults();
  // Once every sweep has ended.
  void CheckEnd();

  Index resumes() const { return resumes_; }
  Index yields() const { return yields_; }
  Index refusals() const { return refusals_; }
  Index rescues() const { return rescues_; }
  Index prunings() const { return prunings_; }
  Index grants_ahead() const { return grants_ahead_; }

 private:
  struct Run {
    v1::Point point;
    Index seed = 0;
    Index lease = 0;
    std::string holder;
    std::set<Index> crashed_leases;
    std::set<std::string> failed_on;
    // It has failed on two sick workers, or on one while no other was connected.
    bool may_fail = false;
    // Acknowledged.
    Index epochs = 0;
    std::pair<Index, Index> checkpoint;  // Its epochs and steps.
  };
  using TrialKey = std::pair<Index, Index>;  // Run and epochs.

  void SeeVerdict(const std::string& worker, const v1::RunReport& report,
                  const v1::SyncResponse::Verdict& verdict, bool has_well_worker);
  void SeeGrant(const std::string& worker, const v1::TrainingJob& job);
  void CheckTrial(const coordinator::Rows& row);
  void CheckPruning(const std::string& sweep, Index id, Index epochs);
  void CheckEpochs();

  coordinator::Database database_;
  std::map<std::string, std::string> sweep_by_request_;
  std::map<std::string, v1::Spec> specs_;
  std::map<Index, Run> runs_;
  std::map<TrialKey, std::string> results_;
  Index resumes_ = 0;
  Index yields_ = 0;
  Index refusals_ = 0;
  Index rescues_ = 0;  // Trials that completed after a sick worker had failed their run.
  Index prunings_ = 0;
  Index grants_ahead_ = 0;
};

}  // namespace trawl::simulation
