// The memories that cube instructions work on, and typed views into them.
#pragma once

#include <algorithm>
#include <bitset>
#include <cstring>
#include <memory>
#include <numeric>
#include <optional>
#include <span>

#include "model/cube/walks.h"
#include "model/machine/chip.h"

namespace kfcheck {

/// The scale buffers shadow L0A and L0B on chip 3510, and the indices of a sparse B shadow L0B on chip 2201.
enum class Space : uint8_t { Ub, L1, L0a, L0b, L0c, BiasTable, ScalesA, ScalesB, FixpipeBuffer, SparseIndex, Gm };
constexpr size_t kOnChipSpaces = ordinal(Space::Gm);

constexpr std::string_view name(Space space) {
  constexpr std::array<std::string_view, kOnChipSpaces + 1> kNames{"UB",     "L1",     "L0A", "L0B",       "L0C", "BT",
                                                                   "L0A_MX", "L0B_MX", "FB",  "L0B_INDEX", "GM"};
  return kNames[ordinal(space)];
}

constexpr int64_t capacityOf(Space space, Chip chip) {
  const ChipProfile& sizes = profile(chip);
  const bool newer = chip == Chip::Ascend3510;
  const uint64_t scales = newer ? 4 * kKiB : 0;
  const uint64_t fixpipeBuffer = (newer ? 8 : 2) * kKiB;
  const uint64_t indices = newer ? 0 : sizes.l0bBytes / 4;
  return static_cast<int64_t>(std::array{sizes.ubBytes, sizes.l1Bytes, sizes.l0aBytes, sizes.l0bBytes, sizes.l0cBytes,
                                         sizes.biasTableBytes, scales, scales, fixpipeBuffer, indices}[ordinal(space)]);
}

/// Of an operand's start.
constexpr int64_t alignmentOf(Space space) {
  return std::array<int64_t, kOnChipSpaces + 1>{32, 32, 512, 512, 64, 64, 32, 32, 128, 128, 1}[ordinal(space)];
}

/// What becomes of on-chip bytes that nothing has written.
struct UnwrittenBytes {
  /// The default is a normal number in every format, so that arithmetic on padding stays fast.
  std::byte garbage{0x4D};
  /// Kernels multiply their padding and copy it out all the time. Otherwise that is a fault.
  bool usable = false;
};

/// Which bytes of a 32-byte block have been written: one bit each.
using BlockMask = uint32_t;
constexpr BlockMask kWholeBlock = ~BlockMask{0};
constexpr BlockMask firstBytes(int64_t count) { return count >= kBlockBytes ? kWholeBlock : (1U << count) - 1; }

/// Checked bytes of an operand, addressed from its start. Copies carry along whether a byte was ever written.
class ByteWindow {
 public:
  /// Without masks, every byte counts as written.
  ByteWindow(std::byte* data, BlockMask* masks) : data_(data), masks_(masks) {}

  [[nodiscard]] std::byte* data(int64_t at) const { return data_ + at; }
  /// Of the block that holds this byte.
  [[nodiscard]] BlockMask mask(int64_t at) const { return masks_ != nullptr ? masks_[at >> 5] : kWholeBlock; }
  void setMask(int64_t at, BlockMask mask) const {
    if (masks_ != nullptr) {
      masks_[at >> 5] = mask;
    }
  }
  /// The same for consecutive blocks of an on-chip buffer: the bytes that are written in all of them.
  [[nodiscard]] BlockMask commonMask(int64_t at, int64_t blocks) const {
    return std::accumulate(masks_ + (at >> 5), masks_ + (at >> 5) + blocks, kWholeBlock, std::bit_and());
  }
  void setMasks(int64_t at, int64_t blocks, BlockMask mask) const { std::fill_n(masks_ + (at >> 5), blocks, mask); }
  [[nodiscard]] bool isDefined(int64_t at) const { return (mask(at) >> (at & 31) & 1) != 0; }
  [[nodiscard]] std::optional<int64_t> firstUndefined(int64_t at, int64_t bytes) const;
  void mark(int64_t at, int64_t bytes, bool defined) const;

  /// Both places are at the start of a block, unless one of them is in GM.
  void copy(int64_t to, const ByteWindow& source, int64_t from, int64_t bytes) const;
  /// Between two on-chip buffers, or from GM to one.
  void copyFractal(int64_t to, const ByteWindow& source, int64_t from) const;

  /// Elements of at most 32 bits. Storing one leaves the masks alone.
  [[nodiscard]] uint32_t element(int64_t index, int64_t bits) const;
  void setElement(int64_t index, int64_t bits, uint32_t value) const;

 private:
  std::byte* data_;
  BlockMask* masks_;
};

/// Bytes that are kept elsewhere, and that count as written.
class OutsideBytes {
 public:
  virtual ~OutsideBytes() = default;
  /// Where the first byte of the footprint lies. The rest follow it. Throws CubeFault.
  virtual std::byte* find(Footprint footprint) = 0;
};

/// One on-chip buffer, or some bytes of GM. A buffer costs only the pages that are touched.
class Buffer {
 public:
  Buffer(Space space, Chip chip, UnwrittenBytes unwritten = {})
      : space_(space), unwritten_(unwritten), size_(capacityOf(space, chip)) {}
  explicit Buffer(std::span<std::byte> global) : space_(Space::Gm), size_(std::ssize(global)), global_(global.data()) {}
  ~Buffer();
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  [[nodiscard]] Space space() const { return space_; }
  [[nodiscard]] int64_t size() const { return size_; }
  void extendBy(int64_t bytes) { size_ += bytes; }
  /// From now on it has no bytes of its own.
  void standFor(OutsideBytes& bytes, int64_t size) {
    outside_ = &bytes;
    size_ = size;
  }
  [[nodiscard]] UnwrittenBytes unwritten() const { return unwritten_; }
  /// `origin` starts a block, and the footprint, counted from there, lies inside the buffer.
  ByteWindow open(int64_t origin, Footprint footprint);

 private:
  static constexpr int64_t kLargest = 512 * kKiB;
  static constexpr int64_t kPageBytes = 2 * kKiB;
  struct Storage;
  struct Pool;

  Space space_;
  UnwrittenBytes unwritten_;
  int64_t size_;
  std::byte* global_ = nullptr;
  OutsideBytes* outside_ = nullptr;
  /// Borrowed from the pool on first use.
  Storage* storage_ = nullptr;
  std::bitset<kLargest / kPageBytes> prepared_;
};

/// A typed view. It is judged when an instruction uses it.
struct CubeOperand {
  Buffer* buffer = nullptr;
  DataType type{};
  /// In bytes from the start of the buffer.
  int64_t offset = 0;
  /// The tensor that the view is part of, also in bytes from the start of the buffer.
  Footprint tensor;

  static CubeOperand at(Buffer& buffer, DataType type, int64_t offset = 0) {
    return {&buffer, type, offset, {0, buffer.size()}};
  }
  [[nodiscard]] Space space() const { return buffer->space(); }
  [[nodiscard]] int64_t bits() const { return bitsOf(type); }
  [[nodiscard]] int64_t bytesLeft() const { return tensor.end - offset; }
  [[nodiscard]] CubeOperand plusBytes(int64_t bytes) const { return {buffer, type, offset + bytes, tensor}; }
};

}  // namespace kfcheck
