// The values that a caller gives to a matmul object.
#pragma once

#include "model/cube/modes.h"
#include "model/matmul/signature.h"
#include "model/matmul/tiling.h"

namespace kfcheck {

/// Extents of the block that one core computes, in elements.
struct Shape {
  int32_t m = 0;
  int32_t n = 0;
  int32_t k = 0;

  /// In a tail: leave this extent as it is.
  static constexpr int32_t kKeep = -1;

  static constexpr Shape of(const Tiling& tiling) {
    return {tiling.singleCoreM, tiling.singleCoreN, tiling.singleCoreK};
  }
  constexpr bool operator==(const Shape&) const = default;
  [[nodiscard]] constexpr bool positive() const { return m > 0 && n > 0 && k > 0; }
  [[nodiscard]] constexpr Shape withTail(Shape tail) const {
    return {tail.m == kKeep ? m : tail.m, tail.n == kKeep ? n : tail.n, tail.k == kKeep ? k : tail.k};
  }
};

/// Leading dimensions of the whole matrices. C's is `kc`, or `n` if that is 0.
struct OrgShape {
  int32_t m = 0;
  int32_t n = 0;
  int32_t ka = 0;
  int32_t kb = 0;
  int32_t kc = 0;

  static constexpr OrgShape of(const Tiling& tiling) { return {tiling.M, tiling.N, tiling.Ka, tiling.Kb, tiling.N}; }
  constexpr bool operator==(const OrgShape&) const = default;
  /// An orgKc of 0 stands for orgN.
  [[nodiscard]] constexpr int32_t pitchOfC() const { return kc != 0 ? kc : n; }
  [[nodiscard]] constexpr bool positive() const { return m > 0 && n > 0 && ka > 0 && kb > 0 && kc >= 0; }
};

/// How many pieces of A and of B lie in L0 at once. The engine has one switch for both buffers, which it computes so.
/// It is off if either field is 1, and on if both are 0.
constexpr int32_t piecesInL0(const Tiling& tiling) {
  return ((int64_t{tiling.dbL0A} - 1) & (int64_t{tiling.dbL0B} - 1)) != 0 ? 2 : 1;
}

struct WriteMode {
  Atomic atomic = Atomic::Store;
  /// Pack the tile at the address, instead of at its place in C.
  bool sequential = false;

  constexpr bool operator==(const WriteMode&) const = default;
};

enum class QuantMode : uint8_t { Off, Scalar, Vector };
/// The quantMode of a message whose vector lies in L1.
constexpr uint64_t kQuantVectorInL1 = 3;

struct BatchCounts {
  int32_t a = 1;
  int32_t b = 1;

  constexpr bool operator==(const BatchCounts&) const = default;
  [[nodiscard]] constexpr int32_t products() const { return a > b ? a : b; }
};

/// Elements from one matrix of a batch to the next, or 0 for the layout's own step. C's is reserved.
struct BatchStrides {
  uint32_t a = 0;
  uint32_t b = 0;
  uint32_t c = 0;

  constexpr bool operator==(const BatchStrides&) const = default;
};

struct BatchOptions {
  WriteMode write;
  bool partialSum = false;
  BatchStrides strides;

  constexpr bool operator==(const BatchOptions&) const = default;
};

/// Batch, sequence, heads, group and head size of an operand. One matrix is s x d.
struct Axes {
  int64_t b, s, n, g, d;

  static constexpr Axes of(const Tiling& t, Role role) {
    if (role == Role::A) {
      return {t.ALayoutInfoB, t.ALayoutInfoS, t.ALayoutInfoN, t.ALayoutInfoG, t.ALayoutInfoD};
    }
    if (role == Role::B) {
      return {t.BLayoutInfoB, t.BLayoutInfoS, t.BLayoutInfoN, t.BLayoutInfoG, t.BLayoutInfoD};
    }
    return {t.CLayoutInfoB, t.CLayoutInfoS1, t.CLayoutInfoN, t.CLayoutInfoG, t.CLayoutInfoS2};
  }
  [[nodiscard]] constexpr bool positive() const { return b > 0 && s > 0 && n > 0 && g > 0 && d > 0; }
};

}  // namespace kfcheck
