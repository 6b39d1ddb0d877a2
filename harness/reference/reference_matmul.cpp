#include "harness/reference/reference_matmul.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace kfcheck {
namespace {

/// The largest absolute value, or infinity if any value is not an integer.
double largestInteger(std::span<const double> values) {
  constexpr double kRounder = 0x1.8p52;
  double largest = 0;
  bool whole = true;
  for (const double value : values) {
    largest = std::max(largest, std::fabs(value));
    whole = whole && value + kRounder - kRounder == value;
  }
  return whole ? largest : INFINITY;
}

template <class Transform>
void multiplyInto(std::vector<double>& sums, const Dense& a, const Dense& b, Transform transform) {
  for (int64_t i = 0; i < a.rows; ++i) {
    double* __restrict row = sums.data() + i * b.columns;
    for (int64_t k = 0; k < a.columns; ++k) {
      const double factor = a.values[static_cast<size_t>(i * a.columns + k)];
      const double* __restrict other = b.values.data() + k * b.columns;
      for (int64_t j = 0; j < b.columns; ++j) {
        row[j] += transform(factor * other[j]);
      }
    }
  }
}

double quantised(double sum, ElementType c, uint64_t word) {
  const auto field = [&](int first, int bits) { return static_cast<int>(word >> first & ((uint64_t{1} << bits) - 1)); };
  const double scaled = static_cast<float>(sum) * std::bit_cast<float>(static_cast<uint32_t>(field(13, 19)) << 13);
  if (!isEightBit(c)) {
    return rounded(c, c == ElementType::Half ? std::clamp(scaled, -65504.0, 65504.0) : scaled);
  }
  const int offset = field(37, 9) < 256 ? field(37, 9) : field(37, 9) - 512;
  const double lowest = field(46, 1) == 1 ? -128 : 0;
  return std::clamp(std::nearbyint(std::clamp(scaled, -256.0, 255.0)) + offset, lowest, lowest + 255);
}

}  // namespace

void Accumulator::begin(int64_t rows, int64_t columns, std::span<const double> bias, bool integers) {
  sums_.rows = rows;
  sums_.columns = columns;
  sums_.values.assign(static_cast<size_t>(rows * columns), 0);
  integers_ = integers;
  terms_ = 0;
  inputError_ = 0;
  magnitudes_.clear();
  exactMagnitude_ = largestInteger(bias);
  for (int64_t row = 0; row < rows; ++row) {
    std::copy(bias.begin(), bias.end(), sums_.values.begin() + row * columns);
  }
  if (!integers && exactMagnitude_ >= 0x1p24) {
    exactMagnitude_ = 0;
    magnitudes_.resize(sums_.values.size());
    std::transform(sums_.values.begin(), sums_.values.end(), magnitudes_.begin(),
                   [](double value) { return std::fabs(value); });
  }
}

void Accumulator::add(const Dense& a, const Dense& b, double inputError) {
  multiplyInto(sums_.values, a, b, [](double product) { return product; });
  terms_ += a.columns;
  if (integers_) {
    return;
  }
  // Integers whose absolute values add up to less than 2^24 give the same float in every order.
  const double largestA = largestInteger(a.values);
  const double largestB = largestInteger(b.values);
  const double magnitude = largestA * largestB * static_cast<double>(a.columns);
  const bool inputsExact = inputError == 0 || std::max(largestA, largestB) <= 1024;
  if (magnitudes_.empty() && inputsExact && exactMagnitude_ + magnitude < 0x1p24) {
    exactMagnitude_ += magnitude;
    return;
  }
  inputError_ = std::max(inputError_, inputError);
  magnitudes_.resize(sums_.values.size());
  // A product below the smallest normal float may be lost altogether.
  multiplyInto(magnitudes_, a, b, [](double product) { return std::fabs(product) + 0x1p-126; });
}

Bounds outputOf(Bounds sum, ElementType accumulator, ElementType c, std::optional<uint64_t> quantisation,
                bool preShifts) {
  if (accumulator == ElementType::Int32) {
    double wrapped = rounded(accumulator, sum.low);
    if (quantisation && preShifts && (*quantisation >> 36 & 1) != 0) {
      wrapped = std::clamp(std::floor(std::ldexp(wrapped, -1 - static_cast<int>(*quantisation >> 32 & 0xF))), -32768.0,
                           32767.0);
    }
    sum = {wrapped, wrapped};
  } else if (!(std::fabs(sum.low) < 0x1p127 && std::fabs(sum.high) < 0x1p127)) {
    return kAnything;
  }
  // Every step is monotonic, so the ends of the interval stay its ends.
  const auto convert = [&](double value) {
    return quantisation ? quantised(value, c, *quantisation) : rounded(c, value);
  };
  const double first = convert(sum.low);
  const double second = sum.isExact() ? first : convert(sum.high);
  if (std::isnan(first) || std::isnan(second)) {
    return kAnything;
  }
  if (!isEightBit(c)) {
    return {std::min(first, second), std::max(first, second)};
  }
  // The word picks a signed or unsigned range, and C's type reads the byte its own way.
  const Bounds stored{rounded(c, std::min(first, second)), rounded(c, std::max(first, second))};
  return stored.low <= stored.high ? stored : kAnything;
}

}  // namespace kfcheck
