#pragma once

#include "common/dataset/corpus.h"
#include "common/dataset/dataset.h"

namespace trawl {

// Which rows of a data set a run trains on. A job names its fold, so that one upload serves a
// sweep and its refits. By default, it is the data set's own split.
struct Fold {
  bool trains_on_all = false;  // No row is held out.

  auto operator<=>(const Fold&) const = default;
};

// Each changes only the split.
Dataset InFold(Dataset dataset, Fold fold);
Corpus InFold(Corpus corpus, Fold fold);
// The counts are estimates, since a shape does not know of rows that its split leaves unused.
DatasetShape InFold(DatasetShape shape, Fold fold);

}  // namespace trawl
