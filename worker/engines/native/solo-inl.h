// Included once for each SIMD target, hence the unusual guard.
#if defined(TRAWL_NATIVE_SOLO_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TRAWL_NATIVE_SOLO_INL_H_
#undef TRAWL_NATIVE_SOLO_INL_H_
#else
#define TRAWL_NATIVE_SOLO_INL_H_
#endif

#include "worker/engines/native/points-inl.h"
#include "worker/engines/native/product-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trawl::native::HWY_NAMESPACE {

// One sequence through a layer that is one vector wide. Its speed is the latency of a step, so
// these loops keep the state and the gates in registers. They add in the order of MultiplyRow, and
// so give the same bits as the general loops.

HWY_INLINE bool IsSolo(const Chunk& chunk) {
  return chunk.width == kLanes && chunk.rows() == chunk.end - chunk.begin;
}

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vectors' alignment.

// A dot product in four chains.
struct Chains {
  V sums[4];

  HWY_INLINE void Start(V value) {
    sums[0] = value;
    sums[1] = sums[2] = sums[3] = All(0);
  }
  // Adds each lane of `a` times its row of `b`, which has a multiple of four `rows`. Spreading a
  // lane within a block of four is far quicker than spreading it across a whole vector.
  template <int kBlock = 0>
  HWY_INLINE void Add(V a, Matrix b, Index rows) {
    const V four = hn::BroadcastBlock<kBlock>(a);
    sums[0] = hn::MulAdd(hn::Broadcast<0>(four), Get(b.row(0)), sums[0]);
    sums[1] = hn::MulAdd(hn::Broadcast<1>(four), Get(b.row(1)), sums[1]);
    sums[2] = hn::MulAdd(hn::Broadcast<2>(four), Get(b.row(2)), sums[2]);
    sums[3] = hn::MulAdd(hn::Broadcast<3>(four), Get(b.row(3)), sums[3]);
    if constexpr (4 * (kBlock + 1) < kLanes) {
      if (rows > 4) Add<kBlock + 1>(a, b.From(4), rows - 4);
    }
  }
  HWY_INLINE V total() const { return (sums[0] + sums[1]) + (sums[2] + sums[3]); }
};

// What the points below keep in registers. `products` are the outputs of the recurrent product in
// the forward pass, and its inputs in the backward pass.
struct Registers {
  V h;
  V carry;
  V products[4];
};

// NOLINTEND(modernize-avoid-c-arrays)

template <typename Cell>
struct SoloForwardPoint : ForwardPoint {
  Registers& held;

  HWY_INLINE V h_before() const { return held.h; }
  HWY_INLINE V carry() const { return held.carry; }
  HWY_INLINE void SetCarry(V value) const { held.carry = value; }
  HWY_INLINE V recurrent_gate(Index index) const { return held.products[index]; }
  HWY_INLINE V gate(Index index) const {
    return Cell::kSplitGates ? ForwardPoint::gate(index) : held.products[index];
  }
};

template <typename Cell>
struct SoloBackwardPoint : BackwardPoint {
  Registers& held;

  HWY_INLINE V carry() const { return held.carry; }
  HWY_INLINE void SetCarry(V value) const { held.carry = value; }
  HWY_INLINE void SetGate(Index index, V value) const {
    BackwardPoint::SetGate(index, value);
    if constexpr (!Cell::kSplitGates) held.products[index] = value;
  }
  HWY_INLINE void SetRecurrentGate(Index index, V value) const {
    BackwardPoint::SetRecurrentGate(index, value);
    held.products[index] = value;
  }
};

template <typename Cell>
HWY_NOINLINE void ForwardSolo(const ForwardChunk& given) {
  ForwardChunk chunk = given;
  chunk.width = kLanes;
  Matrix kernels[Cell::kGates];  // NOLINT(modernize-avoid-c-arrays)
  for (Index g = 0; g < Cell::kGates; ++g) {
    kernels[g] = {.data = chunk.recurrent.at(0, g * kLanes),
                  .stride = chunk.recurrent.panel_columns};
  }
  Registers held{.h = Get(Step(chunk, chunk.begin).h_before.data), .carry = Get(chunk.carry.data)};

  for (Index t = chunk.begin; t < chunk.end; ++t) {
    const Step step(chunk, t);
    PrefetchAtOnce(SavedAhead<Cell>(chunk, step, 1));
    const Matrix gates = chunk.gates.From(step.first_in_chunk);
    HWY_UNROLL(4) for (Index g = 0; g < Cell::kGates; ++g) {
      Chains sum;
      sum.Start(Get((Cell::kSplitGates ? chunk.extra : gates.data) + (g * kLanes)));
      sum.Add(held.h, kernels[g], chunk.recurrent.stored_rows);
      held.products[g] = sum.total();
    }
    const SoloForwardPoint<Cell> at{{PointAt<Cell>(chunk, step, gates, gates, 0, 0), chunk.saves},
                                    held};
    held.h = Cell::Finish(at, Cell::Begin(at));
    Put(held.h, chunk.h.row(step.first));
  }
  Put(held.carry, chunk.carry.data);
}

// Here `held.h` is the gradient of h.
template <typename Cell>
HWY_NOINLINE void BackwardSolo(const BackwardChunk& given) {
  BackwardChunk chunk = given;
  chunk.width = kLanes;
  Registers held{.h = Get(chunk.d_state.data), .carry = Get(chunk.carry.data)};

  for (Index t = chunk.end - 1; t >= chunk.begin; --t) {
    const Step step(chunk, t);
    PrefetchAtOnce(SavedAhead<Cell>(chunk, step, -2));
    const Index row = step.first_in_chunk;
    const SoloBackwardPoint<Cell> at{{PointAt<Cell>(chunk, step, chunk.d_gates.From(row),
                                                    chunk.d_recurrent_gates.From(row), 0, 0),
                                      chunk.h.row(step.first), chunk.d_extra.data},
                                     held};
    if (chunk.d_h.data != nullptr) held.h = held.h + Get(chunk.d_h.row(step.first));
    Cell::Backward(at, held.h);

    Chains sum;
    sum.Start(All(0));
    const Matrix kernel{.data = chunk.recurrent_transposed.data, .stride = kLanes};
    HWY_UNROLL(4) for (Index g = 0; g < Cell::kGates; ++g) {
      sum.Add(held.products[g], kernel.From(g * kLanes), kLanes);
    }
    held.h = sum.total();
  }
  Put(held.h, chunk.d_state.data);
  Put(held.carry, chunk.carry.data);
}

}  // namespace trawl::native::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
