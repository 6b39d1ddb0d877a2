#include "model/matmul/operand_feed.h"

namespace kfcheck {
namespace {

constexpr int64_t kLargestStride = 65535;

}  // namespace

/// The bytes that some runs of the source span.
std::span<std::byte> OperandFeed::fetch(int64_t firstElement, Stride runs, int64_t runBytes) {
  const auto skipped = static_cast<uint64_t>(firstElement * bitsOf(type_) / 8);
  if (source_.copy.empty()) {
    return memory_.runs(source_.origin + skipped, runs, runBytes);
  }
  // An operand can be written through, but these are only ever sources.
  return {const_cast<std::byte*>(source_.copy.data()) + skipped, static_cast<size_t>(runs.reach() + runBytes)};
}

/// Makes an ND matrix, padded with zeros, of a window that no single DataCopy can describe.
std::span<std::byte> OperandFeed::gather(Tile stored, int64_t rows, int64_t pitch) {
  const int64_t bits = bitsOf(type_);
  gathered_.assign(static_cast<size_t>(byteCount(type_, rows * pitch)), std::byte{0});
  const ByteWindow to(gathered_.data(), nullptr);
  if (source_.scalar) {
    for (int64_t i = 0; i < stored.height * stored.width; ++i) {
      to.setElement(i / stored.width * pitch + i % stored.width, bits, static_cast<uint32_t>(*source_.scalar));
    }
    return gathered_;
  }
  const int64_t block = source_.storage.blockColumns;
  for (int64_t row = 0; row < stored.height; ++row) {
    for (int64_t column = 0, count = 0; column < stored.width; column += count) {
      const int64_t at = stored.column + column;
      count = source_.storage.isNz() ? std::min(stored.width - column, block - at % block) : stored.width;
      const int64_t first = source_.storage.at(stored.row + row, at);
      const int64_t nibble = bits == 4 ? first % 2 : 0;
      const ByteWindow from(fetch(first, {}, byteCount(type_, nibble + count)).data(), nullptr);
      for (int64_t i = 0; i < count; ++i) {
        to.setElement(row * pitch + column + i, bits, from.element(nibble + i, bits));
      }
    }
  }
  return gathered_;
}

void OperandFeed::stage(Tile stored, const CubeOperand& l1, int64_t blockRows) {
  const Storage& storage = source_.storage;
  const int64_t c0 = elementsPerBlock(type_);
  const int64_t first = storage.at(stored.row, stored.column);
  // Two 4-bit values share a byte.
  const bool nibbles = bitsOf(type_) == 4;
  const int64_t rows = storedByK_ ? paddedDepth(stored.height) : stored.height;
  const int64_t columns = storedByK_ ? roundUp<int64_t>(stored.width, nibbles ? 2 : 1) : paddedDepth(stored.width);
  const bool inMemory = !source_.scalar && rows == stored.height && columns == stored.width;

  const int64_t gap = storage.blockPitch / c0 - rows;
  if (inMemory && storage.isNz() && stored.column % c0 == 0 && gap >= 0 && gap <= kLargestStride) {
    const int64_t blocks = ceilDiv(columns, c0);
    Buffer global(fetch(first, {blocks, (rows + gap) * kBlockBytes}, rows * kBlockBytes));
    return dataCopy(state_, l1, CubeOperand::at(global, type_), BurstParams{blocks, rows, gap, blockRows - rows});
  }
  // A bias has no pitch.
  const int64_t pitch = rows == 1 ? columns : storage.rowPitch;
  const bool direct =
      inMemory && !storage.isNz() && pitch > 0 && pitch <= kLargestStride && (!nibbles || (first | pitch) % 2 == 0);
  Buffer global(direct ? fetch(first, {rows, byteCount(type_, pitch)}, byteCount(type_, columns))
                       : gather(stored, rows, columns));
  dataCopy(state_, l1, CubeOperand::at(global, type_),
           NdToNzParams{
               .nValue = rows, .dValue = columns, .srcDValue = direct ? pitch : columns, .dstNzC0Stride = blockRows});
}

/// As Mmad will look for them.
Walk OperandFeed::fractalsInL0(OperandPiece piece) const {
  const MmadParams shape{
      .m = piece.extent, .k = paddedDepth(piece.depth), .kDirectionAlign = padsDepth() ? 1 : 0, .disableGemv = 1};
  return walksOf(shape, bitsOf(type_), target_ == Space::L0a && !state_.is3510()).a;
}

CubeOperand OperandFeed::load(OperandPiece piece, int64_t l1Offset, int64_t l0Offset) {
  const CubeOperand l1 = state_.view(Space::L1, type_, l1Offset);
  const CubeOperand l0 = state_.view(target_, type_, l0Offset);
  storedByK_ && !isVector(piece) ? loadTransposed(piece, l1, l0) : loadPlain(piece, l1, l0);
  return l0;
}

// The operands have left L1 by now, so the scales may pass through its start.
void OperandFeed::loadScalesOf(OperandPiece piece, const CubeOperand& l0) {
  const auto& [origin, stored] = *source_.scales;
  const int64_t bands = fractalsFor(piece.extent);
  const int64_t pairs = ceilDiv(piece.depth, kScalePairDepth);
  const ScaleMatrix inL1 = ScaleMatrix::nz(pairs);
  gathered_.assign(static_cast<size_t>(bands * pairs * kBlockBytes), std::byte{0});
  for (int64_t line = 0; line < piece.extent; ++line) {
    for (int64_t pair = 0; pair < pairs; ++pair) {
      const int64_t from = stored.at(piece.first + line, piece.firstK / kScalePairDepth + pair);
      std::copy_n(memory_.runs(origin + static_cast<uint64_t>(from), {}, 2).begin(), 2,
                  gathered_.begin() + inL1.at(line, pair));
    }
  }
  Buffer global(gathered_);
  const CubeOperand l1 = state_.view(Space::L1, DataType::Fp8E8m0);
  dataCopy(state_, l1, CubeOperand::at(global, DataType::Fp8E8m0), std::ssize(gathered_));
  loadScales(state_, scalesOf(state_, l0), l1,
             {.xStep = bands, .yStep = pairs, .srcStride = pairs, .dstStride = pairs});
}

void OperandFeed::loadPlain(OperandPiece piece, const CubeOperand& l1, const CubeOperand& l0) {
  const bool asVector = isVector(piece);
  const Walk fractals = fractalsInL0(piece);
  const int64_t bands = fractals.outer.count;
  const int64_t blocks = asVector ? fractalsFor(fractals.inner.count) : fractals.inner.count;
  if (storedByK_) {
    // The vector is a column of the stored matrix.
    const int64_t depth = roundUp<int64_t>(piece.depth, 2);
    Buffer column(gather({piece.firstK, piece.first, piece.depth, 1}, depth, 1));
    dataCopy(state_, l1, CubeOperand::at(column, type_), depth);
  } else {
    stage({piece.first, piece.firstK, piece.extent, piece.depth}, l1, asVector ? 1 : bands * kFractalSide);
  }
  if (state_.is3510()) {
    return loadData(state_, l0, l1,
                    Load2dV2Params{.mStep = bands, .kStep = blocks, .srcStride = bands, .dstStride = bands});
  }
  for (int64_t band = 0; band < bands; ++band) {
    loadData(state_, l0.plusBytes(fractals.at(band)), l1,
             Load2dParams{.startIndex = band,
                          .repeatTimes = blocks,
                          .srcStride = bands,
                          .dstGap = fractals.inner.bytes / kFractalBytes - 1});
  }
}

// Squares of narrow elements can overhang the piece. They go in the order of K, so the next ones overwrite the excess.
void OperandFeed::loadTransposed(OperandPiece piece, const CubeOperand& l1, const CubeOperand& l0) {
  const Walk fractals = fractalsInL0(piece);
  const int64_t side = squareSide(source_.type);
  const int64_t down = ceilDiv(paddedDepth(piece.depth), side);
  const int64_t across = ceilDiv(piece.extent, side);
  const int64_t bandsPerSquare = side / kFractalSide;
  const int64_t blocksPerSquare = side / elementsPerBlock(type_);
  const Tile stored{piece.firstK, piece.first, piece.depth, piece.extent};
  // On chip 2201 the two fractals of a 32-bit square must be neighbours, so those are staged 16 rows at a time.
  const bool inBands = padsDepth();
  for (int64_t square = 0; square < (inBands ? down : 0); ++square) {
    stage({stored.row + square * side, stored.column, std::min(side, stored.height - square * side), stored.width},
          l1.plusBytes(square * across * 2 * kFractalBytes), side);
  }
  if (!inBands) {
    stage(stored, l1, down * side);
  }

  const bool atOnce = state_.is3510() && across * bandsPerSquare == fractals.outer.count;
  for (int64_t square = 0; square < (atOnce ? 1 : down); ++square) {
    const CubeOperand to = l0.plusBytes(fractals.at(0, square * blocksPerSquare));
    if (state_.is3510()) {
      loadData(state_, to, l1,
               Load2dV2Params{.mStartPosition = square * bandsPerSquare,
                              .mStep = (atOnce ? down : 1) * bandsPerSquare,
                              .kStep = across * blocksPerSquare,
                              .srcStride = down * bandsPerSquare,
                              .dstStride = fractals.outer.count,
                              .ifTranspose = 1});
    } else {
      loadDataWithTranspose(
          state_, to, l1,
          TransposeParams{.startIndex = inBands ? square * across : square,
                          .repeatTimes = across,
                          .srcStride = inBands ? 1 : down,
                          .dstGap = bandsPerSquare * fractals.outer.bytes / kFractalBytes - 1,
                          .dstFracGap = (inBands ? fractals.inner : fractals.outer).bytes / kFractalBytes - 1});
    }
  }
}

}  // namespace kfcheck
