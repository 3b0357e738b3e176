#include "worker/runner/training_process.h"

#include <gmock/gmock.h>

#include <latch>
#include <map>
#include <thread>
#include <utility>

#include "common/spec/recipes.h"
#include "tests/worker/runner/jobs.h"
#include "tests/worker/training/scripted_engine.h"
#include "worker/runner/message_socket.h"
#include "worker/runner/protocol.h"

namespace trawl::worker {
namespace {

using testing::ElementsAre;
using testing::Pair;

// Delivers the data set if it is wanted, and returns the mishaps of the next runs to end, by run.
std::map<Index, EndReason> AwaitEndings(MessageSocket& socket, Index count) {
  std::map<Index, EndReason> endings;
  for (News news; std::ssize(endings) < count && socket.Receive(news); news.Clear()) {
    if (news.has_wanted_dataset()) {
      Orders orders;
      orders.mutable_delivery()->set_hash(news.wanted_dataset());
      orders.mutable_delivery()->set_dataset(SawtoothDataset());
      socket.Send(orders);
    }
    for (const v1::LeaseId& ended : news.ended()) {
      for (const v1::RunReport& report : news.runs()) {
        if (report.lease().run() == ended.run()) endings[ended.run()] = report.mishap();
      }
    }
  }
  return endings;
}

TEST(TrainingProcessTest, RunsThatWaitBehindALongOneAreHandedBackBeforeItEnds) {
  std::latch may_step(1);
  const Script script{.on_step = [&](Index /*step*/) { may_step.wait(); }};
  const EngineFactory make_engine = [&](v1::Engine, const Recipe& recipe, const TrainingData&,
                                        CorePool&) {
    return std::make_unique<ScriptedEngine>(recipe, script);
  };
  std::pair<Descriptor, Descriptor> ends = MakeSocketPair();
  const std::jthread process(
      [&] { ServeAgent(std::move(ends.second), {.cores = 1}, Seconds(3600), make_engine); });
  MessageSocket socket(std::move(ends.first));

  Orders orders;
  for (const Index run : {1, 2, 3}) *orders.add_training_jobs() = TinyJob(run, {1});
  socket.Send(orders);
  EXPECT_THAT(AwaitEndings(socket, 2), ElementsAre(Pair(2, v1::RunReport::MISHAP_YIELDED),
                                                   Pair(3, v1::RunReport::MISHAP_YIELDED)));
  may_step.count_down();
  EXPECT_THAT(AwaitEndings(socket, 1), ElementsAre(Pair(1, v1::RunReport::MISHAP_UNSPECIFIED)));
}

}  // namespace
}  // namespace trawl::worker
