// Included once for each SIMD target, hence the unusual guard.
#if defined(TRAWL_NATIVE_CELLS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TRAWL_NATIVE_CELLS_INL_H_
#undef TRAWL_NATIVE_CELLS_INL_H_
#else
#define TRAWL_NATIVE_CELLS_INL_H_
#endif

#include "worker/engines/native/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trawl::native::HWY_NAMESPACE {

// tanh(s·x)·s for s = 1 / kShrink. tanh(u) ≈ u·P(u²) / Q(u²) is a minimax fit on [-8, 8], with a
// relative error of 1.6e-7; beyond that, tanh is within 2.3e-7 of ±1.
template <int kShrink>
HWY_INLINE V ScaledTanh(V x) {
  constexpr double kS2 = 1.0 / (kShrink * kShrink);
  constexpr double kS4 = kS2 * kS2;
  const auto c = [](double value) HWY_ATTR { return All(static_cast<float>(value)); };
  // Clamped apart, so that neither waits for the other. In this order, x86 lets a NaN through.
  const V x2 = hn::Min(All(64 * kShrink * kShrink), x * x);
  x = hn::Max(All(-8 * kShrink), hn::Min(All(8 * kShrink), x));
  V p = hn::MulAdd(x2, c(1.1475148773198353e-05 * kS4 * kS4), c(0.0029558109737243955 * kS4 * kS2));
  p = hn::MulAdd(x2, p, c(0.12930357809683896 * kS4));
  p = hn::MulAdd(x2, p, c(kS2));
  V q =
      hn::MulAdd(x2, c(2.4732438066357167e-07 * kS4 * kS4), c(0.00023931538721187835 * kS4 * kS2));
  q = hn::MulAdd(x2, q, c(0.023835798772369184 * kS4));
  q = hn::MulAdd(x2, q, c(0.4626361201028399 * kS2));
  q = hn::MulAdd(x2, q, c(1));
  return (x * p) / q;
}

// Each activation has Of(x), and Back(d, y): d times the slope at the x that gave y.

struct Tanh {
  static HWY_INLINE V Of(V x) { return ScaledTanh<1>(x); }
  static HWY_INLINE V Back(V d, V y) { return d * hn::NegMulAdd(y, y, All(1)); }
};

struct Sigmoid {
  static HWY_INLINE V Of(V x) { return All(0.5F) + ScaledTanh<2>(x); }
  static HWY_INLINE V Back(V d, V y) { return d * hn::NegMulAdd(y, y, y); }
};

struct Relu {
  static HWY_INLINE V Of(V x) { return hn::Max(All(0), x); }
  static HWY_INLINE V Back(V d, V y) { return hn::IfThenElseZero(y > All(0), d); }
};

// A cell is its pointwise step, on one vector of units of one sequence; `at` is a ForwardPoint or a
// BackwardPoint (points-inl.h). The forward step comes in two halves: Begin goes as far as the last
// activation's argument, and Finish returns h. Backward takes the gradient of h.

struct Halfway {
  V argument;
  V gate;
};

template <typename Act>
struct RnnCell {
  static constexpr Index kGates = 1;
  static constexpr Index kSaved = 0;
  static constexpr bool kSplitGates = false;

  static HWY_INLINE Halfway Begin(const auto& at) { return {at.gate(0), All(1)}; }
  static HWY_INLINE V Finish(const auto& /*at*/, Halfway half) { return Act::Of(half.argument); }
  static HWY_INLINE void Backward(const auto& at, V dh) { at.SetGate(0, Act::Back(dh, at.h())); }
};

// The carry is the cell state c. Peepholes let i and f see the old c, and o the new one.
template <typename Act, bool kPeepholes>
struct LstmCell {
  static constexpr Index kGates = 4;
  static constexpr Index kSaved = 6;
  static constexpr bool kSplitGates = false;

  static HWY_INLINE Halfway Begin(const auto& at) {
    const auto gate = [&](Index index, Index peephole, V c) HWY_ATTR {
      const V z = at.gate(index);
      return Sigmoid::Of(kPeepholes ? hn::MulAdd(at.extra(peephole), c, z) : z);
    };
    const V c_before = at.carry();
    const V i = gate(0, 0, c_before);
    const V f = gate(1, 1, c_before);
    const V g = Act::Of(at.gate(2));
    const V c = hn::MulAdd(f, c_before, i * g);
    const V o = gate(3, 2, c);
    at.SetCarry(c);
    at.Save(0, i, f, g, o, c_before);
    return {c, o};
  }

  static HWY_INLINE V Finish(const auto& at, Halfway half) {
    const V y = Act::Of(half.argument);
    at.Save(5, y);
    return half.gate * y;
  }

  static HWY_INLINE void Backward(const auto& at, V dh) {
    const V i = at.saved(0);
    const V f = at.saved(1);
    const V g = at.saved(2);
    const V o = at.saved(3);
    const V c_before = at.saved(4);
    const V y = at.saved(5);

    // Grouped so that as little as possible waits for dh.
    const V d_o = dh * Sigmoid::Back(y, o);
    V dc = hn::MulAdd(dh, Act::Back(o, y), at.carry());
    if constexpr (kPeepholes) dc = hn::MulAdd(d_o, at.extra(2), dc);
    const V d_i = dc * Sigmoid::Back(g, i);
    const V d_f = dc * Sigmoid::Back(c_before, f);
    V dc_before = dc * f;
    if constexpr (kPeepholes) {
      dc_before = hn::MulAdd(d_i, at.extra(0), hn::MulAdd(d_f, at.extra(1), dc_before));
      at.AddExtra(0, d_i, c_before);
      at.AddExtra(1, d_f, c_before);
      at.AddExtra(2, d_o, hn::MulAdd(f, c_before, i * g));
    }
    at.SetGate(0, d_i);
    at.SetGate(1, d_f);
    at.SetGate(2, dc * Act::Back(i, g));
    at.SetGate(3, d_o);
    at.SetCarry(dc_before);
  }
};

// The reset gate applies after the recurrent product, as in cuDNN, PyTorch and Keras. The backward
// carry is the gradient that reaches the old h without passing through that product.
template <typename Act>
struct GruCell {
  static constexpr Index kGates = 3;
  static constexpr Index kSaved = 4;
  static constexpr bool kSplitGates = true;

  static HWY_INLINE Halfway Begin(const auto& at) {
    const V r = Sigmoid::Of(at.gate(0) + at.recurrent_gate(0));
    const V z = Sigmoid::Of(at.gate(1) + at.recurrent_gate(1));
    const V recurrent_n = at.recurrent_gate(2);
    at.Save(0, r, z, recurrent_n);
    return {hn::MulAdd(r, recurrent_n, at.gate(2)), z};
  }

  static HWY_INLINE V Finish(const auto& at, Halfway half) {
    const V n = Act::Of(half.argument);
    at.Save(3, n);
    return hn::MulAdd(half.gate, at.h_before() - n, n);
  }

  static HWY_INLINE void Backward(const auto& at, V dh) {
    const V r = at.saved(0);
    const V z = at.saved(1);
    const V n = at.saved(3);
    dh = dh + at.carry();
    const V d_n = Act::Back(hn::NegMulAdd(dh, z, dh), n);
    const V d_z = Sigmoid::Back(dh * (at.h_before() - n), z);
    const V d_r = Sigmoid::Back(d_n * at.saved(2), r);
    const auto set = [&](Index index, V d_input, V d_recurrent) HWY_ATTR {
      at.SetGate(index, d_input);
      at.SetRecurrentGate(index, d_recurrent);
    };
    set(0, d_r, d_r);
    set(1, d_z, d_z);
    set(2, d_n, d_n * r);
    at.SetCarry(dh * z);
  }
};

}  // namespace trawl::native::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
