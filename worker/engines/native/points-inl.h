// Included once for each SIMD target, hence the unusual guard.
#if defined(TRAWL_NATIVE_POINTS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TRAWL_NATIVE_POINTS_INL_H_
#undef TRAWL_NATIVE_POINTS_INL_H_
#else
#define TRAWL_NATIVE_POINTS_INL_H_
#endif

#include <algorithm>

#include "worker/engines/native/kernels.h"
#include "worker/engines/native/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trawl::native::HWY_NAMESPACE {

// What a cell sees: one vector of units, of one sequence, at one step.
struct Point {
  Index width;
  const float* extra_at;
  const float* h_before_at;
  float* carry_at;
  float* saved_at;
  float* gates_at;
  float* recurrent_gates_at;

  HWY_INLINE V extra(Index index) const { return Get(extra_at + (index * width)); }
  HWY_INLINE V h_before() const { return Get(h_before_at); }
  HWY_INLINE V carry() const { return Get(carry_at); }
  HWY_INLINE void SetCarry(V value) const { Put(value, carry_at); }
  HWY_INLINE void SetGate(Index index, V value) const { Put(value, gates_at + (index * width)); }
};

struct ForwardPoint : Point {
  bool saves;

  HWY_INLINE V gate(Index index) const { return Get(gates_at + (index * width)); }
  HWY_INLINE V recurrent_gate(Index index) const {
    return Get(recurrent_gates_at + (index * width));
  }
  // Keeps values for the backward pass, as saved(index) and those after it.
  HWY_INLINE void Save(Index index, auto... values) const {
    if (saves) (Put(values, saved_at + (kLanes * index++)), ...);
  }
};

struct BackwardPoint : Point {
  const float* h_at;
  float* d_extra_at;

  HWY_INLINE V h() const { return Get(h_at); }
  HWY_INLINE V saved(Index index) const { return Get(saved_at + (index * kLanes)); }
  HWY_INLINE void SetRecurrentGate(Index index, V value) const {
    Put(value, recurrent_gates_at + (index * width));
  }
  // Adds a·b to the gradient of extra(index).
  HWY_INLINE void AddExtra(Index index, V a, V b) const {
    float* sum = d_extra_at + (index * width);
    Put(hn::MulAdd(a, b, Get(sum)), sum);
  }
};

// The rows of one step.
struct Step {
  Step(const Chunk& chunk, Index t)
      : first(chunk.offsets[t]),
        first_in_chunk(first - chunk.offsets[chunk.begin]),
        sequences(chunk.offsets[t + 1] - first),
        h_before(t == 0 ? chunk.h_start : chunk.h.From(chunk.offsets[t - 1])) {}

  Index first;
  Index first_in_chunk;
  Index sequences;
  Matrix h_before;
};

template <typename Cell>
HWY_INLINE Point PointAt(const Chunk& chunk, const Step& step, Matrix gates, Matrix recurrent_gates,
                         Index r, Index unit) {
  // In the order of ForEachPoint.
  const Index saved =
      ((step.first * chunk.width) + (unit * step.sequences) + (r * kLanes)) * Cell::kSaved;
  return {.width = chunk.width,
          .extra_at = chunk.extra + unit,
          .h_before_at = step.h_before.row(r) + unit,
          .carry_at = chunk.carry.row(r) + unit,
          .saved_at = chunk.saved + saved,
          .gates_at = gates.row(r) + unit,
          .recurrent_gates_at = recurrent_gates.row(r) + unit};
}

// Calls visit(r, unit) for each point of a step.
HWY_INLINE void ForEachPoint(const Chunk& chunk, const Step& step, const auto& visit) {
  for (Index unit = 0; unit < chunk.width; unit += kLanes) {
    for (Index r = 0; r < step.sequences; ++r) visit(r, unit);
  }
}

// As much of what is saved as one step has, `distance` such steps away.
template <typename Cell>
HWY_INLINE PrefetchRange SavedAhead(const Chunk& chunk, const Step& step, Index distance) {
  // Short steps must look further, to cover the time that memory takes to answer.
  constexpr Index kLeastFloats = 1024;
  if (!chunk.prefetch_saved) return {};
  const Index floats = step.sequences * chunk.width * Cell::kSaved;
  const Index here = step.first * chunk.width * Cell::kSaved;
  return PrefetchRange::Of(chunk.saved, here + (distance * std::max(floats, kLeastFloats)), floats);
}

}  // namespace trawl::native::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
