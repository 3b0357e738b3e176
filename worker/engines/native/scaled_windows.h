#pragma once

#include <vector>

#include "common/model/recipe.h"
#include "worker/engines/native/packing.h"

namespace trawl::native {

// A bundle's windows as a forecaster reads them: padded, anchored and scaled.
class ScaledWindows {
 public:
  // An output y of the model stands for the value shift + scale · y of the data.
  struct Frame {
    float shift = 0;
    float scale = 1;
  };

  // The recipe and the data must outlive it.
  ScaledWindows(const Recipe& recipe, const TrainingData& data, Index most_windows);

  void Read(Bundle bundle);

  // [windows][row, column], from each one's first row.
  Matrix rows() const { return values_.From(0, lead_); }
  // [windows][step][segment, column]: those rows after the zeros that fill the first segment.
  Matrix segments() const { return values_; }
  const Frame& frame(Index window) const { return frames_[window]; }

 private:
  void Copy(const Window& window, float* to) const;
  Frame Scale(float* rows, Index count) const;

  const Architecture::Input& input_;
  const TrainingData& data_;
  Index lead_;
  OwnedMatrix values_;
  std::vector<Frame> frames_;
};

}  // namespace trawl::native
