#pragma once

#include <utility>
#include <vector>

#include "model/cube/buffer.h"
#include "model/cube/modes.h"

namespace kfcheck {

enum class FmatrixMode : uint8_t { Left, Right };

struct ImageSource {
  CubeOperand pixels;
  /// The chroma plane of YUV420SP, if it does not follow the luma plane.
  std::optional<CubeOperand> chroma;
  AippParams params;
};

struct CubeRegisters {
  /// By FmatrixMode.
  std::array<std::optional<FeatureMap>, 2> featureMaps;
  /// An element's bits.
  uint32_t padValue = 0;
  /// Where img2col wraps to the start of L1, or 0.
  int64_t boundary = 0;
  RepeatParams repeat;
  Hf32 hf32;
  Atomic atomic = Atomic::Store;
  std::optional<ImageSource> image;
  std::array<WatchParams, 4> watches;
  /// The unit flags: one for each 512 bytes of L0C.
  std::bitset<512> full;
};

/// Atomic writes combine with what is there, so two of them need no order.
enum class Use : uint8_t { Read, Write, AtomicWrite };

/// The bytes of an operand that an instruction reads or writes.
struct OperandAccess {
  CubeOperand operand;
  Walk walk;
  Use use = Use::Read;
};

/// What the instructions of one core work on.
class CubeState {
 public:
  explicit CubeState(Chip chip, CoreId core = CoreId::Aic, UnwrittenBytes unwritten = {})
      : chip_(chip), core_(core), buffers_(makeBuffers(chip, unwritten, std::make_index_sequence<kOnChipSpaces>())) {}

  [[nodiscard]] Chip chip() const { return chip_; }
  [[nodiscard]] bool is3510() const { return chip_ == Chip::Ascend3510; }
  [[nodiscard]] CoreId core() const { return core_; }
  /// From a byte offset to the end of an on-chip buffer.
  CubeOperand view(Space space, DataType type, int64_t offset = 0) {
    return CubeOperand::at(buffers_[ordinal(space)], type, offset);
  }

  CubeRegisters registers;
  /// If it is set, instructions add their accesses to it.
  std::vector<OperandAccess>* accesses = nullptr;

 private:
  template <size_t... Spaces>
  static std::array<Buffer, kOnChipSpaces> makeBuffers(Chip chip, UnwrittenBytes unwritten,
                                                       std::index_sequence<Spaces...> /*all*/) {
    return {Buffer(static_cast<Space>(Spaces), chip, unwritten)...};
  }

  Chip chip_;
  CoreId core_;
  std::array<Buffer, kOnChipSpaces> buffers_;
};

}  // namespace kfcheck
