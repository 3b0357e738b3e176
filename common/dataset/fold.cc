#include "common/dataset/fold.h"

namespace trawl {

Dataset InFold(Dataset dataset, Fold fold) {
  if (!fold.trains_on_all) return dataset;
  dataset.split = {.train = dataset.rows()};
  for (Group& group : dataset.groups) group.split = {.train = group.rows.size()};
  return dataset;
}

Corpus InFold(Corpus corpus, Fold fold) {
  if (fold.trains_on_all) corpus.sequences = {.train = corpus.sequences.total()};
  return corpus;
}

DatasetShape InFold(DatasetShape shape, Fold fold) {
  if (!fold.trains_on_all) return shape;
  shape.split = {.train = shape.split.total()};
  if (shape.task != Task::kForecast) shape.sequences = {.train = shape.sequences.total()};
  return shape;
}

}  // namespace trawl
