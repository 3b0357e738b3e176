#include "common/dataset/stored_data.h"

#include "common/dataset/examples.h"
#include "common/dataset/series.h"

namespace trawl {

std::unique_ptr<TrainingData> LoadTrainingData(std::string_view bytes) {
  if (IsCorpus(bytes)) return std::make_unique<Examples>(DecodeCorpus(bytes));
  return std::make_unique<Series>(DecodeDataset(bytes));
}

}  // namespace trawl
