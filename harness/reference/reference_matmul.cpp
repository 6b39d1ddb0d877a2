#include "harness/reference/reference_matmul.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "harness/reference/multiply_add.h"
#include "model/cube/host_isa.h"

namespace kfcheck {
namespace {

constexpr double kWholeLimit = 0x1p24;

/// The largest absolute value, or infinity if any value is not an integer.
double largestInteger(const std::vector<float>& values) {
  // The bits of positive floats are in the order of their values, and integers vectorise where floats may not.
  uint32_t largest = 0;
  vectorised([&](auto) KFCHECK_INLINE {
    uint32_t top = 0;
    for (const float value : values) {
      const float size = std::fabs(value);
      const float probe = std::min(size, 0x1p23F);
      top = std::max(top, std::bit_cast<uint32_t>(probe + 0x1p23F - 0x1p23F == probe ? size : INFINITY));
    }
    largest = top;
  });
  return std::bit_cast<float>(largest);
}

template <class Real>
MatrixView<const Real> viewOf(const Dense& shape, const std::vector<Real>& values) {
  return shape.columnMajor ? MatrixView<const Real>::columnMajor(values.data(), shape.rows, shape.columns)
                           : MatrixView<const Real>::rowMajor(values.data(), shape.rows, shape.columns);
}

template <class Real>
void addTo(std::vector<Real>& sums, MatrixView<const Real> a, MatrixView<const Real> b) {
  const auto d = MatrixView<Real>::rowMajor(sums.data(), a.rows, b.columns);
  multiplyAdd(d, a, b, d.readOnly());
}

}  // namespace

void Accumulator::begin(int64_t rows, int64_t columns, std::span<const double> bias, bool integers) {
  rows_ = rows;
  columns_ = columns;
  integers_ = integers;
  terms_ = 0;
  inputError_ = 0;
  sums_.clear();
  wholeSums_.assign(static_cast<size_t>(rows * columns), 0);
  wholeMagnitude_ = 0;
  for (const double value : bias) {
    wholeMagnitude_ = std::max(wholeMagnitude_, value == std::trunc(value) ? std::fabs(value) : kWholeLimit);
  }
  if (wholeMagnitude_ < kWholeLimit) {
    for (auto to = wholeSums_.begin(); !bias.empty() && to != wholeSums_.end();) {
      to = std::copy(bias.begin(), bias.end(), to);
    }
    return;
  }
  wholeMagnitude_ = 0;
  leaveWholeNumbers();
  for (size_t i = 0; i < sums_.size(); ++i) {
    sums_[i] = bias[i % bias.size()];
    magnitudes_[i] = std::fabs(sums_[i]);
  }
}

void Accumulator::leaveWholeNumbers() {
  if (sums_.empty()) {
    sums_.assign(wholeSums_.begin(), wholeSums_.end());
    magnitudes_.assign(sums_.size(), wholeMagnitude_);
  }
}

void Accumulator::add(const Dense& a, const Dense& b, double inputError) {
  terms_ += a.columns;
  const double largestA = largestInteger(a.values);
  const double largestB = largestInteger(b.values);
  const double magnitude = wholeMagnitude_ + largestA * largestB * static_cast<double>(a.columns);
  const bool inputsExact = inputError == 0 || std::max(largestA, largestB) <= 1024;
  if (sums_.empty() && inputsExact && magnitude < kWholeLimit) {
    wholeMagnitude_ = magnitude;
    return addTo(wholeSums_, viewOf(a, a.values), viewOf(b, b.values));
  }
  leaveWholeNumbers();
  inputError_ = std::max(inputError_, inputError);
  std::vector<double> left(a.values.begin(), a.values.end());
  std::vector<double> right(b.values.begin(), b.values.end());
  addTo(sums_, viewOf(a, left), viewOf(b, right));
  for (std::vector<double>* input : {&left, &right}) {
    std::transform(input->begin(), input->end(), input->begin(), [](double value) { return std::fabs(value); });
  }
  addTo(magnitudes_, viewOf(a, left), viewOf(b, right));
}

Bounds Accumulator::boundsAt(size_t index) const {
  const double sum = sums_[index];
  const double magnitude = magnitudes_[index];
  if (integers_) {
    // Wherever a sum saturates, it loses no more than the terms of one sign exceed the range by.
    const auto saturated = [](double value) { return std::clamp<double>(value, INT32_MIN, INT32_MAX); };
    const double gains = std::floor((magnitude + sum) / 2);
    const double losses = std::ceil((sum - magnitude) / 2);
    return {saturated(sum - (gains - saturated(gains))), saturated(sum - (losses - saturated(losses)))};
  }
  if (!(magnitude < 0x1p127)) {
    // A partial sum may overflow.
    return kAnything;
  }
  // A product below the smallest normal float may be lost altogether.
  const auto terms = static_cast<double>(terms_);
  const double error = ((terms + 2) * 0x1p-23 + inputError_) * magnitude + terms * 0x1p-126;
  return {sum - error, sum + error};
}

double quantised(double sum, ElementType c, Quantisation quantisation) {
  const auto field = [&](int first, int bits) {
    return static_cast<int>(quantisation.word >> first & ((uint64_t{1} << bits) - 1));
  };
  if (quantisation.mayShift && field(36, 1) != 0) {
    sum = std::clamp(std::floor(std::ldexp(sum, -1 - field(32, 4))), -32768.0, 32767.0);
  }
  const double scaled = static_cast<float>(sum) * std::bit_cast<float>(static_cast<uint32_t>(field(13, 19)) << 13);
  if (!isEightBit(c)) {
    return c == ElementType::Half ? std::clamp(scaled, -65504.0, 65504.0) : scaled;
  }
  const int offset = field(37, 9) < 256 ? field(37, 9) : field(37, 9) - 512;
  const double lowest = field(46, 1) == 1 ? -128 : 0;
  return std::clamp(nearestInteger(std::clamp(scaled, -256.0, 255.0)) + offset, lowest, lowest + 255);
}

Bounds outputOf(Bounds sum, ElementType accumulator, ElementType c, std::optional<uint64_t> word, bool preShifts) {
  const bool isInteger = accumulator == ElementType::Int32;
  if (!isInteger && !(std::fabs(sum.low) < 0x1p127 && std::fabs(sum.high) < 0x1p127)) {
    return kAnything;
  }
  // Every step is monotonic, so the ends of the interval stay its ends.
  const auto convert = [&](double value) {
    const double scaled = word ? quantised(value, c, {*word, isInteger && preShifts}) : value;
    return word && isEightBit(c) ? scaled : rounded(c, scaled);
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
