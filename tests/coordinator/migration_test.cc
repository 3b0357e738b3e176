#include <gmock/gmock.h>

#include <filesystem>
#include <string>
#include <vector>

#include "common/os/files.h"
#include "coordinator/store/schema.h"
#include "tests/coordinator/scheduler_fixture.h"

namespace trawl::coordinator {
namespace {

std::vector<std::string> Column(const std::filesystem::path& path, std::string_view sql,
                                const char* column) {
  Database database(path, Database::Access::kRead);
  std::vector<std::string> values;
  for (Rows rows = database.Query(sql); rows.Next();) values.push_back(rows.Text(column));
  return values;
}

std::vector<std::string> Schema(const std::filesystem::path& path) {
  return Column(path, "SELECT sql FROM sqlite_schema ORDER BY name", "sql");
}

// Each version has a dump of the same sweep in databases/. A new version fails here until it does.
class MigrationTest : public SchedulerTest, public testing::WithParamInterface<Index> {};

TEST_P(MigrationTest, AStoredDatabaseOpensWhole) {
  const std::filesystem::path path = folder / "trawl.db";
  const std::vector<std::string> new_schema = Schema(path);
  scheduler.reset();
  store.reset();
  for (const char* name : {"trawl.db", "trawl.db-wal", "trawl.db-shm"}) {
    std::filesystem::remove(folder / name);
  }
  const std::string dump = Concat(TRAWL_STORED_DATABASES, "/version_", GetParam(), ".sql");
  Database(path, Database::Access::kWrite).ExecuteScript(ReadFile(dump, kMostInlineBytes));
  Restart();

  EXPECT_EQ(Schema(path), new_schema);
  EXPECT_THAT(Column(path, "PRAGMA integrity_check", "integrity_check"),
              testing::ElementsAre("ok"));
  EXPECT_THAT(Column(path, "PRAGMA foreign_key_check", "table"), testing::IsEmpty());
  EXPECT_THAT(States("s"),
              testing::ElementsAre("s-1 COMPLETED", "s-2 QUEUED", "s-3 FAILED", "s-4 FAILED"));
  const v1::Sweep sweep = scheduler->Describe("s");
  EXPECT_EQ(sweep.state(), v1::SWEEP_STATE_PAUSED);
  EXPECT_EQ(sweep.owner(), "ada");
  EXPECT_EQ(sweep.best().metrics().at("val_loss"), 0.25);
  EXPECT_TRUE(sweep.best().weights_kept());
  EXPECT_EQ(sweep.baseline().at("val_loss"), 0.5);
  EXPECT_EQ(sweep.baselines(0).name(), "last");
  EXPECT_EQ(store->FindSubmission("request")->sweep, "s");

  scheduler->Resume("s");
  const v1::TrainingJob job = Take(a);
  EXPECT_EQ(job.checkpoint().data(), "checkpoint");
  Sync(a, {Epochs(job, {0.25, 0.125, 0.1})});
  EXPECT_EQ(State("s"), v1::SWEEP_STATE_COMPLETED);
}

INSTANTIATE_TEST_SUITE_P(EveryVersion, MigrationTest,
                         testing::Range<Index>(1, SchemaVersion() + 1));

}  // namespace
}  // namespace trawl::coordinator
