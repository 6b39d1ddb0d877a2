// The reference matmul, with a bound on what the chip's arithmetic in any order could give instead.
#pragma once

#include <cmath>
#include <optional>
#include <vector>

#include "harness/reference/elements.h"

namespace kfcheck {

/// An input. A float holds every value of every input type.
struct Dense {
  int64_t rows = 0;
  int64_t columns = 0;
  bool columnMajor = false;
  std::vector<float> values;
};

/// Every value that an element may have.
struct Bounds {
  double low = 0;
  double high = 0;

  [[nodiscard]] bool isExact() const { return low == high; }
  [[nodiscard]] bool isAnything() const { return !(low > -HUGE_VAL || high < HUGE_VAL); }
};

constexpr Bounds kAnything{-HUGE_VAL, HUGE_VAL};

/// C = bias + A x B + A' x B' + ...
class Accumulator {
 public:
  /// `bias` has a value for each column or for each element, or is empty.
  void begin(int64_t rows, int64_t columns, std::span<const double> bias, bool integers);
  /// `inputError` is a relative error that each product may have, if the inputs are not small integers.
  void add(const Dense& a, const Dense& b, double inputError = 0);

  [[nodiscard]] bool hasShape(int64_t rows, int64_t columns) const { return rows_ == rows && columns_ == columns; }
  /// The sums of a row, from a column on, if they are whole numbers that every order of summation gives. Else null.
  [[nodiscard]] const float* wholeSums(int64_t row, int64_t column) const {
    return sums_.empty() ? wholeSums_.data() + row * columns_ + column : nullptr;
  }
  [[nodiscard]] Bounds at(int64_t row, int64_t column) const {
    const float* whole = wholeSums(row, column);
    return whole != nullptr ? Bounds{*whole, *whole} : boundsAt(static_cast<size_t>(row * columns_ + column));
  }

 private:
  void leaveWholeNumbers();
  [[nodiscard]] Bounds boundsAt(size_t index) const;

  int64_t rows_ = 0;
  int64_t columns_ = 0;
  bool integers_ = false;
  int64_t terms_ = 0;
  double inputError_ = 0;

  // Integers whose absolute values add up to less than 2^24 give the same float in every order.
  std::vector<float> wholeSums_;
  /// Bounds that sum of absolute values.
  double wholeMagnitude_ = 0;

  // Once other terms come: the sums, and the sums of the absolute values of those terms.
  std::vector<double> sums_;
  std::vector<double> magnitudes_;
};

struct Quantisation {
  uint64_t word = 0;
  /// The chip has the word's right shift, and the sum is an integer.
  bool mayShift = false;
};

/// The value that is then stored as C's type.
double quantised(double sum, ElementType c, Quantisation quantisation);
/// What reaches memory for a sum. `word` is the quantisation for its column, if the types need one.
Bounds outputOf(Bounds sum, ElementType accumulator, ElementType c, std::optional<uint64_t> word, bool preShifts);

}  // namespace kfcheck
