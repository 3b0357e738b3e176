#include "tests/simulation/referee.h"

#include <algorithm>
#include <limits>
#include <string_view>

#include "common/base/error.h"
#include "common/spec/search.h"
#include "common/spec/spec.h"
#include "coordinator/store/json_columns.h"
#include "tests/coordinator/specs.h"
#include "tests/simulation/model_run.h"

namespace trawl::simulation {
namespace {

using coordinator::Database;
using coordinator::Rows;

template <typename... Parts>
void Require(bool promise_kept, const Parts&... parts) {
  if (!promise_kept) throw Failure(parts...);
}

template <typename... Parameters>
Index Count(Database& database, std::string_view sql, const Parameters&... parameters) {
  Rows rows = database.Query(sql, parameters...);
  rows.Next();
  return rows.Integer("count(*)");
}

double Loss(const Rows& row) {
  return coordinator::DecodeMetrics(row.Text("metrics")).at("val_loss");
}

std::pair<Index, Index> PositionOf(const v1::Checkpoint& checkpoint) {
  if (checkpoint.data().empty()) return {};
  const Position position = ReadCheckpointPosition(checkpoint.data());
  return {position.epochs, position.steps};
}

v1::TrialState ExpectedState(const v1::Point& point, Index epochs) {
  if (epochs <= ModelRun::kEpochsBeforeMishap) return v1::TRIAL_STATE_COMPLETED;
  switch (coordinator::Neurons(point)) {
    case ModelRun::kDivergingNeurons: return v1::TRIAL_STATE_DIVERGED;
    case ModelRun::kCrashingNeurons: return v1::TRIAL_STATE_FAILED;
    default: return v1::TRIAL_STATE_COMPLETED;
  }
}

}  // namespace

Referee::Referee(const std::filesystem::path& database)
    : database_(database, Database::Access::kRead) {}

void Referee::SeeSubmit(const std::string& request_id, const v1::Spec& spec,
                        const std::string& sweep) {
  Require(sweep_by_request_.emplace(request_id, sweep).first->second == sweep,
          "a repeated submit made a second sweep");
  specs_.emplace(sweep, spec);
}

void Referee::SeeSync(const v1::SyncRequest& request, const v1::SyncResponse& response,
                      bool has_well_worker) {
  const std::string& worker = request.worker().id();
  for (int i = 0; i < response.verdicts_size(); ++i) {
    SeeVerdict(worker, request.runs(i), response.verdicts(i), has_well_worker);
  }
  Index held = std::ranges::count(response.verdicts(), false, &v1::SyncResponse::Verdict::stop);
  for (const v1::TrainingJob& job : response.training_jobs()) {
    SeeGrant(worker, job);
    if (++held <= request.worker().slots()) continue;
    ++grants_ahead_;
    Require(!job.has_program() && job.rungs().empty() &&
                runs_.at(job.lease().run()).crashed_leases.empty(),
            "run ", job.lease().run(), " was granted with no slot free");
  }
}

void Referee::SeeVerdict(const std::string& worker, const v1::RunReport& report,
                         const v1::SyncResponse::Verdict& verdict, bool has_well_worker) {
  const v1::LeaseId& lease = report.lease();
  Run& run = runs_.at(lease.run());
  if (lease.number() != run.lease || worker != run.holder) {
    Require(verdict.stop(), "a stale holder was accepted: ", worker, " reported on lease ",
            lease.number(), " of run ", lease.run(), ", which is at lease ", run.lease);
    ++refusals_;
    return;
  }
  if (report.mishap() == v1::RunReport::MISHAP_CRASHED) run.crashed_leases.insert(lease.number());
  if (report.mishap() == v1::RunReport::MISHAP_FAILED) {
    run.failed_on.insert(worker);
    run.may_fail = run.may_fail || run.failed_on.size() > 1 || !has_well_worker;
  }
  if (verdict.stop()) return;
  if (verdict.yield()) ++yields_;
  for (const v1::EpochReport& epoch : report.epochs()) {
    run.epochs = std::max(run.epochs, epoch.epoch());
  }
  run.checkpoint = std::max(run.checkpoint, PositionOf(report.checkpoint()));
}

void Referee::SeeGrant(const std::string& worker, const v1::TrainingJob& job) {
  const Index id = job.lease().run();
  Run& run = runs_[id];
  Require(job.lease().number() > run.lease, "run ", id, " reused lease ", job.lease().number());
  Require(PositionOf(job.checkpoint()) >= run.checkpoint, "run ", id,
          " lost a checkpoint that was acknowledged");
  Require(job.has_program() || job.trial_epochs(0) > run.epochs, "run ", id,
          " is to repeat an acknowledged trial");
  run.point = job.point();
  run.seed = job.seed();
  run.lease = job.lease().number();
  run.holder = worker;
  if (job.has_checkpoint()) ++resumes_;
}

void Referee::CheckLeases() {
  for (const auto& [sweep, spec] : specs_) {
    const Index leases =
        Count(database_, "SELECT count(*) FROM runs WHERE sweep = ? AND worker_id != ''", sweep);
    Require(spec.max_parallel() == 0 || leases <= spec.max_parallel(), "sweep ", sweep, " has ",
            leases, " leases, and a max_parallel of ", spec.max_parallel());
  }
}

void Referee::CheckResults() {
  for (Rows row = database_.Query("SELECT * FROM trials"); row.Next();) CheckTrial(row);
  for (const auto& [id, run] : runs_) {
    const Index stored = Count(
        database_, "SELECT count(*) FROM epochs WHERE run = ? AND epoch <= ?", id, run.epochs);
    Require(stored == run.epochs, "run ", id, " lost an epoch that was acknowledged");
    Require(Count(database_, "SELECT count(*) FROM runs WHERE id = ? AND crashes <= ?", id,
                  Index{std::ssize(run.crashed_leases)}) == 1,
            "run ", id, " was charged with a crash that it did not have");
  }
}

void Referee::CheckTrial(const Rows& row) {
  // A program's trial has no count of epochs, so its run never passes it.
  const TrialKey key(row.Integer("run"),
                     row.OptionalInteger("epochs").value_or(std::numeric_limits<Index>::max()));
  const auto [id, epochs] = key;
  const std::string result = row.Text("outcome") + row.Text("metrics") + row.Text("worker_name");
  if (const auto earlier = results_.find(key); earlier != results_.end()) {
    Require(earlier->second == result, "the result of run ", id, " at epoch ", epochs, " changed");
    return;
  }
  if (row.IsNull("outcome")) {
    Require(!runs_.contains(id) || runs_.at(id).epochs < epochs, "run ", id,
            " lost its acknowledged result at epoch ", epochs);
    return;
  }
  results_.emplace(key, result);
  const Run& run = runs_.at(id);
  const Index outcome = row.Integer("outcome");
  if (outcome == v1::TRIAL_STATE_FAILED && run.may_fail) return;
  if (outcome == v1::TRIAL_STATE_PRUNED) {
    CheckPruning(row.Text("sweep"), id, epochs);
    return;
  }
  const v1::TrialState state = ExpectedState(run.point, epochs);
  Require(outcome == state, "run ", id, " at epoch ", epochs, " is not ",
          v1::TrialState_Name(state), ": ", row.Text("error"));
  if (state != v1::TRIAL_STATE_COMPLETED) return;
  const Index last_epoch = row.OptionalInteger("epochs").value_or(ModelRun::kProgramEpochs);
  Require(Loss(row) == ModelRun::ExpectedLoss(run.point, run.seed, last_epoch), "run ", id,
          " at epoch ", epochs, " differs from an undisturbed run");
  if (!run.failed_on.empty()) ++rescues_;
}

// At the last rung that a pruned run passed, some other run must have done better.
void Referee::CheckPruning(const std::string& sweep, Index id, Index epochs) {
  const Index reached = Count(database_, "SELECT count(*) FROM epochs WHERE run = ?", id);
  Index rung = 0;
  for (const Index epoch : Rungs(specs_.at(sweep))) {
    if (epoch <= reached) rung = epoch;
  }
  constexpr std::string_view kBetter = R"(
      SELECT count(*) FROM epochs AS own, epochs AS other JOIN runs ON id = other.run
      WHERE sweep = ?1 AND own.run = ?2 AND own.epoch = ?3 AND other.epoch = ?3
        AND other.metrics ->> 'val_loss' < own.metrics ->> 'val_loss')";
  Require(reached < epochs && Count(database_, kBetter, sweep, id, rung) > 0, "run ", id,
          " was pruned after epoch ", reached, " with no better run to lose to");
  ++prunings_;
}

void Referee::CheckEpochs() {
  for (const auto& [id, run] : runs_) {
    ModelRun undisturbed(run.point, run.seed);
    Rows row = database_.Query("SELECT * FROM epochs WHERE run = ? ORDER BY epoch", id);
    while (row.Next()) {
      std::optional<v1::EpochReport> expected;
      while (!expected) expected = undisturbed.Step();
      Require(row.Integer("epoch") == expected->epoch() &&
                  Loss(row) == expected->metrics().at("val_loss"),
              "epoch ", expected->epoch(), " of run ", id, " differs from an undisturbed run's");
    }
  }
}

void Referee::CheckEnd() {
  CheckResults();
  CheckEpochs();
  Index trials = 0;
  for (const auto& [sweep, spec] : specs_) {
    const Index planned = PointCount(spec) * TrialsPerRun(spec);
    constexpr std::string_view kTallied =
        "SELECT count(*) FROM sweeps WHERE id = ? AND completed + diverged + failed + pruned = ?";
    Require(Count(database_, kTallied, sweep, planned) == 1, "sweep ", sweep, " is miscounted");
    trials += planned;
  }
  Require(
      std::ssize(results_) == trials && Count(database_, "SELECT count(*) FROM trials") == trials,
      trials, " trials gave ", results_.size(), " results");
  constexpr std::string_view kBlamed = R"(
      SELECT count(*) FROM sweeps, json_each(excluded_workers) WHERE value ->> 'id' NOT LIKE ?)";
  Require(Count(database_, kBlamed, Concat(kSickPrefix, "%")) == 0, "a well worker was excluded");
  // Only the data sets, and the checkpoints from which runs could be retried or extended.
  constexpr std::string_view kNeedless = R"(
      SELECT count(*) FROM blobs
      WHERE hash NOT IN (SELECT hash FROM datasets)
        AND hash NOT IN (SELECT hash FROM checkpoints
                         WHERE run NOT IN (SELECT run FROM trials WHERE outcome = ?)))";
  Require(Count(database_, kNeedless, Index{v1::TRIAL_STATE_DIVERGED}) == 0,
          "a blob that nothing needs is still stored");
}

}  // namespace trawl::simulation
