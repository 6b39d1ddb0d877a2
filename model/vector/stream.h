// How vector instructions reach UB. Everything here checks alignment and bounds, and notes the access.
#pragma once

#include "model/cube/cube_state.h"
#include "model/vector/lanes.h"

namespace kfcheck::simd {

/// Each repeat has eight blocks. Places and strides count bytes.
struct Operand {
  DataType type = DataType::Uint8;
  int64_t offset = 0;
  int64_t blockStride = kBlockBytes;
  int64_t repeatStride = kVectorBytes;
  int64_t alignment = kBlockBytes;
};

/// The bytes that an instruction uses in each repeat of one operand.
struct ByteSelection {
  int64_t repeats = 1;
  ByteSet each{};
  /// In place of `each`, for the last repeat.
  ByteSet last = each;
};

/// The selected bytes of an operand, repeat by repeat. An instruction opens all its streams before it stores anything.
class Stream {
 public:
  /// Throws CubeFault.
  Stream(CubeState& state, const Operand& operand, const ByteSelection& selection, Use use);

  /// Bytes that are not selected count as defined. They are zero, but for those that share a block with selected ones.
  [[nodiscard]] Lanes load(int64_t repeat = 0) const;
  void store(int64_t repeat, const Lanes& lanes) const;

 private:
  void open(CubeState& state, const ByteSet& bytes, int64_t firstRepeat, int64_t repeats, Use use);
  [[nodiscard]] const ByteSet& selectedIn(int64_t repeat) const;
  [[nodiscard]] int64_t placeOf(int64_t repeat, size_t block) const;

  Operand operand_;
  ByteSelection selection_;
  ByteWindow ub_{nullptr, nullptr};
};

/// For what is not laid out in repeats. The walk, which is not empty, and the window count from the start of UB.
ByteWindow openUb(CubeState& state, DataType type, const Walk& walk, Use use, int64_t alignment);
inline Walk runAt(int64_t offset, int64_t bytes) { return {offset, {}, {}, bytes}; }

/// Up to a vector's worth of consecutive bytes.
Lanes loadBytes(CubeState& state, DataType type, int64_t offset, size_t bytes, int64_t alignment);
void storeBytes(CubeState& state, int64_t offset, const Lanes& lanes, size_t bytes, int64_t alignment);

/// Opens pieces of one size at any places, and notes neighbours as one access.
ByteWindow openScattered(CubeState& state, DataType type, std::vector<int64_t> places, int64_t bytes, Use use);

/// Between UB and a vector, from any byte of either.
void readInto(Lanes& lanes, size_t at, const ByteWindow& ub, int64_t offset, size_t bytes);
void writeFrom(const Lanes& lanes, size_t at, const ByteWindow& ub, int64_t offset, size_t bytes);

}  // namespace kfcheck::simd
