// Included once for each SIMD target, hence the unusual guard.
#if defined(TRAWL_NATIVE_RECURRENCE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TRAWL_NATIVE_RECURRENCE_INL_H_
#undef TRAWL_NATIVE_RECURRENCE_INL_H_
#else
#define TRAWL_NATIVE_RECURRENCE_INL_H_
#endif

#include "worker/engines/native/cells-inl.h"
#include "worker/engines/native/kernels.h"
#include "worker/engines/native/product-inl.h"
#include "worker/engines/native/solo-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trawl::native::HWY_NAMESPACE {

// A whole gated cell is too long a chain for a processor to overlap it with the next. So all points
// go halfway first, and wait in the place of their first two gates.
template <typename Cell>
HWY_INLINE void ForwardPoints(const ForwardChunk& chunk, const Step& step, Matrix gates) {
  const auto point = [&](Index r, Index unit) HWY_ATTR {
    return ForwardPoint{PointAt<Cell>(chunk, step, gates, chunk.recurrent_gates, r, unit),
                        chunk.saves};
  };
  constexpr bool kHalves = Cell::kGates > 1;
  if constexpr (kHalves) {
    ForEachPoint(chunk, step, [&](Index r, Index unit) HWY_ATTR {
      const ForwardPoint at = point(r, unit);
      const Halfway half = Cell::Begin(at);
      at.SetGate(0, half.argument);
      at.SetGate(1, half.gate);
    });
  }
  ForEachPoint(chunk, step, [&](Index r, Index unit) HWY_ATTR {
    const ForwardPoint at = point(r, unit);
    const Halfway half = kHalves ? Halfway{at.gate(0), at.gate(1)} : Cell::Begin(at);
    Put(Cell::Finish(at, half), chunk.h.row(step.first + r) + unit);
  });
}

// The backward pass goes down a matrix's columns and up its steps, which no processor foresees.
// This fetches what lies a step before `at`, and does no harm if that is outside the matrix.
HWY_INLINE void PrefetchEarlierStep(const float* at, Matrix matrix, const Step& step) {
  Prefetcher{.address = PrefetchRange::Of(at, -step.sequences * matrix.stride, 1).address}
      .Advance();
}

// The loops below work on a copy of the chunk, which the compiler can see that no store changes.

template <typename Cell>
void Forward(const ForwardChunk& given) {
  if (IsSolo(given)) {
    ForwardSolo<Cell>(given);
    return;
  }
  const ForwardChunk chunk = given;
  const Matrix bias{.data = chunk.extra};
  Product product = Apply(0, chunk.h, chunk.recurrent, Cell::kSplitGates ? bias : chunk.gates,
                          Cell::kSplitGates ? chunk.recurrent_gates : chunk.gates);
  for (Index t = chunk.begin; t < chunk.end; ++t) {
    const Step step(chunk, t);
    const Matrix gates = chunk.gates.From(step.first_in_chunk);
    if constexpr (!Cell::kSplitGates) product.start.data = product.c.data = gates.data;
    product.rows = step.sequences;
    product.depth = t == 0 && chunk.starts_from_zeros ? 0 : chunk.recurrent.rows;
    product.a = step.h_before.data;
    product.prefetch = SavedAhead<Cell>(chunk, step, 1);
    product.last_panel_first = t % 2 == 1;
    Multiply(product);

    ForwardPoints<Cell>(chunk, step, gates);
  }
}

template <typename Cell>
void Backward(const BackwardChunk& given) {
  if (IsSolo(given)) {
    BackwardSolo<Cell>(given);
    return;
  }
  const BackwardChunk chunk = given;
  Product product =
      Apply(0, chunk.d_recurrent_gates, chunk.recurrent_transposed, {}, chunk.d_state);
  for (Index t = chunk.end - 1; t >= chunk.begin; --t) {
    const Step step(chunk, t);
    const Matrix d_gates = chunk.d_gates.From(step.first_in_chunk);
    const Matrix d_recurrent_gates = chunk.d_recurrent_gates.From(step.first_in_chunk);
    ForEachPoint(chunk, step, [&](Index r, Index unit) HWY_ATTR {
      const BackwardPoint at{PointAt<Cell>(chunk, step, d_gates, d_recurrent_gates, r, unit),
                             chunk.h.row(step.first + r) + unit, chunk.d_extra.row(r) + unit};
      V dh = Get(chunk.d_state.row(r) + unit);
      if (chunk.d_h.data != nullptr) {
        const float* d_h = chunk.d_h.row(step.first + r) + unit;
        PrefetchEarlierStep(d_h, chunk.d_h, step);
        dh = dh + Get(d_h);
      }
      PrefetchEarlierStep(at.h_before_at, chunk.h, step);
      Cell::Backward(at, dh);
    });
    if (t == 0) break;
    product.rows = step.sequences;
    product.a = d_recurrent_gates.data;
    product.prefetch = SavedAhead<Cell>(chunk, step, -2);
    product.last_panel_first = t % 2 == 1;
    Multiply(product);
  }
}

template <typename Cell>
inline constexpr CellKernels kKernelsOf{.saved = Cell::kSaved,
                                        .split_gates = Cell::kSplitGates,
                                        .forward = Forward<Cell>,
                                        .backward = Backward<Cell>};

template <typename Act>
CellKernels KernelsWith(Cell cell) {
  switch (cell) {
    case Cell::kLstm: return kKernelsOf<LstmCell<Act, false>>;
    case Cell::kPeepholeLstm: return kKernelsOf<LstmCell<Act, true>>;
    case Cell::kGru: return kKernelsOf<GruCell<Act>>;
    case Cell::kRnn: break;
  }
  return kKernelsOf<RnnCell<Act>>;
}

inline CellKernels KernelsFor(Cell cell, Activation activation) {
  return activation == Activation::kTanh ? KernelsWith<Tanh>(cell) : KernelsWith<Relu>(cell);
}

}  // namespace trawl::native::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
