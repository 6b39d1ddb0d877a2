// Where the engine finds the elements of its operands. All results count elements.
#pragma once

#include "model/matmul/tile_grid.h"

namespace kfcheck {

/// A product that stops at a size which no memory holds, so that absurd settings are refused and do not wrap.
constexpr int64_t cappedProduct(int64_t left, int64_t right) {
  constexpr int64_t kCap = int64_t{1} << 44;
  int64_t product = 0;
  return __builtin_mul_overflow(left, right, &product) || product > kCap ? kCap : product;
}

/// A matrix as it lies in memory: row-major, or NZ, which is row-major column blocks one after the other.
struct Storage {
  /// Elements from one row to the next, within a column block if there are any.
  int64_t rowPitch = 0;
  /// 0 for row-major.
  int64_t blockColumns = 0;
  int64_t blockPitch = 0;

  static constexpr Storage rowMajor(int64_t pitch) { return {pitch, 0, 0}; }
  static constexpr Storage nz(int64_t rows, int64_t blockColumns) {
    return {blockColumns, blockColumns, cappedProduct(rows, blockColumns)};
  }
  static constexpr Storage columnMajor(int64_t rows) { return nz(rows, 1); }
  [[nodiscard]] constexpr bool isColumnMajor() const { return blockColumns == 1; }
  [[nodiscard]] constexpr bool isNz() const { return blockColumns != 0; }
  [[nodiscard]] constexpr int64_t at(int64_t row, int64_t column) const {
    const int64_t inRow = isNz() ? cappedProduct(column / blockColumns, blockPitch) + column % blockColumns : column;
    return cappedProduct(row, rowPitch) + inRow;
  }
};

/// Some rows of A, or columns of B, over a part of K.
struct OperandPiece {
  int64_t first = 0;
  int64_t extent = 0;
  int64_t firstK = 0;
  int64_t depth = 0;
};

struct StoredExtent {
  int64_t rows = 0;
  int64_t columns = 0;
};

/// The stored rows and columns of an input whose logical extents are those of `shape`.
constexpr StoredExtent storedExtent(Role role, Shape shape, bool transposed) {
  const StoredExtent plain = role == Role::A ? StoredExtent{shape.m, shape.k} : StoredExtent{shape.k, shape.n};
  return transposed ? StoredExtent{plain.columns, plain.rows} : plain;
}

constexpr Storage storageOf(OperandType type, StoredExtent whole) {
  return type.isNzInput() ? Storage::nz(roundUp(whole.rows, kFractalSide), elementsPerBlock(type.element))
                          : Storage::rowMajor(whole.columns);
}

/// An input in GM is part of a larger matrix. One in UB or L1 is the block and no more.
constexpr Storage inputStorage(Role role, OperandType type, Shape shape, OrgShape org, bool isTranspose) {
  const Shape whole = type.position == Position::Gm ? Shape{org.m, org.n, role == Role::A ? org.ka : org.kb} : shape;
  return storageOf(type, storedExtent(role, whole, type.isStoredTransposed(isTranspose)));
}

/// C's storage for a write that puts the tile at its place.
constexpr Storage outputStorage(OperandType type, OrgShape org) {
  const int64_t pitch = org.pitchOfC();
  if (type.format == Format::Nz) {
    return Storage::nz(org.m, type.outputFractalWidth());
  }
  if (type.format == Format::ColumnMajor) {
    return Storage::columnMajor(org.m);
  }
  return Storage::rowMajor(type.format == Format::NdAlign ? roundUp(pitch, elementsPerBlock(type.element)) : pitch);
}

/// A sequential write packs the tile as a matrix of its own.
constexpr Storage packedStorage(OperandType type, Tile tile) {
  if (type.format == Format::ColumnMajor) {
    return Storage::columnMajor(tile.height);
  }
  return type.format == Format::Nz ? Storage::nz(roundUp(tile.height, kFractalSide), type.outputFractalWidth())
                                   : Storage::rowMajor(tile.width);
}

}  // namespace kfcheck
