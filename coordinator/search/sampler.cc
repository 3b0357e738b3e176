#include "coordinator/search/sampler.h"

#include "common/spec/spec.h"
#include "coordinator/search/grid_sampler.h"
#include "coordinator/search/list_sampler.h"
#include "coordinator/search/random_sampler.h"

namespace trawl::coordinator {

std::unique_ptr<Sampler> MakeSampler(const v1::Spec& spec) {
  if (!spec.points().empty()) return std::make_unique<ListSampler>(spec);
  if (spec.method() != v1::METHOD_GRID) {
    return std::make_unique<RandomSampler>(Space(spec), PointCount(spec), spec.seed());
  }
  return std::make_unique<GridSampler>(Space(spec), PointCount(spec));
}

}  // namespace trawl::coordinator
