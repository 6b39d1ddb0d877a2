// How a piece of an input gets from memory to L1, and from there to L0A or L0B.
#pragma once

#include "model/matmul/cube_unit.h"

namespace kfcheck {

class OperandFeed {
 public:
  /// `target` is L0A or L0B.
  OperandFeed(CubeState& state, InputMemory& memory, const Source& source, Space target)
      : state_(state),
        memory_(memory),
        source_(source),
        target_(target),
        type_(dataTypeOf(source.type)),
        storedByK_((target == Space::L0a) == source.transposed) {}

  /// Pieces are padded to a multiple of this along K. A transposed one is padded likewise along M or N.
  static constexpr int64_t squareSide(ElementType type) { return std::max(kFractalSide, elementsPerBlock(type)); }

  /// Mmad takes the values of k in groups of this many, so a piece gets zeros up to a whole group.
  static constexpr int64_t depthUnit(const Source& source) {
    return source.scales ? kScalePairDepth : (bitsOf(source.type) == 4 ? 2 : 1);
  }

  /// Returns the piece in L0. A single row of A is laid out for GEMV.
  CubeOperand load(OperandPiece piece, int64_t l1Offset, int64_t l0Offset);
  /// For a piece of an MX operand that lies at `l0`.
  void loadScalesOf(OperandPiece piece, const CubeOperand& l0);
  /// Whether a piece in L0A needs kDirectionAlign.
  [[nodiscard]] bool padsDepth() const { return storedByK_ && !state_.is3510() && bitsOf(type_) == 32; }

  /// Copies a window of the stored matrix to L1 as Nz, with `blockRows` rows from one column block to the next.
  void stage(Tile stored, const CubeOperand& l1, int64_t blockRows);

 private:
  [[nodiscard]] bool isVector(OperandPiece piece) const {
    return target_ == Space::L0a && piece.extent == 1 && !source_.scales;
  }
  [[nodiscard]] int64_t paddedDepth(int64_t depth) const { return roundUp(depth, depthUnit(source_)); }
  std::span<std::byte> fetch(int64_t firstElement, Stride runs, int64_t runBytes);
  std::span<std::byte> gather(Tile stored, int64_t rows, int64_t pitch);
  void loadPlain(OperandPiece piece, const CubeOperand& l1, const CubeOperand& l0);
  void loadTransposed(OperandPiece piece, const CubeOperand& l1, const CubeOperand& l0);
  [[nodiscard]] Walk fractalsInL0(OperandPiece piece) const;

  CubeState& state_;
  InputMemory& memory_;
  const Source& source_;
  Space target_;
  DataType type_;
  /// Whether each stored row has one k, so that the way to L0 transposes.
  bool storedByK_;
  std::vector<std::byte> gathered_;
};

}  // namespace kfcheck
