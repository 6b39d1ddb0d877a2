// The reference matmul, in double precision, with a bound on what float arithmetic in any order could give instead.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "harness/reference/elements.h"

namespace kfcheck {

/// Row-major.
struct Dense {
  int64_t rows = 0;
  int64_t columns = 0;
  std::vector<double> values;
};

/// Every value that an element may have.
struct Bounds {
  double low = 0;
  double high = 0;

  [[nodiscard]] bool isExact() const { return low == high; }
};

constexpr Bounds kAnything{-INFINITY, INFINITY};

/// C = bias + A x B + A' x B' + ...
class Accumulator {
 public:
  /// `bias` has a value for each column, or is empty.
  void begin(int64_t rows, int64_t columns, std::span<const double> bias, bool integers);
  /// `inputError` is a relative error that each product may have, if the inputs are not small integers.
  void add(const Dense& a, const Dense& b, double inputError = 0);

  [[nodiscard]] bool hasShape(int64_t rows, int64_t columns) const {
    return sums_.rows == rows && sums_.columns == columns;
  }
  [[nodiscard]] Bounds at(int64_t row, int64_t column) const {
    const auto index = static_cast<size_t>(row * sums_.columns + column);
    const double error = magnitudes_.empty() ? 0 : relativeError() * (exactMagnitude_ + magnitudes_[index]);
    return {sums_.values[index] - error, sums_.values[index] + error};
  }

 private:
  [[nodiscard]] double relativeError() const { return static_cast<double>(terms_ + 2) * 0x1p-23 + inputError_; }

  Dense sums_;
  bool integers_ = false;
  int64_t terms_ = 0;
  /// Bounds the sum of absolute values of the terms that were added while the sums were exact.
  double exactMagnitude_ = 0;
  /// The sum of absolute values of all other terms. Empty while there are none.
  std::vector<double> magnitudes_;
  double inputError_ = 0;
};

/// What reaches memory for a sum. `quantisation` is the word for its column, if the types need one.
Bounds outputOf(Bounds sum, ElementType accumulator, ElementType c, std::optional<uint64_t> quantisation,
                bool preShifts);

}  // namespace kfcheck
