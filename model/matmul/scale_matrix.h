// Where the scales of an MX operand lie. They come in pairs: two bytes for 64 values of k.
#pragma once

#include "model/matmul/addressing.h"

namespace kfcheck {

/// A *line* is a row of A or a column of B.
struct ScaleMatrix {
  Storage storage;
  /// A stored row has one pair of each line. Otherwise it has all the pairs of one line.
  bool byPairs = false;

  /// NZ, which the cube unit takes: for each 16 lines, one block after another with a pair of each.
  static constexpr ScaleMatrix nz(int64_t pairs) { return {Storage::nz(pairs, kBlockBytes), true}; }

  /// The place of a pair's first byte.
  [[nodiscard]] constexpr int64_t at(int64_t line, int64_t pair) const {
    return byPairs ? storage.at(pair, 2 * line) : storage.at(line, 2 * pair);
  }
  /// What a piece of the operand needs of the stored matrix.
  [[nodiscard]] constexpr Tile windowOf(OperandPiece piece) const {
    const int64_t firstPair = piece.firstK / kScalePairDepth;
    const int64_t pairs = ceilDiv(piece.depth, kScalePairDepth);
    return byPairs ? Tile{firstPair, 2 * piece.first, pairs, 2 * piece.extent}
                   : Tile{piece.first, 2 * firstPair, piece.extent, 2 * pairs};
  }
};

constexpr int64_t linesOf(Role scale, Shape shape) { return scale == Role::ScaleA ? shape.m : shape.n; }
constexpr int64_t pairsOf(Shape shape) { return ceilDiv<int64_t>(shape.k, kScalePairDepth); }

/// Scales in GM are part of a larger matrix. In UB they are the block alone, with rows of whole 32-byte blocks.
constexpr ScaleMatrix scaleMatrix(Role scale, OperandType type, Shape shape, OrgShape org, bool isTranspose) {
  const Shape whole =
      type.position == Position::Gm ? Shape{org.m, org.n, scale == Role::ScaleA ? org.ka : org.kb} : shape;
  if (type.isNzInput()) {
    return ScaleMatrix::nz(pairsOf(whole));
  }
  const bool byPairs = (scale == Role::ScaleA) == isTranspose;
  const int64_t rowBytes = 2 * (byPairs ? linesOf(scale, whole) : pairsOf(whole));
  return {Storage::rowMajor(type.position == Position::Ub ? roundUp(rowBytes, kBlockBytes) : rowBytes), byPairs};
}

}  // namespace kfcheck
