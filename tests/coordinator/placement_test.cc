#include <gmock/gmock.h>

#include <cmath>
#include <string>
#include <vector>

#include "common/base/random.h"
#include "common/model/cost.h"
#include "common/spec/engines.h"
#include "coordinator/planner/planner.h"
#include "tests/coordinator/scheduler_fixture.h"

namespace trawl::coordinator {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

v1::Spec WithCell(v1::Spec spec, std::string_view cell) {
  v1::Parameter& parameter = *spec.add_parameters();
  parameter.set_name("cell");
  *parameter.mutable_choices()->add_values() = TextValue(cell);
  return spec;
}

// Such as "2 GPU wide".
std::vector<std::string> Briefly(const auto& subject) {
  std::vector<std::string> lines;
  for (const v1::Placement& placement : subject.placements()) {
    lines.push_back(Concat(placement.runs(), placement.gpu() ? " GPU " : " CPU ",
                           placement.reason().substr(0, placement.reason().find(' '))));
  }
  return lines;
}

class PlacementTest : public SchedulerTest {
 protected:
  void Connect() {
    Sync(cores);
    Sync(card);
  }

  v1::WorkerProfile cores = Cores("cores", 2);
  v1::WorkerProfile card = Card("card", 2);
};

TEST_F(PlacementTest, GpusWorkFromTheWidestDownAndCoresFromTheNarrowestUp) {
  Connect();
  const std::string id = Submit(Grid({16, 32, 64, 128, 256, 512}, {1}));
  EXPECT_THAT(Briefly(scheduler->Describe(id)), UnorderedElementsAre("2 CPU narrow", "4 GPU wide"));
  const v1::SyncResponse on_cores = Sync(cores);
  const v1::SyncResponse on_card = Sync(card);
  EXPECT_THAT(GrantedNeurons(on_cores), ElementsAre(16, 32));
  EXPECT_THAT(GrantedNeurons(on_card), ElementsAre(512, 256));
  EXPECT_EQ(on_cores.training_jobs(0).engine(), v1::ENGINE_NATIVE);
  EXPECT_EQ(on_card.training_jobs(0).engine(), v1::ENGINE_LIBTORCH);

  Restart();
  Sync(cores, {Epochs(on_cores.training_jobs(0), {0.5})});
  Sync(card, {Epochs(on_card.training_jobs(0), {0.1})});
  EXPECT_EQ(Trials(id).at(0).engine(), v1::ENGINE_LIBTORCH);
  EXPECT_EQ(Trials(id).at(1).engine(), v1::ENGINE_NATIVE);
}

TEST_F(PlacementTest, ItFollowsTheSpeedsThatWereMeasured) {
  card.mutable_speed()->set_seconds_per_cost(1e-9);
  Connect();
  Submit(Grid({512}, {1}));
  EXPECT_THAT(GrantedNeurons(Sync(card)), IsEmpty());
  EXPECT_THAT(GrantedNeurons(Sync(cores)), ElementsAre(512));
}

TEST_F(PlacementTest, ACoreTakesAWideRunOnlyIfTheGpusQueueIsLongerStill) {
  Connect();
  const std::string few = Submit(Grid({510, 511, 512}, {1}));
  EXPECT_THAT(GrantedNeurons(Sync(cores)), IsEmpty());
  EXPECT_EQ(scheduler->TakeCensus().idle_slots.placement, 2);
  scheduler->Cancel(few);

  v1::Spec many = Grid({512}, {1});
  AddRange(many, "clip_norm", v1::Range::DISTRIBUTION_INT_UNIFORM, 1, 100);
  Submit(many);
  EXPECT_THAT(GrantedNeurons(Sync(cores)), ElementsAre(512, 512));
}

TEST_F(PlacementTest, WhatCudnnCannotDoOrTheSpecForbidsStaysOnTheNativeEngine) {
  Connect();
  v1::Spec native = Grid({512}, {1});
  native.set_engine(v1::ENGINE_NATIVE);
  const std::string peepholes = Submit(WithCell(Grid({512}, {1}), "peephole_lstm"));
  Submit(native);
  EXPECT_THAT(scheduler->Describe(peepholes).placements(0).reason(), HasSubstr("peepholes"));
  EXPECT_THAT(GrantedNeurons(Sync(card)), IsEmpty());
  EXPECT_THAT(GrantedNeurons(Sync(cores)), ElementsAre(512, 512));
}

TEST_F(PlacementTest, AGpuLeavesNoRunToCoresThatLackTheLibtorchThatItNeeds) {
  cores.add_labels(kNoLibtorchLabel);
  Connect();
  v1::Spec spec = Grid({8}, {1});
  spec.set_engine(v1::ENGINE_LIBTORCH);
  EXPECT_THAT(scheduler->Describe(Submit(spec)).placements(0).reason(), HasSubstr("LibTorch"));
  Submit(Grid({9}, {1}));
  EXPECT_THAT(GrantedNeurons(Sync(card)), ElementsAre(8));
  EXPECT_THAT(GrantedNeurons(Sync(cores)), ElementsAre(9));
}

TEST_F(PlacementTest, CoresOnStandbyTakeOnlyWhatTheirGpuCannot) {
  v1::Point point;
  (*point.mutable_values())["neurons"] = IntegerValue(1024);
  card = Card("card", 1, GpuMemoryBytes(MakeRecipe(point, kShape, 0)) - 1);
  cores.set_standby_for_gpu_bytes(card.memory_bytes());
  Submit(Grid({8, 9, 1024}, {1}));
  EXPECT_THAT(GrantedNeurons(Sync(cores)), ElementsAre(1024));
  EXPECT_THAT(GrantedNeurons(Sync(card)), ElementsAre(9));
}

TEST_F(PlacementTest, ARunThatOutgrowsAGpuGoesOnOnACoreAtNoCost) {
  Connect();
  const std::string id = Submit(Grid({512}, {3}));
  const v1::TrainingJob job = Take(card);
  v1::RunReport report = Mishap(Epochs(job, {1}), v1::RunReport::MISHAP_OUT_OF_GPU_MEMORY);
  *report.mutable_checkpoint() = CheckpointAfter(job, 1);
  EXPECT_THAT(GrantedNeurons(Sync(card, {report})), IsEmpty());
  EXPECT_THAT(scheduler->Describe(id).placements(0).reason(), HasSubstr("out of memory"));
  Take(cores);
  scheduler->NoteCommit();
  EXPECT_EQ(scheduler->TakeCensus().counts.runs_retried, 0);
}

TEST_F(PlacementTest, AStragglerMovesToAGpuThatJoinsAndBackWhenThatLeaves) {
  Submit(Grid({8, 128}, {5}));
  const v1::SyncResponse jobs = Sync(cores);
  const std::vector heartbeats{Heartbeat(jobs.training_jobs(0)), Heartbeat(jobs.training_jobs(1))};
  for (int i = 0; i < 2; ++i) {
    EXPECT_FALSE(Sync(cores, heartbeats).verdicts(0).yield());
    Sync(card);
    Pass(Shares::kTimeSlice / 2);
  }
  const v1::SyncResponse verdicts = Sync(cores, heartbeats);
  EXPECT_TRUE(verdicts.verdicts(0).yield());
  EXPECT_FALSE(verdicts.verdicts(1).yield());

  EXPECT_THAT(GrantedNeurons(Sync(
                  cores, {Mishap(heartbeats[0], v1::RunReport::MISHAP_YIELDED), heartbeats[1]})),
              IsEmpty());
  const v1::TrainingJob moved = Take(card);
  v1::SyncRequest goodbye = Request(card, {Heartbeat(moved)});
  goodbye.set_leaving(true);
  Sync(goodbye);
  EXPECT_EQ(Neurons(Take(cores, {heartbeats[1]}).point()), 128);
}

TEST_F(PlacementTest, NoRunIsLeftByEveryWorkerToAnother) {
  const Random random(0);
  for (Index seed = 0; seed < 2000; ++seed) {
    Index rolls = 0;
    const auto roll = [&](double most) { return most * random.Fork(seed).Uniform(rolls++); };
    const Needs needs{.cpu_bytes = 1 + roll(99), .gpu_bytes = 1 + roll(99), .step_cost = roll(1e8)};
    std::vector profiles{Cores("a", 1), Cores("b", 2), Card("c", 3), Card("d", 4)};
    Pools pools;
    for (v1::WorkerProfile& profile : profiles) {
      profile.set_memory_bytes(1 + static_cast<Index>(roll(99)));
      profile.mutable_speed()->set_seconds_per_cost(roll(1e-11));
      pools.Add(profile, 0);
    }
    bool fits = false;
    bool taken = false;
    for (const v1::WorkerProfile& profile : profiles) {
      Room room = Room::Whole(profile);
      fits = fits || room.Takes(needs, 1);
      room.rival = pools.RivalOf(room.device);
      taken = taken || room.Takes(needs, 1);
    }
    ASSERT_EQ(taken, fits) << "seed " << seed;
  }
}

TEST(PlannerWithGpus, SaysWhereRunsGoAndCountsOnBothKinds) {
  const Planner planner(Grid({16, 512}, {10}), kShape, HUGE_VAL);
  TimedWorker timed{.profile = Cores("cores", 1)};
  for (const v1::TimingJob job = planner.TimingJob(); const v1::Point& point : job.points()) {
    timed.report.add_timings()->set_train_seconds_per_window(
        2e-11 * TrainingCost(MakeRecipe(point, kShape, 0)));
  }
  const v1::PlanSweepResponse alone = planner.Plan({{timed}});
  const v1::PlanSweepResponse mixed = planner.Plan({{timed}}, {{Card("card", 1)}});
  EXPECT_THAT(Briefly(alone), IsEmpty());
  EXPECT_THAT(Briefly(mixed), ElementsAre("1 GPU wide", "1 CPU narrow"));
  EXPECT_EQ(mixed.gpus(), 1);
  EXPECT_NEAR(alone.seconds() / mixed.seconds(), 20, 3);
}

}  // namespace
}  // namespace trawl::coordinator
