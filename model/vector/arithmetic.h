// Arithmetic on lanes, for both chips.
#pragma once

#include "model/vector/lanes.h"

namespace kfcheck::simd {

/// Of the sources a, b and c.
enum class Operation : uint8_t {
  Copy,
  Abs,
  Negate,
  Relu,
  Exp,
  Ln,
  Reciprocal,
  Sqrt,
  ReciprocalSqrt,
  Not,
  Add,
  Subtract,
  Multiply,
  Divide,
  Max,
  Min,
  And,
  Or,
  Xor,
  /// A negative b shifts the other way.
  ShiftLeft,
  ShiftRight,
  /// Adds the last bit that was shifted out.
  ShiftRightRounding,
  /// a, or a * b if a is negative.
  LeakyRelu,
  AddRelu,
  SubtractRelu,
  AbsOfDifference,
  ExpOfDifference,
  /// a * b + c, rounded once.
  MultiplyAdd,
  MultiplyAddRelu,
};

bool isDefinedFor(Operation operation, DataType type);

/// The first lanes of the result. The first source's type decides between integer and floating-point arithmetic.
Lanes compute(Operation operation, std::span<const Lanes> sources, DataType type, size_t count, bool saturates);

enum class Comparison : uint8_t { Equal, NotEqual, Less, LessOrEqual, Greater, GreaterOrEqual };

/// Returns flags.
Lanes compare(Comparison comparison, const Lanes& left, const Lanes& right, size_t count);
/// A lane is undefined if its flag is, or if the source that was chosen is.
Lanes select(const Lanes& flags, const Lanes& ifRaised, const Lanes& otherwise);

enum class Reduction : uint8_t { Sum, Max, Min };

struct Reduced {
  long double value = 0;
  /// The first lane that has the extreme value.
  size_t lane = 0;
  bool isDefined = true;
};

/// Of the selected lanes among `count` from `first`, a power of two. A sum is a binary tree, rounded at each level.
/// With no lane selected it is 0, or the infinity that loses against every number.
Reduced reduce(Reduction reduction, const Lanes& source, const LaneSet& selected, size_t first, size_t count,
               bool saturates);
/// NaN beats every number.
bool beats(Reduction extreme, long double challenger, long double holder);

}  // namespace kfcheck::simd
