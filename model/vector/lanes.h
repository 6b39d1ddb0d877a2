// What the vector unit computes on at once: one repeat of an operand on chip 2201, or one register on chip 3510.
#pragma once

#include <array>
#include <bitset>
#include <cstring>
#include <span>

#include "model/cube/buffer.h"

namespace kfcheck::simd {

constexpr size_t kVectorBytes = 256;
constexpr size_t kVectorBlocks = 8;
constexpr size_t kBytesPerBlock = kVectorBytes / kVectorBlocks;

using LaneSet = std::bitset<kVectorBytes>;
/// One bit for each byte of a vector.
using ByteSet = std::array<BlockMask, kVectorBlocks>;
constexpr ByteSet kEveryByte{kWholeBlock, kWholeBlock, kWholeBlock, kWholeBlock,
                             kWholeBlock, kWholeBlock, kWholeBlock, kWholeBlock};

constexpr size_t laneBits(DataType type) { return static_cast<size_t>(bitsOf(type)); }
constexpr size_t laneBytes(DataType type) { return laneBits(type) / 8; }
constexpr size_t laneCount(DataType type) { return 8 * kVectorBytes / laneBits(type); }
/// The unit has no unsigned arithmetic on 64 bits, so DataType::Uint64 stands for the signed type here.
constexpr bool isUnsigned(DataType type) {
  return type == DataType::Uint8 || type == DataType::Uint16 || type == DataType::Uint32;
}
/// The integer type of 8, 16, 32 or 64 bits.
constexpr DataType integerOf(size_t bits, bool isSigned = false) {
  switch (bits) {
    case 8:
      return isSigned ? DataType::Int8 : DataType::Uint8;
    case 16:
      return isSigned ? DataType::Int16 : DataType::Uint16;
    case 32:
      return isSigned ? DataType::Int32 : DataType::Uint32;
    default:
      return DataType::Uint64;
  }
}

LaneSet firstLanes(size_t count);
ByteSet leadingBytes(size_t count);
/// The bytes that hold any part of these lanes.
ByteSet bytesOf(const LaneSet& lanes, size_t bits);

/// It starts as zeros.
struct Lanes {
  DataType type = DataType::Uint8;
  alignas(8) std::array<std::byte, kVectorBytes> bytes{};
  /// A byte is undefined if it was never written, or was computed from one that is undefined.
  ByteSet defined = kEveryByte;

  /// Every lane has these bits.
  static Lanes filled(DataType type, uint64_t bits);

  [[nodiscard]] size_t count() const { return laneCount(type); }
  /// The same bytes.
  [[nodiscard]] Lanes as(DataType other) const { return {other, bytes, defined}; }

  [[nodiscard]] uint64_t bitsAt(size_t lane) const;
  /// Of an integer type, with its sign extended.
  [[nodiscard]] int64_t integerAt(size_t lane) const;
  /// Keeps the low bits, and leaves `defined` alone.
  void setBits(size_t lane, uint64_t bits);
  [[nodiscard]] bool isDefined(size_t lane) const;
  void setDefined(size_t lane, bool isDefined);
  void set(size_t lane, uint64_t bits, bool isDefined) {
    setBits(lane, bits);
    setDefined(lane, isDefined);
  }
  /// From a vector whose lanes are as wide.
  void copyLane(size_t lane, const Lanes& source, size_t sourceLane) {
    set(lane, source.bitsAt(sourceLane), source.isDefined(sourceLane));
  }
  /// Makes each of the first lanes undefined if that lane of the source is.
  void dependOn(const Lanes& source, size_t lanes);
};

/// Lanes 0, 1, 2... of the result are lanes first, first + step... of the source. The rest are zero.
Lanes takeEvery(const Lanes& source, size_t step, size_t first = 0);
/// The reverse: lanes first, first + step... of the result are lanes 0, 1, 2... of the source.
Lanes spreadOut(const Lanes& source, size_t step, size_t first = 0);
/// Each lane from the first, so many times over: a power of two.
Lanes repeatEach(const Lanes& source, size_t times);

// Flags are bytes that are 0 or 1. Memory holds them as bits.
Lanes flagsOf(const LaneSet& lanes);
LaneSet raisedIn(const Lanes& flags);
Lanes packFlags(const Lanes& flags, size_t count);
Lanes unpackFlags(const Lanes& packed, size_t count);

}  // namespace kfcheck::simd
