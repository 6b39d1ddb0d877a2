#pragma once

#include <cstdint>
#include <functional>

namespace kfcheck {

/// A matrix that someone else owns, with positive steps between its rows and its columns.
template <class Element>
struct MatrixView {
  Element* data = nullptr;
  int64_t rows = 0;
  int64_t columns = 0;
  int64_t rowStep = 0;
  int64_t columnStep = 0;

  static MatrixView rowMajor(Element* data, int64_t rows, int64_t columns) { return {data, rows, columns, columns, 1}; }
  static MatrixView columnMajor(Element* data, int64_t rows, int64_t columns) { return {data, rows, columns, 1, rows}; }

  Element& operator()(int64_t row, int64_t column) const { return data[row * rowStep + column * columnStep]; }
  [[nodiscard]] MatrixView transposed() const { return {data, columns, rows, columnStep, rowStep}; }
  [[nodiscard]] MatrixView<const Element> readOnly() const { return {data, rows, columns, rowStep, columnStep}; }
  [[nodiscard]] bool empty() const { return rows == 0 || columns == 0; }

  template <class Other>
  [[nodiscard]] bool overlaps(MatrixView<Other> other) const {
    const std::less<const void*> before;
    return !empty() && !other.empty() && before(data, &other(other.rows - 1, other.columns - 1) + 1) &&
           before(other.data, &(*this)(rows - 1, columns - 1) + 1);
  }
};

}  // namespace kfcheck
