#include "worker/agent/agent.h"

#include <gmock/gmock.h>

#include <deque>
#include <fstream>
#include <functional>
#include <map>

#include "common/base/error.h"
#include "tests/support/errors.h"
#include "tests/support/temporary_folder.h"
#include "tests/worker/runner/jobs.h"
#include "worker/agent/command_line.h"
#include "worker/agent/lease_table.h"
#include "worker/runner/blocking_queue.h"

namespace trawl::worker {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr Index kEndless = 1'000'000'000;

// Runs an agent and a real training process against a coordinator that a test scripts. By default
// it hands out `queue` as slots free up, and stops the agent when every run has ended.
class AgentTest : public testing::Test, public CoordinatorLink {
 public:
  AgentTest() { options.profile.set_slots(2); }

  void Serve() { RunAgent(*this, options, stop.get_token()); }

  // Makes the agent start its training process through a shell script, which gets it as "$@".
  void WrapChild(const std::string& script) {
    auto& command = options.training_command;
    command.insert(command.begin(), {"/bin/sh", "-c", script, folder / "note"});
  }

  v1::SyncResponse Sync(const v1::SyncRequest& request, Seconds /*timeout*/,
                        const std::stop_token& /*stop*/) override {
    last_request = request;
    on_sync(request);
    v1::SyncResponse response;
    response.set_lease_seconds(3600);
    Index busy = 0;
    for (const v1::RunReport& report : request.runs()) {
      reports[report.lease().run()].MergeFrom(report);
      const bool tested =
          !report.epochs().empty() && report.epochs().rbegin()->metrics().contains("test_loss");
      if (!tested && report.mishap() == v1::RunReport::MISHAP_UNSPECIFIED) ++busy;
    }
    for (; busy < request.worker().slots() && !queue.empty(); ++busy, queue.pop_front()) {
      *response.add_training_jobs() = queue.front();
    }
    if (busy == 0) stop.request_stop();
    return response;
  }

  void AwaitWork(const std::string& /*worker_id*/, const std::stop_token& ending) override {
    SleepUntil(After(Clock::now(), std::chrono::hours(1)), ending);
  }

  void FetchBlob(const std::string& hash, Index offset, const ChunkSink& sink,
                 const std::stop_token& /*stop*/) override {
    const std::string blob = hash == Sha256(uploaded) ? uploaded : SawtoothDataset();
    // A call that fails has brought a little.
    sink(blob.substr(offset, 10));
    on_fetch();
    sink(blob.substr(offset + 10));
  }

  Index GetUpload(const std::string& hash, const std::stop_token& /*stop*/) override {
    return std::ssize(partial_uploads[hash]);
  }

  void UploadBlob(const Upload& upload, Index offset, Index bytes,
                  const std::stop_token& ending) override {
    std::string& partial = partial_uploads[upload.hash];
    EXPECT_EQ(offset, std::ssize(partial));
    partial += upload.Read(offset, std::min<Index>(bytes, 10));
    on_upload(ending);
    partial += upload.Read(std::ssize(partial), offset + bytes - std::ssize(partial));
    if (std::ssize(partial) == upload.size()) uploaded = std::exchange(partial, {});
  }

  // Serves until run 1 has trained a little, and leaves.
  void ServeBriefly() {
    stop = {};
    reports.clear();
    on_sync = [&](const v1::SyncRequest& request) {
      if (!request.runs().empty() && !request.runs(0).epochs().empty()) stop.request_stop();
    };
    Serve();
  }

  TemporaryFolder folder;
  AgentOptions options{.training_command =
                           TrainingCommand(TRAWL_WORKER, {.cores = 2, .memory_bytes = 1 << 30},
                                           std::chrono::hours(1))};
  std::stop_source stop;
  std::deque<v1::TrainingJob> queue;  // Each with one trial.
  std::function<void(const v1::SyncRequest&)> on_sync = [](const v1::SyncRequest& /*request*/) {};
  std::function<void()> on_fetch = [] {};
  std::function<void(const std::stop_token&)> on_upload = [](const std::stop_token& /*ending*/) {};
  std::map<std::string, std::string> partial_uploads;  // By hash.
  std::string uploaded;
  std::map<Index, v1::RunReport> reports;  // By run.
  v1::SyncRequest last_request;
};

TEST_F(AgentTest, EveryEpochArrivesOnceThoughMostCallsFail) {
  queue = {TinyJob(1, {3}), TinyJob(2, {2}), TinyJob(3, {1})};
  on_sync = [](const v1::SyncRequest& request) {
    if (request.sequence() % 3 != 0) throw Unavailable("restarting");
  };
  int fetches = 0;
  on_fetch = [&] {
    if (++fetches < 3) throw Unavailable("restarting");
  };
  Serve();
  EXPECT_THAT(EpochsOf(reports[1]), ElementsAre(1, 2, 3));
  EXPECT_THAT(EpochsOf(reports[2]), ElementsAre(1, 2));
  EXPECT_THAT(EpochsOf(reports[3]), ElementsAre(1));
  EXPECT_EQ(fetches, 3);
}

TEST_F(AgentTest, HeartbeatsGoOnDuringASlowDownload) {
  queue = {TinyJob(1, {1})};
  BlockingQueue<Index> released;
  on_fetch = [&] { released.Take({}); };
  on_sync = [&](const v1::SyncRequest& request) {
    if (request.sequence() == 3) released.Post(0);
  };
  Serve();
  EXPECT_THAT(EpochsOf(reports[1]), ElementsAre(1));
}

TEST_F(AgentTest, ADataSetThatIsGoneFailsItsRun) {
  queue = {TinyJob(1, {1})};
  on_fetch = [] { throw BadInput("no such data set"); };
  Serve();
  EXPECT_EQ(reports[1].mishap(), v1::RunReport::MISHAP_FAILED);
  EXPECT_THAT(reports[1].error(), HasSubstr("no such data set"));
}

TEST_F(AgentTest, ACrashIsReportedWithItsReasonAndTheNextRunGetsANewProcess) {
  WrapChild(R"([ -e "$0" ] && exec "$@"; : >"$0"; head -c 1 <&3 >/dev/null; kill -USR1 $$)");
  options.profile.set_slots(1);
  queue = {TinyJob(1, {1}), TinyJob(2, {1})};
  Serve();
  EXPECT_EQ(reports[1].mishap(), v1::RunReport::MISHAP_CRASHED);
  EXPECT_THAT(reports[1].error(), HasSubstr("killed by signal 10"));
  EXPECT_THAT(EpochsOf(reports[2]), ElementsAre(1));
}

TEST_F(AgentTest, LeavingHandsRunsBackWithWhatWasUnreported) {
  queue = {TinyJob(1, {kEndless})};
  on_sync = [&](const v1::SyncRequest& request) {
    if (request.runs().empty() || request.runs(0).epochs().empty()) return;
    if (stop.request_stop()) throw Unavailable("cancelled");
  };
  Serve();
  EXPECT_TRUE(last_request.leaving());
  EXPECT_EQ(reports[1].epochs().at(0).epoch(), 1);
  EXPECT_EQ(reports[1].mishap(), v1::RunReport::MISHAP_YIELDED);
  EXPECT_EQ(reports[1].checkpoint().epochs(), reports[1].epochs_size());
  EXPECT_EQ(reports[1].checkpoint().samples(), reports[1].samples());
}

v1::TrainingJob JobWithLargeCheckpoints() {
  v1::TrainingJob job = TinyJob(1, {kEndless});
  (*job.mutable_point()->mutable_values())["neurons"] = IntegerValue(100);
  return job;
}

TEST_F(AgentTest, ALargeCheckpointTravelsByItselfInBothDirections) {
  queue = {JobWithLargeCheckpoints()};
  ServeBriefly();
  const v1::Checkpoint checkpoint = reports[1].checkpoint();
  EXPECT_EQ(checkpoint.hash(), Sha256(uploaded));
  EXPECT_EQ(checkpoint.data(), "");

  queue = {JobWithLargeCheckpoints()};
  *queue.front().mutable_checkpoint() = checkpoint;
  ServeBriefly();
  EXPECT_EQ(reports[1].epochs().at(0).epoch(), checkpoint.epochs() + 1);
}

TEST_F(AgentTest, LeavingWaitsForAnUploadThatGoesOnAfterEachBreak) {
  queue = {JobWithLargeCheckpoints()};
  Index calls = 0;
  on_upload = [&](const std::stop_token& /*ending*/) {
    if (++calls <= LeaseTable::kMostUploadFailures + 1) throw Unavailable("the link broke");
  };
  ServeBriefly();
  EXPECT_EQ(reports[1].checkpoint().hash(), Sha256(uploaded));
}

TEST_F(AgentTest, HeartbeatsSayWhatARunIsDoing) {
  queue = {JobWithLargeCheckpoints()};
  BlockingQueue<Index> fetch_released;
  BlockingQueue<Index> upload_released;
  on_fetch = [&] { fetch_released.Take({}); };
  on_upload = [&, first = true](const std::stop_token& ending) mutable {
    if (std::exchange(first, false)) upload_released.Take(ending);
  };
  std::vector<v1::Activity> activities;
  Index upload_bytes = 0;
  on_sync = [&](const v1::SyncRequest& request) {
    if (request.runs().empty()) return;
    const v1::RunStatus& status = request.runs(0).status();
    if (activities.empty() || activities.back() != status.activity())
      activities.push_back(status.activity());
    if (status.activity() == v1::ACTIVITY_LOADING) fetch_released.Post(0);
    if (!request.runs(0).epochs().empty()) stop.request_stop();
    if (status.activity() == v1::ACTIVITY_UPLOADING && status.upload_bytes() > 0) {
      upload_bytes = status.upload_bytes();
      upload_released.Post(0);
    }
  };
  Serve();
  EXPECT_THAT(activities,
              ElementsAre(v1::ACTIVITY_LOADING, v1::ACTIVITY_TRAINING, v1::ACTIVITY_UPLOADING));
  EXPECT_EQ(upload_bytes, std::ssize(uploaded));
}

TEST_F(AgentTest, LeavingGivesUpOnAnUploadThatHangs) {
  options.drain_limit = Seconds(0.5);
  queue = {JobWithLargeCheckpoints()};
  on_upload = [](const std::stop_token& ending) {
    SleepUntil(After(Clock::now(), std::chrono::hours(1)), ending);
    throw Unavailable("cancelled");
  };
  ServeBriefly();
  EXPECT_TRUE(last_request.leaving());
  EXPECT_FALSE(reports[1].has_checkpoint());
}

TEST_F(AgentTest, LeavingDoesNotWaitForItsRunsIfTheCoordinatorIsGone) {
  WrapChild("exec sleep 3600");
  // Longer than any machine has been up, so that its start must not be taken for a recent upload.
  options.drain_limit = std::chrono::years(50);
  queue = {TinyJob(1, {1})};
  on_sync = [&](const v1::SyncRequest& request) {
    if (request.runs().empty()) return;
    stop.request_stop();
    throw Unavailable("gone");
  };
  Serve();
  EXPECT_TRUE(last_request.leaving());
}

TEST_F(AgentTest, AProcessThatReadsNothingStallsItsRunAndIsReplaced) {
  WrapChild(R"([ -e "$0" ] && exec "$@"; : >"$0"; exec sleep 3600)");
  options.stall_limit = Seconds(2);
  options.profile.set_slots(1);
  queue = {TinyJob(1, {1}), TinyJob(2, {1})};
  queue.front().mutable_checkpoint()->mutable_data()->resize(10'000'000);  // Fills the socket.
  Serve();
  EXPECT_EQ(reports[1].mishap(), v1::RunReport::MISHAP_STALLED);
  EXPECT_THAT(reports[1].error(), HasSubstr("--stall-seconds"));
  EXPECT_THAT(EpochsOf(reports[2]), ElementsAre(1));
}

TEST_F(AgentTest, ARefusalEndsTheWorker) {
  on_sync = [](const v1::SyncRequest& /*request*/) { throw BadInput("too old"); };
  EXPECT_THAT([&] { Serve(); }, ThrowsFailure("refused this worker: too old"));
}

Index ResidentPages(const std::string& process) {
  Index size = 0;
  Index resident = 0;
  std::ifstream("/proc/" + process + "/statm") >> size >> resident;
  return resident;
}

TEST_F(AgentTest, MemoryStaysFlatOverTenThousandRuns) {
  WrapChild(R"(echo $$ >"$0"; exec "$@")");
  options.profile.set_slots(50);  // A queue in the child, so that the test waits for fewer answers.
  for (Index run = 0; run < 11'000; ++run) queue.push_back(TinyJob(run, {1}));
  std::vector<Index> pages;
  on_sync = [&](const v1::SyncRequest& /*request*/) {
    if (std::ssize(queue) > (pages.empty() ? 10'000 : 0) || pages.size() == 2) return;
    std::string child;
    std::ifstream(folder / "note") >> child;
    pages.push_back(ResidentPages(child));
  };
  Serve();
  ASSERT_EQ(pages.size(), 2);
  EXPECT_GT(pages[0], 0);
  EXPECT_LT(pages[1] - pages[0], 250);  // 100 bytes a run.
}

}  // namespace
}  // namespace trawl::worker
