#include "model/vector/arithmetic.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "model/vector/convert.h"

namespace kfcheck::simd {
namespace {

constexpr size_t kMostSources = 3;

bool isBitwise(Operation operation) {
  return operation == Operation::Not || operation == Operation::And || operation == Operation::Or ||
         operation == Operation::Xor;
}

bool isShift(Operation operation) {
  return operation == Operation::ShiftLeft || operation == Operation::ShiftRight ||
         operation == Operation::ShiftRightRounding;
}

bool needsFloats(Operation operation) {
  return operation == Operation::Exp || operation == Operation::Ln || operation == Operation::Reciprocal ||
         operation == Operation::Sqrt || operation == Operation::ReciprocalSqrt || operation == Operation::LeakyRelu ||
         operation == Operation::ExpOfDifference;
}

// Both keep a NaN.
float larger(float a, float b) { return a > b || std::isnan(a) ? a : b; }
float smaller(float a, float b) { return a < b || std::isnan(a) ? a : b; }

/// Replaces the first source with the result. Each case is a loop of its own, so that the compiler can vectorise it.
void computeFloats(Operation operation, std::array<Floats, kMostSources>& sources, size_t count) {
  Floats& a = sources[0];
  const Floats& b = sources[1];
  const Floats& c = sources[2];
  const auto each = [&](auto formula) {
    for (size_t i = 0; i < count; ++i) {
      a[i] = formula(i);
    }
  };
  switch (operation) {
    case Operation::Abs:
      return each([&](size_t i) { return std::fabs(a[i]); });
    case Operation::Negate:
      return each([&](size_t i) { return -a[i]; });
    case Operation::Relu:
      return each([&](size_t i) { return larger(a[i], 0); });
    case Operation::Exp:
      return each([&](size_t i) { return std::exp(a[i]); });
    case Operation::Ln:
      return each([&](size_t i) { return std::log(a[i]); });
    case Operation::Reciprocal:
      return each([&](size_t i) { return 1 / a[i]; });
    case Operation::Sqrt:
      return each([&](size_t i) { return std::sqrt(a[i]); });
    case Operation::ReciprocalSqrt:
      return each([&](size_t i) { return 1 / std::sqrt(a[i]); });
    case Operation::Add:
      return each([&](size_t i) { return a[i] + b[i]; });
    case Operation::Subtract:
      return each([&](size_t i) { return a[i] - b[i]; });
    case Operation::Multiply:
      return each([&](size_t i) { return a[i] * b[i]; });
    case Operation::Divide:
      return each([&](size_t i) { return a[i] / b[i]; });
    case Operation::Max:
      return each([&](size_t i) { return larger(a[i], b[i]); });
    case Operation::Min:
      return each([&](size_t i) { return smaller(a[i], b[i]); });
    case Operation::LeakyRelu:
      return each([&](size_t i) { return a[i] < 0 ? a[i] * b[i] : a[i]; });
    case Operation::AddRelu:
      return each([&](size_t i) { return larger(a[i] + b[i], 0); });
    case Operation::SubtractRelu:
      return each([&](size_t i) { return larger(a[i] - b[i], 0); });
    case Operation::AbsOfDifference:
      return each([&](size_t i) { return std::fabs(a[i] - b[i]); });
    case Operation::ExpOfDifference:
      return each([&](size_t i) { return std::exp(a[i] - b[i]); });
    case Operation::MultiplyAdd:
      return each([&](size_t i) { return std::fma(a[i], b[i], c[i]); });
    case Operation::MultiplyAddRelu:
      return each([&](size_t i) { return larger(std::fma(a[i], b[i], c[i]), 0); });
    case Operation::Copy:
    case Operation::Not:
    case Operation::And:
    case Operation::Or:
    case Operation::Xor:
    case Operation::ShiftLeft:
    case Operation::ShiftRight:
    case Operation::ShiftRightRounding:
      break;
  }
  throw std::logic_error("the operation is not one on floating-point numbers");
}

/// Wide enough for any product of two lanes.
__extension__ using WideInteger = __int128;

WideInteger shiftedLeft(WideInteger value, WideInteger places) {
  const auto distance = static_cast<int>(std::clamp<WideInteger>(places, -63, 63));
  return distance < 0 ? value >> -distance : value * (WideInteger{1} << distance);
}

WideInteger computeInteger(Operation operation, WideInteger a, WideInteger b, WideInteger c) {
  switch (operation) {
    case Operation::Copy:
      return a;
    case Operation::Abs:
      return std::max(a, -a);
    case Operation::Negate:
      return -a;
    case Operation::Relu:
      return std::max<WideInteger>(a, 0);
    case Operation::Not:
      return ~a;
    case Operation::Add:
      return a + b;
    case Operation::Subtract:
      return a - b;
    case Operation::Multiply:
      return a * b;
    case Operation::Divide:
      return b == 0 ? -1 : a / b;
    case Operation::Max:
      return std::max(a, b);
    case Operation::Min:
      return std::min(a, b);
    case Operation::And:
      return a & b;
    case Operation::Or:
      return a | b;
    case Operation::Xor:
      return a ^ b;
    case Operation::ShiftLeft:
      return shiftedLeft(a, b);
    case Operation::ShiftRight:
      return shiftedLeft(a, -b);
    case Operation::ShiftRightRounding:
      return shiftedLeft(a, -b) + (shiftedLeft(a, 1 - b) & 1);
    case Operation::AddRelu:
      return std::max<WideInteger>(a + b, 0);
    case Operation::SubtractRelu:
      return std::max<WideInteger>(a - b, 0);
    case Operation::AbsOfDifference:
      return std::max(a - b, b - a);
    case Operation::MultiplyAdd:
      return a * b + c;
    case Operation::MultiplyAddRelu:
      return std::max<WideInteger>(a * b + c, 0);
    case Operation::Exp:
    case Operation::Ln:
    case Operation::Reciprocal:
    case Operation::Sqrt:
    case Operation::ReciprocalSqrt:
    case Operation::LeakyRelu:
    case Operation::ExpOfDifference:
      break;
  }
  throw std::logic_error("the operation is not one on integers");
}

bool holds(Comparison comparison, long double left, long double right) {
  switch (comparison) {
    case Comparison::Equal:
      return left == right;
    case Comparison::NotEqual:
      return left != right;
    case Comparison::Less:
      return left < right;
    case Comparison::LessOrEqual:
      return left <= right;
    case Comparison::Greater:
      return left > right;
    case Comparison::GreaterOrEqual:
      break;
  }
  return left >= right;
}

long double treeSum(const Lanes& source, const LaneSet& selected, size_t first, size_t count, bool saturates) {
  if (!isFloating(source.type)) {
    long double sum = 0;
    for (size_t lane = first; lane < first + count; ++lane) {
      sum += selected[lane] ? valueAt(source, lane) : 0;
    }
    return sum;
  }
  Floats terms;
  toFloats(source, first + count, terms);
  for (size_t i = 0; i < count; ++i) {
    terms[i] = selected[first + i] ? terms[first + i] : 0;
  }
  for (size_t sums = count / 2; sums > 0; sums /= 2) {
    for (size_t i = 0; i < sums; ++i) {
      terms[i] = terms[2 * i] + terms[2 * i + 1];
    }
    if (source.type != DataType::Float) {
      toFloats(fromFloats(source.type, terms, sums, saturates), sums, terms);
    }
  }
  return terms[0];
}

}  // namespace

bool isDefinedFor(Operation operation, DataType type) {
  if (operation == Operation::Copy || isBitwise(operation)) {
    return true;
  }
  return isFloating(type) ? !isMinifloat(type) && !isShift(operation) : laneBits(type) >= 8 && !needsFloats(operation);
}

Lanes compute(Operation operation, std::span<const Lanes> sources, DataType type, size_t count, bool saturates) {
  if (operation == Operation::Copy) {
    return sources[0].as(type);
  }
  Lanes result{type};
  if (isFloating(sources[0].type) && !isBitwise(operation)) {
    std::array<Floats, kMostSources> values;
    for (size_t i = 0; i < sources.size(); ++i) {
      toFloats(sources[i], count, values[i]);
    }
    computeFloats(operation, values, count);
    result = fromFloats(type, values[0], count, saturates);
  } else {
    const bool clamps = saturates && !isBitwise(operation) && !isShift(operation);
    for (size_t lane = 0; lane < count; ++lane) {
      const auto source = [&](size_t i) { return i < sources.size() ? sources[i].integerAt(lane) : 0; };
      const WideInteger value = computeInteger(operation, source(0), source(1), source(2));
      result.setBits(lane, clamps ? encode(type, static_cast<long double>(value), {.saturates = true})
                                  : static_cast<uint64_t>(value));
    }
  }
  for (const Lanes& source : sources) {
    result.dependOn(source, count);
  }
  return result;
}

Lanes compare(Comparison comparison, const Lanes& left, const Lanes& right, size_t count) {
  Lanes flags;
  for (size_t lane = 0; lane < count; ++lane) {
    flags.bytes[lane] = static_cast<std::byte>(holds(comparison, valueAt(left, lane), valueAt(right, lane)));
  }
  flags.dependOn(left, count);
  flags.dependOn(right, count);
  return flags;
}

Lanes select(const Lanes& flags, const Lanes& ifRaised, const Lanes& otherwise) {
  Lanes result = ifRaised;
  const size_t count = std::min(result.count(), kVectorBytes);
  for (size_t lane = 0; lane < count; ++lane) {
    if (flags.bytes[lane] == std::byte{}) {
      result.copyLane(lane, otherwise, lane);
    }
  }
  result.dependOn(flags, count);
  return result;
}

bool beats(Reduction extreme, long double challenger, long double holder) {
  if (std::isnan(challenger)) {
    return !std::isnan(holder);
  }
  return extreme == Reduction::Max ? challenger > holder : challenger < holder;
}

Reduced reduce(Reduction reduction, const Lanes& source, const LaneSet& selected, size_t first, size_t count,
               bool saturates) {
  Reduced result;
  if (reduction == Reduction::Sum) {
    result.value = treeSum(source, selected, first, count, saturates);
  } else {
    result.value = reduction == Reduction::Max ? -HUGE_VALL : HUGE_VALL;
  }
  const bool allDefined = source.defined == kEveryByte;
  bool isFirst = true;
  for (size_t lane = first; lane < first + count; ++lane) {
    if (!selected[lane]) {
      continue;
    }
    result.isDefined = result.isDefined && (allDefined || source.isDefined(lane));
    if (reduction != Reduction::Sum && (isFirst || beats(reduction, valueAt(source, lane), result.value))) {
      result.value = valueAt(source, lane);
      result.lane = lane;
    }
    isFirst = false;
  }
  return result;
}

}  // namespace kfcheck::simd
