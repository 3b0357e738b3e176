#pragma once

#include <algorithm>

#include "common/base/integers.h"
#include "hwy/aligned_allocator.h"

namespace trawl::native {

// A row-major view. Rows start on a vector boundary; padding columns hold zeros.
struct Matrix {
  float* data = nullptr;
  Index stride = 0;

  float* row(Index index) const { return data + (index * stride); }
  Matrix From(Index first_row, Index first_column = 0) const {
    return {.data = row(first_row) + first_column, .stride = stride};
  }
};

// A view of a matrix stored as vertical panels, [panel][rows][panel_columns], so that a product
// reads each one front to back. With one row, it is a plain vector.
struct Panels {
  float* data = nullptr;
  Index rows = 0;         // The rows up to the last that is not padding.
  Index stored_rows = 0;  // The rows that each panel has room for.
  Index columns = 0;      // A whole number of vectors.
  Index panel_columns = 0;

  Index count() const { return DivideUp(columns, panel_columns); }
  Index size() const { return count() * stored_rows * panel_columns; }
  float* at(Index row, Index column) const {
    const Index within = column % panel_columns;
    return data + ((column - within) * stored_rows) + (row * panel_columns) + within;
  }
  // Writes all its `columns`.
  void CopyRow(Index row, float* to) const {
    for (Index column = 0; column < columns; column += panel_columns) {
      std::copy_n(at(row, column), std::min(panel_columns, columns - column), to + column);
    }
  }
};

// Zeroed floats, aligned for any vector.
class Buffer {
 public:
  explicit Buffer(Index size = 0);

  float* data() const { return data_.get(); }
  Index size() const { return size_; }
  void Clear() const { std::fill_n(data(), size_, 0.0F); }

 private:
  Index size_;
  hwy::AlignedFreeUniquePtr<float[]> data_;  // NOLINT(modernize-avoid-c-arrays)
};

// A Matrix that owns its floats.
class OwnedMatrix : public Matrix {
 public:
  OwnedMatrix(Index rows, Index columns) : buffer_(rows * Stride(columns)) {
    data = buffer_.data();
    stride = Stride(columns);
  }

  void Clear() const { buffer_.Clear(); }

 private:
  // With a stride of a large power of two, a column would crowd into a few cache sets.
  static Index Stride(Index columns) { return columns % 128 == 0 ? columns + 16 : columns; }

  Buffer buffer_;
};

inline void CopyRows(Matrix from, Matrix to, Index rows, Index columns) {
  for (Index r = 0; r < rows; ++r) std::copy_n(from.row(r), columns, to.row(r));
}

}  // namespace trawl::native
