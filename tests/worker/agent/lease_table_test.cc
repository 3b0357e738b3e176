#include "worker/agent/lease_table.h"

#include <gmock/gmock.h>

#include "common/net/limits.h"
#include "tests/worker/runner/jobs.h"

namespace trawl::worker {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

v1::WorkerProfile OneSlot() {
  v1::WorkerProfile profile;
  profile.set_slots(1);
  return profile;
}

v1::SyncResponse Answer() {
  v1::SyncResponse response;
  response.set_lease_seconds(30);
  return response;
}

// The table holds a run with trials at epochs 2 and 4, and sends about 1,000 bytes at a time.
class LeaseTableTest : public testing::Test {
 public:
  LeaseTableTest() { Grant(job); }

  Orders Grant(const v1::TrainingJob& granted) {
    v1::SyncResponse response = Answer();
    *response.add_training_jobs() = granted;
    return Sync(response);
  }

  // Starts again with a table that holds only a program, whose job has no trial epochs.
  void GrantProgram() {
    v1::WorkerProfile profile = OneSlot();
    profile.set_allows_commands(true);
    leases = LeaseTable(profile);
    job = TinyJob(7, {});
    job.mutable_program();
    Grant(job);
  }

  Orders Sync(const v1::SyncResponse& response = Answer()) {
    return leases.Apply(leases.NextRequest(), response);
  }

  v1::SyncResponse Verdict(bool stop) const {
    v1::SyncResponse response = Answer();
    v1::SyncResponse::Verdict& verdict = *response.add_verdicts();
    *verdict.mutable_lease() = job.lease();
    *verdict.mutable_cutoff() = job.cutoff();
    verdict.set_stop(stop);
    return response;
  }

  void Train(std::initializer_list<Index> epochs, Index weights_bytes = 0) {
    News news;
    v1::RunReport& report = *news.add_runs();
    *report.mutable_lease() = job.lease();
    for (const Index number : epochs) {
      v1::EpochReport& epoch = *report.add_epochs();
      epoch.set_epoch(number);
      epoch.mutable_weights()->resize(weights_bytes);
      epoch.set_weights_hash(std::to_string(number));
    }
    leases.Record(news);
  }

  void Save(const std::string& hash, Index bytes,
            EndReason reason = v1::RunReport::MISHAP_UNSPECIFIED) {
    News news;
    v1::RunReport& report = *news.add_runs();
    *report.mutable_lease() = job.lease();
    report.mutable_checkpoint()->set_hash(hash);
    report.mutable_checkpoint()->mutable_data()->resize(bytes);
    report.set_mishap(reason);
    leases.Record(news);
  }

  Upload NextUpload() { return leases.NextUpload().value_or(Upload()); }

  v1::RunReport NextReport() { return leases.NextRequest().runs().at(0); }

  v1::TrainingJob job = TinyJob(7, {2, 4});
  LeaseTable leases{OneSlot(), 1000};
};

TEST_F(LeaseTableTest, ALeaseThatIsStoppedAndGrantedInOneAnswerIsDeclined) {
  v1::SyncResponse response = Verdict(/*stop=*/true);
  *response.add_training_jobs() = job;
  EXPECT_THAT(Sync(response).training_jobs(), IsEmpty());
  EXPECT_THAT(leases.NextRequest().runs(), IsEmpty());
}

TEST_F(LeaseTableTest, EpochsAreSentAgainUntilAnAnswerComes) {
  Train({1});
  const v1::SyncRequest lost = leases.NextRequest();
  Train({2});
  const v1::SyncRequest answered = leases.NextRequest();
  EXPECT_GT(answered.sequence(), lost.sequence());
  EXPECT_THAT(EpochsOf(answered.runs(0)), ElementsAre(1, 2));
  Train({3});
  leases.Apply(answered, Answer());
  EXPECT_THAT(EpochsOf(NextReport()), ElementsAre(3));
}

TEST_F(LeaseTableTest, ARunHoldsItsSlotUntilItsLastEpochIsAcknowledged) {
  const v1::SyncRequest earlier = leases.NextRequest();
  Train({1, 2, 3, 4});
  leases.Apply(earlier, Answer());
  EXPECT_FALSE(leases.HasRoom());
  Sync();
  EXPECT_TRUE(leases.HasRoom());
}

TEST_F(LeaseTableTest, ABacklogGoesInPiecesAndTheCrashWithTheLast) {
  Train({1, 2, 3}, 600);
  leases.RecordCrash("why");
  EXPECT_THAT(EpochsOf(NextReport()), ElementsAre(1, 2));
  EXPECT_EQ(NextReport().mishap(), v1::RunReport::MISHAP_UNSPECIFIED);
  Sync();
  EXPECT_THAT(EpochsOf(NextReport()), ElementsAre(3));
  EXPECT_EQ(NextReport().mishap(), v1::RunReport::MISHAP_CRASHED);
  EXPECT_EQ(NextReport().error(), "why");
}

TEST_F(LeaseTableTest, ACrashDuringARequestIsStillReported) {
  const v1::SyncRequest earlier = leases.NextRequest();
  leases.RecordCrash("why");
  leases.Apply(earlier, Answer());
  EXPECT_EQ(NextReport().mishap(), v1::RunReport::MISHAP_CRASHED);
}

TEST_F(LeaseTableTest, ACrashIsNotBlamedOnARunThatHadEnded) {
  Train({1, 2, 3, 4});
  leases.RecordCrash("why");
  EXPECT_EQ(NextReport().mishap(), v1::RunReport::MISHAP_UNSPECIFIED);
}

TEST_F(LeaseTableTest, LateNewsOfAStoppedLeaseIsNotCreditedToTheNextOne) {
  EXPECT_TRUE(Sync(Verdict(true)).verdicts().at(0).stop());
  v1::TrainingJob again = job;
  again.mutable_lease()->set_number(2);
  Grant(again);
  Train({1});
  EXPECT_EQ(NextReport().lease().number(), 2);
  EXPECT_THAT(EpochsOf(NextReport()), IsEmpty());
}

TEST_F(LeaseTableTest, OnlyWhatIsNewBecomesAnOrder) {
  EXPECT_EQ(Grant(job).training_jobs_size(), 0);
  EXPECT_EQ(Sync(Verdict(false)).verdicts_size(), 0);
  job.mutable_cutoff()->set_value(0);
  EXPECT_EQ(Sync(Verdict(false)).verdicts_size(), 1);
  EXPECT_EQ(Sync(Verdict(false)).verdicts_size(), 0);
}

TEST_F(LeaseTableTest, TheMoreUrgentTheNewsTheSoonerTheSync) {
  Train({1});
  const Seconds busy = leases.SyncInterval();
  EXPECT_LE(busy.count(), 0.5);
  Train({2});
  EXPECT_LT(leases.SyncInterval(), busy);
  Train({3, 4});
  EXPECT_EQ(leases.SyncInterval().count(), 0);
  Sync();
  EXPECT_EQ(leases.SyncInterval().count(), 10);
}

TEST_F(LeaseTableTest, OnlyTheNewestCheckpointIsSentUntilAnAnswerComes) {
  Save("a", 10);
  Save("b", 10);
  const v1::SyncRequest earlier = leases.NextRequest();
  EXPECT_EQ(earlier.runs(0).checkpoint().hash(), "b");
  Save("c", kMostInlineBytes);
  leases.Apply(earlier, Answer());
  EXPECT_EQ(NextReport().checkpoint().data().size(), kMostInlineBytes);
  EXPECT_FALSE(leases.NextUpload());
  Sync();
  EXPECT_FALSE(NextReport().has_checkpoint());
}

TEST_F(LeaseTableTest, ACheckpointNeverOvertakesItsEpochs) {
  Train({1, 2, 3}, 600);
  Save("a", 10);
  EXPECT_FALSE(NextReport().has_checkpoint());
  Sync();
  EXPECT_THAT(EpochsOf(NextReport()), ElementsAre(3));
  EXPECT_EQ(NextReport().checkpoint().hash(), "a");
}

TEST_F(LeaseTableTest, ALargeCheckpointIsNamedOnlyOnceUploadedAndAYieldWaitsForIt) {
  Save("a", kMostInlineBytes + 1);
  Upload first = NextUpload();
  Save("b", kMostInlineBytes + 1);
  Save("c", kMostInlineBytes + 1, v1::RunReport::MISHAP_YIELDED);
  EXPECT_FALSE(leases.NextUpload());
  EXPECT_FALSE(NextReport().has_checkpoint());
  EXPECT_GT(leases.SyncInterval().count(), 0);

  leases.RecordUpload(std::move(first), true);
  EXPECT_EQ(NextReport().checkpoint().hash(), "a");
  EXPECT_EQ(NextReport().mishap(), v1::RunReport::MISHAP_UNSPECIFIED);
  Sync();
  leases.RecordUpload(NextUpload(), false);
  EXPECT_FALSE(leases.Settled());
  leases.RecordUpload(NextUpload(), true);
  EXPECT_EQ(NextReport().checkpoint().hash(), "c");
  EXPECT_EQ(NextReport().checkpoint().data(), "");
  EXPECT_EQ(NextReport().mishap(), v1::RunReport::MISHAP_YIELDED);
}

TEST_F(LeaseTableTest, ACheckpointThatCannotBeUploadedDoesNotHoldItsSlot) {
  Save("a", kMostInlineBytes + 1, v1::RunReport::MISHAP_YIELDED);
  for (Index i = 0; i < LeaseTable::kMostUploadFailures; ++i)
    leases.RecordUpload(NextUpload(), false);
  EXPECT_FALSE(NextReport().has_checkpoint());
  Sync();
  EXPECT_TRUE(leases.HasRoom());
}

TEST_F(LeaseTableTest, ARunThatEndsWellDropsItsCheckpoints) {
  Save("a", kMostInlineBytes + 1);
  Upload upload = NextUpload();
  Train({1, 2, 3, 4});
  EXPECT_TRUE(leases.Settled());
  leases.RecordUpload(std::move(upload), true);
  EXPECT_FALSE(NextReport().has_checkpoint());
}

TEST_F(LeaseTableTest, LargeWeightsAreUploadedBeforeTheirEpochHoweverOftenThatFails) {
  Train({1});
  Train({2}, kMostInlineBytes + 1);
  Train({3, 4});
  for (Index i = 0; i < 2 * LeaseTable::kMostUploadFailures; ++i) {
    leases.RecordUpload(NextUpload(), false);
  }
  EXPECT_THAT(EpochsOf(NextReport()), ElementsAre(1));
  Sync();
  EXPECT_FALSE(leases.HasRoom());
  EXPECT_GT(leases.SyncInterval().count(), 0.1);

  const Upload upload = NextUpload();
  EXPECT_EQ(upload.data.size(), kMostInlineBytes + 1);
  leases.RecordUpload(upload, true);
  ASSERT_THAT(EpochsOf(NextReport()), ElementsAre(2, 3, 4));
  EXPECT_EQ(NextReport().epochs(0).weights_hash(), "2");
  EXPECT_EQ(NextReport().epochs(0).weights(), "");
}

TEST_F(LeaseTableTest, WeightsThatWaitGiveWayToTheRunsBetterOnes) {
  Train({1, 2, 3}, kMostInlineBytes + 1);
  Save("after epoch 0", 10);
  const v1::RunReport report = NextReport();
  ASSERT_THAT(EpochsOf(report), ElementsAre(1, 2));
  EXPECT_EQ(report.epochs(1).weights_hash(), "");
  EXPECT_TRUE(report.has_checkpoint());
  EXPECT_EQ(NextUpload().hash, "3");
}

TEST_F(LeaseTableTest, AnUploadBecomesObsoleteWhenItsRunFinishes) {
  Save("a", kMostInlineBytes + 1);
  NextUpload();
  EXPECT_FALSE(leases.UploadIsObsolete());
  Train({1, 2, 3, 4});
  EXPECT_TRUE(leases.UploadIsObsolete());
}

TEST_F(LeaseTableTest, AProgramsLongBacklogArrivesInOrderBeforeItsCheckpointAndYield) {
  constexpr Index kEpochs = (3 * LeaseTable::kMostEpochsInMemory) + 7;
  GrantProgram();
  for (Index epoch = 1; epoch <= kEpochs; ++epoch) Train({epoch});
  Save("a", 10, v1::RunReport::MISHAP_YIELDED);

  Index arrived = 0;
  while (!leases.HasRoom()) {
    const v1::SyncRequest request = leases.NextRequest();
    const v1::RunReport& report = request.runs(0);
    for (const Index epoch : EpochsOf(report)) ASSERT_EQ(epoch, ++arrived);
    EXPECT_EQ(report.has_checkpoint(), arrived == kEpochs);
    EXPECT_EQ(report.mishap() == v1::RunReport::MISHAP_YIELDED, arrived == kEpochs);
    leases.Apply(request, Answer());
  }
  EXPECT_EQ(arrived, kEpochs);
}

TEST_F(LeaseTableTest, AProgramHoldsItsSlotUntilAnEpochSaysThatItIsTheLast) {
  GrantProgram();
  Train({1, 2});
  EXPECT_THAT(EpochsOf(NextReport()), ElementsAre(1, 2));
  Sync();
  EXPECT_FALSE(leases.HasRoom());

  News news;
  v1::RunReport& report = *news.add_runs();
  *report.mutable_lease() = job.lease();
  report.add_epochs()->set_epoch(3);
  report.mutable_epochs(0)->set_last(true);
  leases.Record(news);
  EXPECT_THAT(EpochsOf(NextReport()), ElementsAre(3));
  Sync();
  EXPECT_TRUE(leases.HasRoom());
}

TEST_F(LeaseTableTest, AModelWithNoTrialDoesNotHoldItsSlot) {
  leases = LeaseTable(OneSlot());
  Grant(TinyJob(7, {}));
  Sync();
  EXPECT_TRUE(leases.HasRoom());
}

TEST_F(LeaseTableTest, ALostLeasesUploadsAreDroppedAndTheNextWaitsForTheOneThatIsOut) {
  Save("a", kMostInlineBytes + 1);
  Upload lost = NextUpload();
  Save("b", kMostInlineBytes + 1);
  Sync(Verdict(/*stop=*/true));
  EXPECT_TRUE(leases.UploadIsObsolete());
  job.mutable_lease()->set_number(2);
  Grant(job);
  Save("c", kMostInlineBytes + 1);
  EXPECT_FALSE(leases.NextUpload());
  leases.RecordUpload(std::move(lost), false);
  EXPECT_EQ(NextUpload().hash, "c");
  EXPECT_FALSE(leases.UploadIsObsolete());
}

TEST_F(LeaseTableTest, ARunIsToldToYieldOnce) {
  v1::SyncResponse response = Verdict(false);
  response.mutable_verdicts(0)->set_yield(true);
  EXPECT_TRUE(Sync(response).verdicts().at(0).yield());
  EXPECT_EQ(Sync(response).verdicts_size(), 0);
  EXPECT_EQ(leases.YieldAll().verdicts_size(), 0);
}

TEST_F(LeaseTableTest, AStallIsBlamedOnTheStalledRunAlone) {
  Grant(TinyJob(8, {1}));
  leases.RecordKill({LeaseKey(job.lease())}, "why");
  const v1::SyncRequest request = leases.NextRequest();
  EXPECT_EQ(request.runs(0).mishap(), v1::RunReport::MISHAP_STALLED);
  EXPECT_EQ(request.runs(0).error(), "why");
  EXPECT_EQ(request.runs(1).mishap(), v1::RunReport::MISHAP_YIELDED);
}

TEST_F(LeaseTableTest, ACrashIsBlamedOnTheRunInTheSlotAndNotOnThoseThatWaitForIt) {
  for (const Index run : {9, 8}) Grant(TinyJob(run, {1}));
  Train({1, 2, 3, 4});
  leases.RecordCrash("why");
  const v1::SyncRequest request = leases.NextRequest();
  EXPECT_EQ(request.runs(0).mishap(), v1::RunReport::MISHAP_UNSPECIFIED);
  EXPECT_EQ(request.runs(1).mishap(), v1::RunReport::MISHAP_YIELDED);
  EXPECT_EQ(request.runs(2).mishap(), v1::RunReport::MISHAP_CRASHED);
}

TEST_F(LeaseTableTest, AResultWaitsForOthersWhileMostRunsInHandAreStillToTrain) {
  for (const Index run : {8, 9}) Grant(TinyJob(run, {1}));
  EXPECT_EQ(leases.busy_slots(), 1);
  Train({1, 2, 3, 4});
  EXPECT_GT(leases.SyncInterval().count(), 0);
  job = TinyJob(8, {1});
  Train({1});
  EXPECT_EQ(leases.SyncInterval().count(), 0);
}

TEST_F(LeaseTableTest, ARunThatIsOutOfGpuMemoryAloneIsReportedAsSuch) {
  Save("a", 10, v1::RunReport::MISHAP_OUT_OF_GPU_MEMORY);
  EXPECT_EQ(NextReport().mishap(), v1::RunReport::MISHAP_OUT_OF_GPU_MEMORY);
}

TEST_F(LeaseTableTest, OneThatIsCrowdedOutLowersTheSlotsUntilItsSweepHasGone) {
  v1::WorkerProfile gpu;
  gpu.set_slots(8);
  leases = LeaseTable(gpu);
  job.mutable_lease()->set_sweep("crowded");
  v1::TrainingJob other = job;
  for (const Index run : {7, 8, 9}) {
    other.mutable_lease()->set_run(run);
    Grant(other);
  }
  Save("a", 10, v1::RunReport::MISHAP_OUT_OF_GPU_MEMORY);
  EXPECT_EQ(NextReport().mishap(), v1::RunReport::MISHAP_YIELDED);
  EXPECT_EQ(leases.NextRequest().worker().slots(), 2);

  leases.RecordKill({}, "");
  Sync();
  EXPECT_EQ(leases.profile().slots(), 2);
  Grant(TinyJob(10, {1}));
  EXPECT_EQ(leases.profile().slots(), 8);
}

TEST_F(LeaseTableTest, ATimingJobThatCrashesIsReportedEmptyOnce) {
  v1::SyncResponse response = Answer();
  response.add_timing_jobs()->set_id(5);
  EXPECT_EQ(Sync(response).timing_jobs_size(), 1);
  EXPECT_EQ(leases.NextRequest().timings_size(), 0);
  leases.RecordCrash("why");
  EXPECT_EQ(leases.NextRequest().timings().at(0).id(), 5);
  Sync();
  EXPECT_EQ(leases.NextRequest().timings_size(), 0);
}

}  // namespace
}  // namespace trawl::worker
