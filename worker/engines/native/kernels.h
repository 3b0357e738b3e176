#pragma once

#include <cstdint>
#include <span>
#include <string_view>

#include "common/model/recipe.h"
#include "worker/engines/native/product.h"
#include "worker/training/dropout.h"

// The seam between the native engine's SIMD code and the plain C++ that drives it.
//
// A bundle's sequences are packed by time, longest first: step t of sequence r is row
// offsets[t] + r, and offsets[t + 1] - offsets[t] sequences are still going at step t. "width" is a
// layer's units, padded to whole vectors.
namespace trawl::native {

// Steps [begin, end) of one direction of a layer. Matrices marked "chunk" start at step `begin`.
struct Chunk {
  std::span<const Index> offsets;
  Index begin = 0;
  Index end = 0;
  Index width = 0;
  Matrix h;                // [packed][width]
  Matrix h_start;          // [sequences][width] Before the first step.
  Matrix carry;            // [sequences][width] What the cell passes between steps, besides h.
  float* saved = nullptr;  // CellKernels::saved floats a unit.
  bool prefetch_saved = false;
  float* extra = nullptr;  // [3][width] CellTensors::extra.

  Index rows() const { return offsets[end] - offsets[begin]; }
};

struct ForwardChunk : Chunk {
  Panels recurrent;
  Matrix gates;            // [chunk][gates·width] Arrives as x·kernel + bias.
  Matrix recurrent_gates;  // [sequences][gates·width] Scratch for a cell with split gates.
  bool saves;              // Whether a backward pass follows.
  bool starts_from_zeros;  // Whether h_start is all zeros, and so needs no product.
};

struct BackwardChunk : Chunk {
  Panels recurrent_transposed;
  Matrix d_h;      // [packed][width] From the layer above; null for the top layer.
  Matrix d_state;  // [sequences][width] From the step after, or from the head.
  Matrix d_extra;  // [sequences][3·width] The peepholes' gradient, which is added to.
  // Outputs, [chunk]: what the kernels' gradients are made of.
  Matrix d_gates;
  Matrix d_recurrent_gates;  // It equals d_gates, unless the cell has split gates.
};

struct CellKernels {
  Index saved;       // Floats kept for the backward pass, for each unit and step.
  bool split_gates;  // The recurrent product is not simply added to the input's.
  void (*forward)(const ForwardChunk&);
  void (*backward)(const BackwardChunk&);
};

// out = in · mask, for a layer's outputs or for their gradient. `out` may be `in`.
struct Mask {
  const Dropout& dropout;
  std::span<const std::uint32_t> keys;  // [sequences]
  std::span<const Index> offsets;
  Index directions;
  Index units;
  Matrix in;  // [packed][directions·width]
  Matrix out;
};

// One step of an optimiser, on arrays of `size` floats.
struct Update {
  Optimizer optimizer;
  float rate;
  float gradient_scale;
  Index size;
  const float* gradient;
  float* weights;
  float* first_moment;
  float* second_moment;
  float* average;  // The weights' running average, or null.
  float average_share;
};

// A logit whose probability is zero.
inline constexpr float kImpossible = -1e30F;

// The probability of a logit z is exp(z - peak) / total.
struct SoftmaxSums {
  float peak = 0;
  float total = 0;
};

struct Kernels {
  std::string_view target;
  Index lanes;
  Index widest_panel;  // In vectors.
  CellKernels (*cell)(Cell, Activation);
  void (*multiply)(const Product&);
  void (*mask)(const Mask&);
  // Replaces a row of logits with `scale` times their probabilities, and its padding with zeros.
  SoftmaxSums (*softmax)(float* row, Index classes, float scale);
  void (*transpose)(const Panels& from, const Panels& to);
  // to += scale · from, over a whole number of vectors.
  void (*add_scaled)(const float* from, float scale, float* to, Index size);
  // to += from, and then from = 0.
  void (*pour)(float* from, float* to, Index size);
  double (*sum_of_squares)(const Panels&);
  void (*update)(const Update&);
};

// Returns the kernels of the best instruction set that Highway finds on this processor.
Kernels BestKernels();

// Returns BestKernels, unless layers of at most `units` units fit a narrower, faster vector.
Kernels KernelsForWidth(Index units);

}  // namespace trawl::native
