#include "worker/programs/program_text.h"

#include <gtest/gtest.h>

namespace trawl::worker {
namespace {

ProgramText Text(std::string_view code) { return {"", {.files = {{"train.py", code}}}}; }

TEST(ProgramText, OnlyALineThatPrintsAssignsTheMetric) {
  for (const char* code :
       {R"(print(f"epoch={n} loss={x}"))", R"(print(json.dumps({"loss": x})))", "echo loss=$x"}) {
    EXPECT_TRUE(Text(code).AssignsMetric("loss")) << code;
  }
  for (const char* code : {"print(1)\nmodel.compile(loss='mse')", R"(print(f"val_loss={x}"))",
                           R"(bar.set_description(f"loss={x}"))", R"(print({"loss": x}))"}) {
    EXPECT_FALSE(Text(code).AssignsMetric("loss")) << code;
  }
}

TEST(ProgramText, ANameInQuotesIsLoggedUnlessItIsPrinted) {
  EXPECT_TRUE(Text("self.log('val/loss', x)").LogsMetric("val/loss"));
  EXPECT_FALSE(Text(R"(print(json.dumps({"loss": x})))").LogsMetric("loss"));
}

}  // namespace
}  // namespace trawl::worker
