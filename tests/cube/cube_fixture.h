// A cube core with helpers to put numbers into its buffers and take them out.
#pragma once

#include <gmock/gmock.h>

#include <deque>
#include <functional>
#include <map>

#include "harness/reference/elements.h"
#include "model/cube/instructions.h"
#include "model/cube/operand_checks.h"

namespace kfcheck {

class CubeBench {
 public:
  explicit CubeBench(Chip chip, CoreId core = CoreId::Aic) : state(chip, core) {}

  /// Elements whose bits are `bitsAt(index)`, at the start of a buffer or in a GM tensor of their own.
  CubeOperand withBits(Space space, DataType type, int64_t count, const std::function<int64_t(int64_t)>& bitsAt,
                       int64_t offset = 0) {
    const int64_t bytes = byteCount(type, count);
    const CubeOperand operand =
        space == Space::Gm
            ? CubeOperand::at(global_.emplace_back(storage_.emplace_back(static_cast<size_t>(bytes))), type)
            : state.view(space, type, offset);
    const ByteWindow window = operand.buffer->open(operand.offset, {0, bytes});
    for (int64_t i = 0; i < count; ++i) {
      window.setElement(i, bitsOf(type), static_cast<uint32_t>(bitsAt(i)));
    }
    window.mark(0, bytes, true);
    return operand;
  }

  /// For the types of Matmul operands.
  CubeOperand withValues(Space space, DataType type, int64_t count, const std::function<double(int64_t)>& valueAt,
                         int64_t offset = 0) {
    const auto bitsAt = [&](int64_t i) {
      return static_cast<int64_t>(encode(static_cast<ElementType>(type), valueAt(i)));
    };
    return withBits(space, type, count, bitsAt, offset);
  }

  /// Nothing for an undefined element.
  static std::optional<uint32_t> bits(const CubeOperand& operand, int64_t index) {
    const ByteWindow window = operand.buffer->open(operand.offset, {0, byteCount(operand.type, index + 1)});
    if (window.firstUndefined(index * operand.bits() / 8, byteCount(operand.type, 1))) {
      return std::nullopt;
    }
    return window.element(index, operand.bits());
  }

  static std::optional<double> value(const CubeOperand& operand, int64_t index) {
    const std::optional<uint32_t> raw = bits(operand, index);
    return raw ? std::optional(valueOf(static_cast<ElementType>(operand.type), Bits{*raw})) : std::nullopt;
  }

  CubeState state;

 private:
  std::deque<std::vector<std::byte>> storage_;
  std::deque<Buffer> global_;
};

inline int64_t identity(int64_t index) { return index; }

/// The kind and the subject of the fault that an instruction gives.
inline std::optional<std::pair<CubeFault::Kind, std::string>> faultOf(const std::function<void()>& instruction) {
  try {
    instruction();
  } catch (const CubeFault& fault) {
    return std::pair(fault.kind(), fault.subject());
  }
  return std::nullopt;
}

#define EXPECT_REFUSED(instruction, kind, subject) \
  EXPECT_EQ(faultOf([&] { instruction; }), std::pair(CubeFault::Kind::kind, std::string(subject)))

}  // namespace kfcheck
