#include "coordinator/service/loop.h"

#include <gmock/gmock.h>

#include <future>
#include <latch>
#include <stdexcept>
#include <utility>

#include "common/base/integers.h"
#include "tests/support/errors.h"

namespace trawl::coordinator {
namespace {

constexpr Seconds kForever{3600};

// A store of one number.
class LoopTest : public testing::Test {
 protected:
  void Commit() {
    if (value == committed) return;
    if (disk_full) throw std::runtime_error("disk full");
    committed = value;
    ++syncs;
  }

  Index value = 0;
  Index committed = 0;
  Index syncs = 0;
  Index openings = 0;
  bool disk_full = false;
  Loop loop{{.commit = [this] { Commit(); },
             .roll_back = [this] { value = committed; },
             .tick = [] {},
             .tick_interval = kForever,
             .openings = [this] { return std::exchange(openings, 0); }}};
};

TEST_F(LoopTest, WorkThatWaitsTogetherSharesOneCommitAndIsAnsweredAfterIt) {
  std::latch queued(1);
  std::latch answered(10);
  loop.Post([&] { queued.wait(); }, [](const std::exception_ptr&) {});
  for (int i = 0; i < 10; ++i) {
    loop.Post([&] { ++value; },
              [&](const std::exception_ptr&) {
                EXPECT_EQ(committed, 10);
                answered.count_down();
              });
  }
  queued.count_down();
  answered.wait();
  EXPECT_EQ(loop.Call([&] { return syncs; }), 1);
}

TEST_F(LoopTest, ALongQueueIsCommittedInGroupsOfALimitedSize) {
  constexpr Index kCalls = 3 * Loop::kLargestGroup;
  std::latch queued(1);
  std::latch answered(kCalls);
  for (Index i = 0; i < kCalls; ++i) {
    const auto work = [&] {
      queued.wait();
      ++value;
    };
    loop.Post(work, [&](const std::exception_ptr&) { answered.count_down(); });
  }
  queued.count_down();
  answered.wait();
  EXPECT_EQ(loop.Call([&] { return syncs; }), 3);
}

TEST_F(LoopTest, AFailedCommitIsUndoneAndTheLoopRecovers) {
  loop.Call([&] { disk_full = true; });
  EXPECT_THAT([&] { loop.Call([&] { ++value; }); },
              ThrowsError(Error::Kind::kUnavailable, "disk full"));
  loop.Call([&] { disk_full = false; });
  EXPECT_EQ(loop.Call([&] { return ++value; }), 1);
}

TEST_F(LoopTest, AReadSeesOnlyWhatIsOnDiskAndOutlivesAFailedCommit) {
  loop.Call([&] { disk_full = true; });
  loop.Post([&] { ++value; }, [](const std::exception_ptr& error) { EXPECT_TRUE(error); });
  EXPECT_EQ(loop.Read([&] { return value; }), 0);
}

TEST_F(LoopTest, ThoseInLineAreAskedOnlyWhileThereAreOpenings) {
  Index asked = 0;
  Index woken = 0;
  const auto ready = [&] {
    ++asked;
    return value > 0;
  };
  for (int i = 0; i < 10; ++i) {
    loop.AwaitInLine(ready, kForever, [&](const std::exception_ptr&) { ++woken; });
  }
  loop.Call([] {});
  loop.Call([&] { ++value; });
  EXPECT_EQ(loop.Call([&] { return asked; }), 10);
  loop.Call([&] { openings = 2; });
  EXPECT_EQ(loop.Call([&] { return std::pair(asked, woken); }), std::pair(Index{12}, Index{2}));
  loop.EndWaits();
  loop.Call([] {});
}

TEST_F(LoopTest, WorkThatFailsHalfWayIsUndone) {
  const auto half = [&] {
    ++value;
    throw Failure("half way");
  };
  EXPECT_THAT([&] { loop.Call(half); }, ThrowsError(Error::Kind::kUnavailable, "half way"));
  EXPECT_EQ(loop.Call([&] { return value; }), 0);
}

TEST_F(LoopTest, BadInputFailsAlone) {
  loop.Post([&] { ++value; }, [](const std::exception_ptr& error) { EXPECT_FALSE(error); });
  EXPECT_THAT([&] { loop.Call([] { throw BadInput("no"); }); }, ThrowsBadInput("no"));
  EXPECT_EQ(loop.Call([&] { return committed; }), 1);
}

TEST_F(LoopTest, AWaitEndsWithTheCommitThatSatisfiesIt) {
  std::promise<Index> seen;
  loop.Await([&] { return value == 2; }, kForever,
             [&](const std::exception_ptr&) { seen.set_value(committed); });
  for (int i = 0; i < 3; ++i) loop.Call([&] { ++value; });
  EXPECT_EQ(seen.get_future().get(), 2);
}

TEST_F(LoopTest, AWaitSucceedsAtItsTimeoutAndFailsAtShutdown) {
  loop.Wait([] { return false; }, Seconds(0));
  loop.EndWaits();
  EXPECT_THAT([&] { loop.Wait([] { return false; }, kForever); },
              ThrowsError(Error::Kind::kUnavailable, "shutting down"));
}

}  // namespace
}  // namespace trawl::coordinator
