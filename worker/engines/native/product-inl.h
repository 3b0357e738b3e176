// Included once for each SIMD target, hence the unusual guard.
#if defined(TRAWL_NATIVE_PRODUCT_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef TRAWL_NATIVE_PRODUCT_INL_H_
#undef TRAWL_NATIVE_PRODUCT_INL_H_
#else
#define TRAWL_NATIVE_PRODUCT_INL_H_
#endif

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "worker/engines/native/product.h"
#include "worker/engines/native/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace trawl::native::HWY_NAMESPACE {

// A tile of sums stays in registers: 6 × 4 or 8 × 3 vectors where there are 32, and 4 × 3 or 6 × 2
// where 16. The squarer it is, the fewer loads each multiply-add takes.
inline constexpr Index kWidestTile = HWY_REGISTERS == 32 ? 4 : 3;
constexpr Index TileRows(Index vectors) {
  constexpr Index kSums = HWY_REGISTERS * 3 / 4;
  return std::min<Index>(kSums / vectors, 8);
}

// Hides where a pointer came from. GCC would otherwise work out every row's address from the
// strides, at more cost than a small tile's arithmetic.
template <typename T>
HWY_INLINE T* Opaque(T* pointer) {
  asm("" : "+r"(pointer));
  return pointer;
}

// Works through a PrefetchRange, moving on by `pace` bytes at each term of a tile's sums.
struct Prefetcher {
  std::uintptr_t address;
  Index pace;

  HWY_INLINE void Advance() {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch(reinterpret_cast<const void*>(address), /*rw=*/0, /*locality=*/2);
    address += pace;
  }
};

// A single row's loads leave no room between them, so it fetches a short range all at once.
HWY_INLINE void PrefetchAtOnce(PrefetchRange range) {
  constexpr Index kLine = 64;
  Prefetcher prefetcher{.address = range.address, .pace = kLine};
  for (Index n = std::min<Index>(range.bytes / kLine, 16); n > 0; --n) prefetcher.Advance();
}

// NOLINTBEGIN(modernize-avoid-c-arrays): std::array would drop the vectors' alignment.

// kAStride is the product's a_row_stride, or 0 if that is known only at run time.
template <Index kRows, Index kVectors, Index kAStride>
HWY_INLINE void MultiplyTile(const Product& p, Index row, Index column, Prefetcher& prefetcher) {
  V sums[kRows][kVectors];
  if (p.start.data == nullptr) {
    HWY_UNROLL(8) for (Index i = 0; i < kRows; ++i) {
      HWY_UNROLL(4) for (Index j = 0; j < kVectors; ++j) sums[i][j] = All(0);
    }
  } else {
    const float* start = p.start.at(row, column);
    HWY_UNROLL(8) for (Index i = 0; i < kRows; ++i, start = Opaque(start + p.start.row_stride)) {
      HWY_UNROLL(4) for (Index j = 0; j < kVectors; ++j) sums[i][j] = Get(start + (j * kLanes));
    }
  }

  const Index a_row_stride = kAStride == 0 ? p.a_row_stride : kAStride;
  const float* a = p.a + (row * a_row_stride);
  const float* b = p.b.at(0, column);
  HWY_UNROLL(4) for (Index k = p.depth; k > 0; --k, a += p.a_depth_stride, b += p.b.row_stride) {
    if (prefetcher.pace != 0) prefetcher.Advance();
    V b_row[kVectors];
    HWY_UNROLL(4) for (Index j = 0; j < kVectors; ++j) b_row[j] = Get(b + (j * kLanes));
    HWY_UNROLL(8) for (Index i = 0; i < kRows; ++i) {
      const V a_value = All(a[i * a_row_stride]);
      HWY_UNROLL(4) for (Index j = 0; j < kVectors; ++j) {
        sums[i][j] = hn::MulAdd(a_value, b_row[j], sums[i][j]);
      }
    }
  }

  const Index c_row_stride = p.c.row_stride;
  float* c = p.c.at(row, column);
  HWY_UNROLL(8) for (Index i = 0; i < kRows; ++i, c = Opaque(c + c_row_stride)) {
    HWY_UNROLL(4) for (Index j = 0; j < kVectors; ++j) Put(sums[i][j], c + (j * kLanes));
  }
}

// A single row has too few sums to hide the latency of a multiply-add, so each is split in four.
template <Index kVectors>
HWY_INLINE void MultiplyRow(const Product& p, Index column) {
  constexpr Index kChains = 4;
  V sums[kChains][kVectors];
  HWY_UNROLL(4) for (Index j = 0; j < kVectors; ++j) {
    sums[0][j] = p.start.data == nullptr ? All(0) : Get(p.start.at(0, column) + (j * kLanes));
    sums[1][j] = sums[2][j] = sums[3][j] = All(0);
  }

  const float* a = p.a;
  const float* b = p.b.at(0, column);
  const auto add_term = [&](V factor, Index chain) HWY_ATTR {
    HWY_UNROLL(4) for (Index j = 0; j < kVectors; ++j) {
      sums[chain][j] = hn::MulAdd(factor, Get(b + (j * kLanes)), sums[chain][j]);
    }
    a += p.a_depth_stride;
    b += p.b.row_stride;
  };
  Index left = p.depth;
  // Loads are what it waits for, so four factors that lie together come in one.
  for (; left >= kChains && p.a_depth_stride == 1; left -= kChains) {
    const V four = hn::LoadDup128(Floats(), a);
    add_term(hn::Broadcast<0>(four), 0);
    add_term(hn::Broadcast<1>(four), 1);
    add_term(hn::Broadcast<2>(four), 2);
    add_term(hn::Broadcast<3>(four), 3);
  }
  for (; left >= kChains; left -= kChains) {
    HWY_UNROLL(4) for (Index chain = 0; chain < kChains; ++chain) add_term(All(*a), chain);
  }
  HWY_UNROLL(4) for (Index chain = 0; chain < kChains - 1; ++chain) {
    if (chain < left) add_term(All(*a), chain);
  }

  float* c = p.c.at(0, column);
  HWY_UNROLL(4) for (Index j = 0; j < kVectors; ++j) {
    Put((sums[0][j] + sums[1][j]) + (sums[2][j] + sums[3][j]), c + (j * kLanes));
  }
}

// NOLINTEND(modernize-avoid-c-arrays)

// The rows from `row` on: in tiles of kRows while they last, then in one shorter tile.
template <Index kRows, Index kVectors, Index kAStride>
HWY_INLINE void MultiplyRows(const Product& p, Index row, Index column, Prefetcher& prefetcher) {
  for (; row + kRows <= p.rows; row += kRows) {
    if (kRows > 4 && kRows < 8 && p.rows - row == 8) break;  // 4 + 4 is better than 6 + 2.
    MultiplyTile<kRows, kVectors, kAStride>(p, row, column, prefetcher);
  }
  if constexpr (kRows > 1) {
    if (row < p.rows) MultiplyRows<kRows - 1, kVectors, kAStride>(p, row, column, prefetcher);
  }
}

template <Index kVectors, Index kAStride>
HWY_NOINLINE Prefetcher MultiplyPanel(const Product& p, Index column, Prefetcher prefetcher) {
  MultiplyRows<TileRows(kVectors), kVectors, kAStride>(p, 0, column, prefetcher);
  return prefetcher;
}

// With a fixed stride, x86 fuses a one-vector tile's loads into its multiply-adds. These are the
// strides of a transpose, and of the gates of a layer that is one vector wide.
template <Index kVectors>
HWY_INLINE auto* PanelKernel(Index a_row_stride) {
  switch (kVectors == 1 ? a_row_stride : 0) {
    case 1: return MultiplyPanel<1, 1>;
    case kLanes: return MultiplyPanel<1, kLanes>;
    case 3 * kLanes: return MultiplyPanel<1, 3 * kLanes>;
    case 4 * kLanes: return MultiplyPanel<1, 4 * kLanes>;
    default: return MultiplyPanel<kVectors, 0>;
  }
}

// Calls visit(column, vectors) for each panel, with `vectors` as a compile-time constant.
HWY_INLINE void ForEachPanel(const Product& p, const auto& visit) {
  const Index step = p.last_panel_first ? -p.panel_columns : p.panel_columns;
  Index column = p.last_panel_first ? (p.panels - 1) * p.panel_columns : 0;
  for (Index left = p.panels; left > 0; --left, column += step) {
    switch (std::min(p.panel_columns, p.columns - column)) {
      case kLanes: visit(column, std::integral_constant<Index, 1>()); break;
      case 2 * kLanes: visit(column, std::integral_constant<Index, 2>()); break;
      case 3 * kLanes: visit(column, std::integral_constant<Index, 3>()); break;
      default: visit(column, std::integral_constant<Index, kWidestTile>());
    }
  }
}

HWY_INLINE void Multiply(const Product& p) {
  if (p.rows == 1) {
    PrefetchAtOnce(p.prefetch);
    ForEachPanel(p, [&](Index column, auto vectors) HWY_ATTR { MultiplyRow<vectors>(p, column); });
    return;
  }

  Prefetcher prefetcher{.address = p.prefetch.address, .pace = 0};
  if (p.prefetch.bytes > 0 && p.depth > 0) {
    const Index tiles = p.panels * DivideUp(p.rows, TileRows(p.panel_columns / kLanes));
    prefetcher.pace = DivideUp(p.prefetch.bytes, tiles * p.depth);
  }
  ForEachPanel(p, [&](Index column, auto vectors) HWY_ATTR {
    prefetcher = PanelKernel<vectors>(p.a_row_stride)(p, column, prefetcher);
  });
}

}  // namespace trawl::native::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
