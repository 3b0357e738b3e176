#include "worker/programs/metrics_file.h"

#include <gmock/gmock.h>

#include <fstream>

#include "common/os/scratch_folder.h"

namespace trawl::worker {
namespace {

using testing::ElementsAre;

class MetricsFileTest : public testing::Test {
 public:
  void Append(const std::string& text) const { std::ofstream(path, std::ios::app) << text; }

  ScratchFolder folder;
  std::filesystem::path path = folder.path() / "metrics";
  MetricsFile file{path};
  std::vector<std::string> lines;
  MetricsFile::Reader read = [this](std::string_view line) { lines.emplace_back(line); };
};

TEST_F(MetricsFileTest, ALineIsReadOnceItIsWhole) {
  Append("a\n\nb");
  file.Follow(read);
  EXPECT_THAT(lines, ElementsAre("a"));
  Append("c\nd");
  file.Finish(read);
  EXPECT_THAT(lines, ElementsAre("a", "bc", "d"));
}

TEST_F(MetricsFileTest, AFileThatIsOverwrittenIsReadFromItsStart) {
  Append("1\n");
  file.Follow(read);
  std::ofstream(path) << "2\n";
  file.Follow(read);
  EXPECT_THAT(lines, ElementsAre("1", "2"));
}

TEST_F(MetricsFileTest, ALongLineIsCutAndLaterLinesAreStillRead) {
  Append(std::string(5 * MetricsFile::kLongestLine, 'x') + "\na\n");
  for (int turn = 0; turn < 8; ++turn) file.Follow(read);
  EXPECT_THAT(lines, ElementsAre(testing::SizeIs(MetricsFile::kLongestLine), "a"));
}

}  // namespace
}  // namespace trawl::worker
