#pragma once

#include "cli/readers/data/request.h"
#include "common/dataset/corpus.h"

namespace trawl::cli {

// For a language model. A folder's files follow one another. Throws BadInput.
Read<Corpus> ReadText(const DataRequest& request);

}  // namespace trawl::cli
