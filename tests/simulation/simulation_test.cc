#include <gtest/gtest.h>

#include <cstdint>
#include <cstdlib>
#include <exception>
#include <string>

#include "tests/simulation/world.h"

namespace trawl::simulation {
namespace {

constexpr std::uint64_t kSeeds = 300;

TEST(Simulation, PromisesHoldUnderFaultsAndSweepsEndOnceTheyStop) {
  const char* const replay = std::getenv("TRAWL_SIMULATION_SEED");
  const std::uint64_t first = replay != nullptr ? std::stoull(replay) : 1;
  const std::uint64_t count = replay != nullptr ? 1 : kSeeds;

  Index resumes = 0;
  Index yields = 0;
  Index refusals = 0;
  Index rescues = 0;
  Index prunings = 0;
  Index grants_ahead = 0;
  for (std::uint64_t seed = first; seed - first < count; ++seed) {
    try {
      World world(seed);
      world.Run();
      resumes += world.referee().resumes();
      yields += world.referee().yields();
      refusals += world.referee().refusals();
      rescues += world.referee().rescues();
      prunings += world.referee().prunings();
      grants_ahead += world.referee().grants_ahead();
    } catch (const std::exception& error) {
      FAIL() << error.what() << "; replay it with TRAWL_SIMULATION_SEED=" << seed;
    }
  }
  if (replay != nullptr) return;
  // Otherwise the faults are too mild to prove anything.
  EXPECT_GT(resumes, Index{kSeeds});
  EXPECT_GT(yields, Index{kSeeds});
  EXPECT_GT(refusals, Index{kSeeds});
  EXPECT_GT(rescues, Index{kSeeds});
  EXPECT_GT(prunings, Index{kSeeds});
  EXPECT_GT(grants_ahead, Index{kSeeds});
}

}  // namespace
}  // namespace trawl::simulation
