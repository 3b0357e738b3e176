#include "common/model/checkpoint.h"
#include "common/model/weights.h"
#include "tests/fuzz/refusals.h"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  trawl::testing::AcceptOrRefuse(data, size,
                                 [](std::string_view bytes) { trawl::ReadWeightsOutline(bytes); });
  return trawl::testing::AcceptOrRefuse(data, size, [](std::string_view bytes) {
    trawl::ReadCheckpointPosition(bytes);
    trawl::DecodeCheckpoint(trawl::WeightsLayout({.body = {.layers = {{1}}}}), bytes);
  });
}
