#include "coordinator/store/sqlite_store.h"

#include <exception>

#include "common/base/error.h"
#include "coordinator/store/json_columns.h"
#include "coordinator/store/schema.h"

namespace trawl::coordinator {
namespace {

DatasetRecord ToDataset(const Rows& row) {
  return {.hash = row.Text("hash"),
          .shape = {.columns = row.Integer("columns"),
                    .horizon = row.Integer("horizon"),
                    .split = {.train = row.Integer("train_rows"),
                              .validation = row.Integer("validation_rows"),
                              .test = row.Integer("test_rows")},
                    .task = static_cast<Task>(row.Integer("task")),
                    .classes = row.Integer("classes"),
                    .sequences = {.train = row.Integer("train_sequences"),
                                  .validation = row.Integer("validation_sequences"),
                                  .test = row.Integer("test_sequences")},
                    .longest = row.Integer("longest")},
          .baselines = DecodeBaselines(row.Text("baselines"))};
}

SweepRecord ToSweep(const Rows& row) {
  SweepRecord sweep{.id = row.Text("id"),
                    .dataset = ToDataset(row),
                    .created_unix_seconds = row.Integer("created_unix_seconds"),
                    .owner = row.Text("owner"),
                    .attended = row.Integer("attended") != 0,
                    .paused = row.Integer("paused") != 0,
                    .tally = {.runs = row.Integer("runs"),
                              .trials = row.Integer("trials"),
                              .completed = row.Integer("completed"),
                              .diverged = row.Integer("diverged"),
                              .failed = row.Integer("failed"),
                              .cancelled = row.Integer("cancelled"),
                              .pruned = row.Integer("pruned"),
                              .undrawn = row.Integer("undrawn"),
                              .epochs_trained = row.Integer("epochs_trained"),
                              .epochs_planned = row.Integer("epochs_planned"),
                              .work_planned = row.Real("work_planned")},
                    .active_seconds = row.Real("active_seconds"),
                    .stop_reason = row.Text("stop_reason")};
  if (!sweep.spec.ParseFromString(row.Text("spec"))) {
    throw Failure("the database is damaged where it holds the spec of sweep ", sweep.id);
  }
  return sweep;
}

}  // namespace

SqliteStore::SqliteStore(const std::filesystem::path& database,
                         const std::filesystem::path& blob_folder) try
    : database_(database, Database::Access::kWrite), blobs_(database_, blob_folder) {
  Migrate(database_, blobs_);
  blobs_.SuspectAllFiles();
  Begin();
} catch (const std::exception& error) {
  throw Failure("cannot open ", database.string(), ": ", error.what());
}

void SqliteStore::Commit() {
  database_.Execute("COMMIT");
  Begin();
}

void SqliteStore::Rollback() {
  database_.Rollback();
  Begin();
}

void SqliteStore::Begin() {
  blobs_.RemoveOrphanedFiles();
  database_.Execute("BEGIN");  // It takes no lock until it is used.
}

std::optional<DatasetRecord> SqliteStore::FindDataset(const std::string& hash) {
  Rows rows = database_.Query("SELECT * FROM datasets WHERE hash = ?", hash);
  if (!rows.Next()) return std::nullopt;
  return ToDataset(rows);
}

std::vector<SweepRecord> SqliteStore::ReadSweeps() {
  std::vector<SweepRecord> sweeps;
  Rows rows = database_.Query(R"(
      SELECT * FROM sweeps JOIN specs ON sweep = id JOIN datasets ON hash = dataset
      ORDER BY position)");
  while (rows.Next()) sweeps.push_back(ToSweep(rows));
  return sweeps;
}

void SqliteStore::AddSweep(const SweepRecord& sweep) {
  database_.Execute(
      "INSERT INTO sweeps (id, dataset, created_unix_seconds, owner) VALUES (?, ?, ?, ?)", sweep.id,
      sweep.dataset.hash, sweep.created_unix_seconds, sweep.owner);
  database_.Execute("INSERT INTO specs (sweep, spec, name, metric) VALUES (?, ?, ?, ?)", sweep.id,
                    Bytes{sweep.spec.SerializeAsString()}, sweep.spec.name(),
                    sweep.spec.metric().name());
  UpdateSweep(sweep);
}

void SqliteStore::UpdateSweep(const SweepRecord& sweep) {
  const Tally& tally = sweep.tally;
  constexpr std::string_view kSql = R"(
      UPDATE sweeps SET attended = ?, paused = ?, runs = ?, trials = ?, completed = ?, diverged = ?,
                        failed = ?, cancelled = ?, pruned = ?, undrawn = ?, epochs_trained = ?,
                        epochs_planned = ?, work_planned = ?, active_seconds = ?, stop_reason = ?
      WHERE id = ?)";
  database_.Execute(kSql, sweep.attended ? 1 : 0, sweep.paused ? 1 : 0, tally.runs, tally.trials,
                    tally.completed, tally.diverged, tally.failed, tally.cancelled, tally.pruned,
                    tally.undrawn, tally.epochs_trained, tally.epochs_planned, tally.work_planned,
                    sweep.active_seconds, sweep.stop_reason, sweep.id);
}

void SqliteStore::UpdateSpec(const SweepRecord& sweep) {
  database_.Execute("UPDATE specs SET spec = ? WHERE sweep = ?",
                    Bytes{sweep.spec.SerializeAsString()}, sweep.id);
}

void SqliteStore::DeleteSweep(const std::string& sweep) {
  constexpr std::string_view kBlobs = R"(
      SELECT weights AS hash FROM trials WHERE sweep = ?1 AND weights IS NOT NULL
      UNION SELECT hash FROM checkpoints JOIN runs ON id = run WHERE sweep = ?1
      UNION SELECT dataset FROM sweeps WHERE id = ?1)";
  const std::vector<std::string> hashes = Hashes(database_.Query(kBlobs, sweep));
  for (const std::string_view sql :
       {"DELETE FROM checkpoints WHERE run IN (SELECT id FROM runs WHERE sweep = ?)",
        "DELETE FROM epochs WHERE run IN (SELECT id FROM runs WHERE sweep = ?)",
        "DELETE FROM logs WHERE run IN (SELECT id FROM runs WHERE sweep = ?)",
        "DELETE FROM repeats WHERE sweep = ?", "DELETE FROM trials WHERE sweep = ?",
        "DELETE FROM runs WHERE sweep = ?", "DELETE FROM submissions WHERE sweep = ?",
        "DELETE FROM sweeps WHERE id = ?"}) {
    database_.Execute(sql, sweep);
  }
  for (const std::string& hash : hashes) {
    database_.Execute(
        "DELETE FROM datasets WHERE hash = ? AND hash NOT IN (SELECT dataset FROM sweeps)", hash);
  }
  RemoveIfUnused(hashes);
}

std::optional<Submission> SqliteStore::FindSubmission(const std::string& request_id) {
  Rows rows = database_.Query("SELECT * FROM submissions WHERE request_id = ?", request_id);
  if (!rows.Next()) return std::nullopt;
  return Submission{.sweep = rows.Text("sweep"), .resumed = rows.Integer("resumed") != 0};
}

void SqliteStore::AddSubmission(const std::string& request_id, const Submission& submission) {
  database_.Execute("INSERT INTO submissions (request_id, sweep, resumed) VALUES (?, ?, ?)",
                    request_id, submission.sweep, submission.resumed ? 1 : 0);
}

}  // namespace trawl::coordinator
