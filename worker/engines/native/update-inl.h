// Included once for each SIMD target, hence the unusual guard.
#if defined(TRAWL_NATIVE_UPDATE_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TRAWL_NATIVE_UPDATE_INL_H_
#undef TRAWL_NATIVE_UPDATE_INL_H_
#else
#define TRAWL_NATIVE_UPDATE_INL_H_
#endif

#include <algorithm>
#include <array>

#include "worker/engines/native/kernels.h"
#include "worker/engines/native/vector-inl.h"
#include "worker/training/optimizer.h"

HWY_BEFORE_NAMESPACE();
namespace trawl::native::HWY_NAMESPACE {

inline void AddScaled(const float* from, float scale, float* to, Index size) {
  for (Index i = 0; i < size; i += kLanes) {
    Put(hn::MulAdd(All(scale), Get(from + i), Get(to + i)), to + i);
  }
}

inline void Pour(float* from, float* to, Index size) {
  for (Index i = 0; i < size; i += kLanes) {
    Put(Get(to + i) + Get(from + i), to + i);
    Put(All(0), from + i);
  }
}

// Down each column and then across, so that the order does not depend on the vector width.
inline double SumOfSquares(const Panels& matrix) {
  double total = 0;
  for (Index column = 0; column < matrix.columns; column += kLanes) {
    const Matrix strip{.data = matrix.at(0, column), .stride = matrix.panel_columns};
    V sums = All(0);
    for (Index r = 0; r < matrix.rows; ++r) {
      sums = hn::MulAdd(Get(strip.row(r)), Get(strip.row(r)), sums);
    }
    std::array<float, kLanes> lanes{};
    hn::StoreU(sums, Floats(), lanes.data());
    for (const float sum : lanes) total += sum;
  }
  return total;
}

// Moves the running average at `average` towards `value`, and returns it.
HWY_INLINE V Decay(float* average, V value, double keep) {
  const V old = Get(average);
  const V updated = hn::MulAdd(value - old, All(static_cast<float>(1 - keep)), old);
  Put(updated, average);
  return updated;
}

// The rules of worker/training/optimizer.h: what the rate multiplies.
template <Optimizer kOptimizer>
HWY_INLINE V Direction(V g, float* m, float* v) {
  const V epsilon = All(static_cast<float>(optimizer::kEpsilon));
  if constexpr (kOptimizer == Optimizer::kAdam) {
    return Decay(m, g, optimizer::kAdamBeta1) /
           (hn::Sqrt(Decay(v, g * g, optimizer::kAdamBeta2)) + epsilon);
  } else if constexpr (kOptimizer == Optimizer::kRmsprop) {
    return g / hn::Sqrt(Decay(v, g * g, optimizer::kRmspropRho) + epsilon);
  } else if constexpr (kOptimizer == Optimizer::kAdadelta) {
    const V d =
        g * hn::Sqrt((Get(m) + epsilon) / (Decay(v, g * g, optimizer::kAdadeltaRho) + epsilon));
    Decay(m, d * d, optimizer::kAdadeltaRho);
    return d;
  } else {
    return g;
  }
}

template <Optimizer kOptimizer>
void UpdateWith(const Update& given) {
  const Update u = given;
  for (Index i = 0; i < u.size; i += kLanes) {
    const V g = Get(u.gradient + i) * All(u.gradient_scale);
    const V direction = Direction<kOptimizer>(g, u.first_moment + i, u.second_moment + i);
    const V weights = hn::NegMulAdd(All(u.rate), direction, Get(u.weights + i));
    Put(weights, u.weights + i);
    if (u.average == nullptr) continue;
    const V average = Get(u.average + i);
    Put(hn::MulAdd(weights - average, All(u.average_share), average), u.average + i);
  }
}

inline void ApplyUpdate(const Update& update) {
  switch (update.optimizer) {
    case Optimizer::kAdam: UpdateWith<Optimizer::kAdam>(update); break;
    case Optimizer::kSgd: UpdateWith<Optimizer::kSgd>(update); break;
    case Optimizer::kRmsprop: UpdateWith<Optimizer::kRmsprop>(update); break;
    case Optimizer::kAdadelta: UpdateWith<Optimizer::kAdadelta>(update); break;
  }
}

// Four rows of `from` become four columns of `to`: a 4 × 4 square in each 128-bit block.
HWY_INLINE void TransposeFourRows(Matrix from, Matrix to) {
  const Floats floats;
  const hn::Repartition<std::uint64_t, Floats> pairs;
  const auto lower = [&](Index r) HWY_ATTR {
    return hn::BitCast(pairs, hn::InterleaveLower(floats, Get(from.row(r)), Get(from.row(r + 1))));
  };
  const auto upper = [&](Index r) HWY_ATTR {
    return hn::BitCast(pairs, hn::InterleaveUpper(floats, Get(from.row(r)), Get(from.row(r + 1))));
  };
  HWY_ALIGN std::array<float, 4 * kLanes> columns;
  Put(hn::BitCast(floats, hn::InterleaveLower(pairs, lower(0), lower(2))), columns.data());
  Put(hn::BitCast(floats, hn::InterleaveUpper(pairs, lower(0), lower(2))), &columns[kLanes]);
  Put(hn::BitCast(floats, hn::InterleaveLower(pairs, upper(0), upper(2))), &columns[2 * kLanes]);
  Put(hn::BitCast(floats, hn::InterleaveUpper(pairs, upper(0), upper(2))), &columns[3 * kLanes]);
  HWY_UNROLL(16) for (Index c = 0; c < kLanes; ++c) {
    hwy::CopyBytes<4 * sizeof(float)>(&columns[((c % 4) * kLanes) + (c / 4 * 4)], to.row(c));
  }
}

// `from` has room for a multiple of four rows.
inline void Transpose(const Panels& from, const Panels& to) {
  for (Index column = 0; column < from.columns; column += kLanes) {
    const Matrix source{.data = from.at(0, column), .stride = from.panel_columns};
    for (Index first = 0; first < from.rows; first += to.panel_columns) {
      const Matrix target{.data = to.data + (first * to.stored_rows), .stride = to.panel_columns};
      const Index count = std::min(to.panel_columns, from.rows - first);
      for (Index r = 0; r < count; r += 4) {
        TransposeFourRows(source.From(first + r), target.From(column, r));
      }
    }
  }
}

}  // namespace trawl::native::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
