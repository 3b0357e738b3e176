#include "client/models/program_logs.h"

#include <gmock/gmock.h>

#include "common/net/limits.h"

namespace trawl::client {
namespace {

TEST(LogStream, GivesEachLineOnceWhileAttemptsComeAndGo) {
  LogStream log;
  EXPECT_EQ(log.Update({}), "");
  EXPECT_EQ(log.Update({"a\nb"}), "a\n");
  EXPECT_EQ(log.Update({"a\nbc\nd", "e\n", "f\n"}),
            "bc\nd\n--- started again\ne\n--- started again\nf\n");
  EXPECT_EQ(log.Update({"e\n", "f\ng\n", "h"}), "g\n--- started again\n");
  EXPECT_EQ(log.Update({"e\n", "f\ng\n", "h"}), "");
  EXPECT_EQ(log.Finish(), "h\n");
}

TEST(LogStream, SaysWhenALogHasMovedPastWhatWasSeen) {
  LogStream log;
  log.Update({"a\n"});
  EXPECT_EQ(log.Update({std::string(kMostLogBytes, 'b')}), "--- some lines were missed\n");
}

}  // namespace
}  // namespace trawl::client
