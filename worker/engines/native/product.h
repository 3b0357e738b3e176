#pragma once

#include <cstdint>

#include "worker/engines/native/matrix.h"

namespace trawl::native {

// Memory that will be needed soon. A product fetches it bit by bit between its multiply-adds, while
// the path to memory would otherwise be idle. It is only a hint, and may lie outside any buffer.
struct PrefetchRange {
  std::uintptr_t address = 0;
  Index bytes = 0;

  static PrefetchRange Of(const float* base, Index offset, Index floats) {
    constexpr Index kBytes = sizeof(float);
    return {.address = reinterpret_cast<std::uintptr_t>(base) + (offset * kBytes),
            .bytes = floats * kBytes};
  }

  // Runs some rows ahead of a pass through a matrix, unless that is small enough to be in cache.
  static PrefetchRange Through(const Panels& matrix, Index lead_rows) {
    constexpr Index kCachedFloats = 32'768;
    if (matrix.size() <= kCachedFloats) return {};
    return Of(matrix.data, lead_rows * matrix.panel_columns, matrix.size());
  }
};

// c = start + a·b: the one matrix product behind both passes and the weights' gradients. Each sum
// runs in an order that depends on `rows` and `depth` alone, never on the vector width.
struct Product {
  // Row-major or in panels: the panel at column j has its row i at j·column_scale + i·row_stride.
  struct Operand {
    float* data = nullptr;
    Index row_stride = 0;
    Index column_scale = 1;

    static Operand Of(Matrix matrix) { return {.data = matrix.data, .row_stride = matrix.stride}; }
    static Operand Of(const Panels& panels) {
      return {.data = panels.data,
              .row_stride = panels.panel_columns,
              .column_scale = panels.stored_rows};
    }
    float* at(Index row, Index panel_column) const {
      return data + (row * row_stride) + (panel_column * column_scale);
    }
  };

  Index rows;
  Index depth;
  Index columns;
  Index panel_columns;
  Index panels;
  const float* a;  // [rows][depth]
  Index a_row_stride;
  Index a_depth_stride;
  Operand b;      // [depth][columns]
  Operand start;  // [rows][columns]; null for zeros. It may be c.
  Operand c;      // [rows][columns]
  PrefetchRange prefetch;
  // A matrix just too large for a cache still mostly hits it, if read from alternate ends.
  bool last_panel_first = false;
};

// A vector as a matrix of equal rows.
inline Matrix Repeated(const Panels& vector) { return {.data = vector.data, .stride = 0}; }

// out = start + in·weights.
inline Product Apply(Index rows, Matrix in, const Panels& weights, Matrix start, Matrix out) {
  return {.rows = rows,
          .depth = weights.rows,
          .columns = weights.columns,
          .panel_columns = weights.panel_columns,
          .panels = weights.count(),
          .a = in.data,
          .a_row_stride = in.stride,
          .a_depth_stride = 1,
          .b = Product::Operand::Of(weights),
          .start = Product::Operand::Of(start),
          .c = Product::Operand::Of(out),
          .prefetch = PrefetchRange::Through(weights, weights.stored_rows)};
}

// gradient += inᵀ·d_out, for a kernel that mapped `rows` rows of `in` to `out`.
inline Product KernelGradient(Index rows, Matrix in, Matrix d_out, const Panels& gradient) {
  return {.rows = gradient.rows,
          .depth = rows,
          .columns = gradient.columns,
          .panel_columns = gradient.panel_columns,
          .panels = gradient.count(),
          .a = in.data,
          .a_row_stride = 1,
          .a_depth_stride = in.stride,
          .b = Product::Operand::Of(d_out),
          .start = Product::Operand::Of(gradient),
          .c = Product::Operand::Of(gradient),
          .prefetch = PrefetchRange::Through(gradient, 16)};
}

// gradient += the sum of the rows of d_out. A bias is a kernel whose input is always 1.
inline Product BiasGradient(Index rows, Matrix d_out, const Panels& gradient) {
  static constexpr float kOne = 1;
  Product product = KernelGradient(rows, {}, d_out, gradient);
  product.a = &kOne;

  return product;
}

}  // namespace trawl::native
