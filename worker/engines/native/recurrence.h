#pragma once

#include "common/model/partition.h"
#include "worker/engines/native/packing.h"
#include "worker/engines/native/parameters.h"

namespace trawl::native {

// Where a recurrence's gradient comes from and goes to. A null matrix is absent.
struct RecurrenceGradients {
  Matrix d_h;     // [packed][width] Of the output at every step.
  Matrix d_last;  // [sequences][width] Of the output at each sequence's last step.
  Matrix d_x;     // [packed][inputs] Receives the input's.
  bool add_to_d_x = false;
};

// One direction of one layer, with the activations of one bundle. It works in chunks of steps, so
// that whatever does not depend on the step before is one large product on rows still in cache.
class Recurrence {
 public:
  Recurrence(const Parameters& parameters, const Partition& partition, const Layer& layer,
             const CellTensors& tensors);

  // Where state is carried, call Resume for each sequence before Forward, and Suspend after it.
  // A state is h and then the carry, without padding; it is empty for zeros.
  void Resume(Index sequence, std::span<const float> state);
  void Suspend(const Packing& packing, Index sequence, std::span<float> state) const;

  // `x` is [packed][inputs].
  void Forward(const Packing& packing, Matrix x, bool training);
  Matrix h() const { return h_; }  // [packed][width]

  // Follows a training Forward on the same `x`, and adds to the weights' `gradient`.
  void Backward(const Packing& packing, Matrix x, const RecurrenceGradients& d,
                const Buffer& gradient);

 private:
  Chunk ChunkAt(const Packing& packing, Index begin, bool training) const;
  void AddRecurrentGradient(const Chunk& chunk, Matrix d_gates, const Panels& gradient) const;

  const Parameters& parameters_;
  const CellTensors& tensors_;
  CellKernels cell_;
  Index width_;
  Index chunk_steps_;
  // kernels.h gives these matrices' shapes. The two passes share `carry_` and the gates.
  OwnedMatrix h_;
  Buffer saved_;
  OwnedMatrix h_start_;
  OwnedMatrix carry_;
  OwnedMatrix gates_;
  OwnedMatrix recurrent_gates_;
  OwnedMatrix d_state_;
  OwnedMatrix d_extra_;
};

}  // namespace trawl::native
