// The reference core: D = A x B + C for real, integer and complex elements, in a chosen order.
#pragma once

#include <cmath>
#include <complex>
#include <stdexcept>
#include <vector>

#include "harness/reference/blocked_product.h"

namespace kfcheck {

/// All of them take k in ascending order, outermost. They differ in how they visit D for one k.
enum class MultiplyOrder : uint8_t {
  /// Down the first column, up the second, and so on.
  Serpentine,
  /// The same over 2 x 2 tiles, each visited anticlockwise from its top left. Shapes other than even floats go
  /// serpentine.
  Zigzag,
  /// Cache blocks and vectors for float and double, with the same bits as the others. Other elements go serpentine.
  Blocked,
};

/// Where the serpentine turns, a complex product takes its four real products in another order.
enum class ComplexStep : uint8_t { Column, Corner };

template <class Visit>
void forEachSerpentine(int64_t rows, int64_t columns, Visit visit) {
  for (int64_t column = 0; column < columns; ++column) {
    for (int64_t step = 0; step < rows; ++step) {
      const bool turns = step == rows - 1 || (step == 0 && column > 0);
      visit(column % 2 == 0 ? step : rows - 1 - step, column, turns ? ComplexStep::Corner : ComplexStep::Column);
    }
  }
}

/// Both extents are even.
template <class Visit>
void forEachZigzag(int64_t rows, int64_t columns, Visit visit) {
  forEachSerpentine(rows / 2, columns / 2, [&](int64_t tileRow, int64_t tileColumn, ComplexStep step) {
    for (const auto& [down, across] : {std::pair(0, 0), {1, 0}, {1, 1}, {0, 1}}) {
      visit(2 * tileRow + down, 2 * tileColumn + across, step);
    }
  });
}

/// One multiply-add. Floats round once, and integers wrap.
template <class Sum>
Sum multiplyAdd(Sum a, Sum b, Sum c, ComplexStep /*step*/) {
  if constexpr (std::is_integral_v<Sum>) {
    return static_cast<Sum>(static_cast<uint64_t>(a) * static_cast<uint64_t>(b) + static_cast<uint64_t>(c));
  } else {
    return std::fma(a, b, c);
  }
}

template <class Real>
std::complex<Real> multiplyAdd(std::complex<Real> a, std::complex<Real> b, std::complex<Real> c, ComplexStep step) {
  const Real real = step == ComplexStep::Column ? std::fma(-a.imag(), b.imag(), std::fma(a.real(), b.real(), c.real()))
                                                : std::fma(a.real(), b.real(), std::fma(-a.imag(), b.imag(), c.real()));
  return {real, std::fma(a.imag(), b.real(), std::fma(a.real(), b.imag(), c.imag()))};
}

template <class Sum, class Left, class Right>
void addProductInOrder(MatrixView<Sum> d, MatrixView<const Left> a, MatrixView<const Right> b, MultiplyOrder order) {
  constexpr bool kSameReals = std::is_same_v<Left, Sum> && std::is_same_v<Right, Sum> &&
                              (std::is_same_v<Sum, float> || std::is_same_v<Sum, double>);
  if constexpr (kSameReals) {
    if (order == MultiplyOrder::Blocked && (d.rowStep == 1 || d.columnStep == 1)) {
      return addProduct(d, a, b);
    }
  }
  const bool zigzag =
      order == MultiplyOrder::Zigzag && kSameReals && sizeof(Sum) == 4 && d.rows % 2 == 0 && d.columns % 2 == 0;
  for (int64_t k = 0; k < a.columns; ++k) {
    const auto update = [&](int64_t row, int64_t column, ComplexStep step) {
      d(row, column) = multiplyAdd(static_cast<Sum>(a(row, k)), static_cast<Sum>(b(k, column)), d(row, column), step);
    };
    zigzag ? forEachZigzag(d.rows, d.columns, update) : forEachSerpentine(d.rows, d.columns, update);
  }
}

template <class Element>
void copyMatrix(MatrixView<Element> to, MatrixView<const Element> from) {
  if (to.columnStep > to.rowStep) {
    return copyMatrix(to.transposed(), from.transposed());
  }
  for (int64_t row = 0; row < to.rows; ++row) {
    for (int64_t column = 0; column < to.columns; ++column) {
      to(row, column) = from(row, column);
    }
  }
}

/// D may overlap any operand. Throws std::invalid_argument if the shapes do not agree.
template <class Sum, class Left, class Right>
void multiplyAdd(MatrixView<Sum> d, MatrixView<const Left> a, MatrixView<const Right> b, MatrixView<const Sum> c,
                 MultiplyOrder order = MultiplyOrder::Blocked) {
  if (a.rows != d.rows || b.columns != d.columns || a.columns != b.rows || c.rows != d.rows || c.columns != d.columns) {
    throw std::invalid_argument("the shapes of D = A x B + C do not agree");
  }
  const bool inPlace = d.data == c.data && d.rowStep == c.rowStep && d.columnStep == c.columnStep;
  if (d.overlaps(a) || d.overlaps(b) || (d.overlaps(c) && !inPlace)) {
    std::vector<Sum> apart(static_cast<size_t>(d.rows * d.columns));
    const auto result = MatrixView<Sum>::rowMajor(apart.data(), d.rows, d.columns);
    multiplyAdd(result, a, b, c, order);
    return copyMatrix(d, result.readOnly());
  }
  if (!inPlace) {
    copyMatrix(d, c);
  }
  addProductInOrder(d, a, b, order);
}

}  // namespace kfcheck
