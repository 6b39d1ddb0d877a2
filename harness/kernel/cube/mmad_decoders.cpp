#include "harness/kernel/copies/commands.h"
#include "harness/kernel/copies/location.h"
#include "harness/kernel/cube/cube_groups.h"
#include "model/cube/instructions.h"

namespace kfcheck::kernel {
namespace {

// Bits of the control register.
constexpr int kHifloat8Bit = 45;
constexpr int kHf32Bit = 46;
constexpr int kHf32RoundingBit = 47;

enum class MmadKind : uint8_t { Plain, Int4, Scaled, Sparse };

struct MmadCall {
  MmadParams params;
  /// In the bias table, or with no cmatrixSource in L0C.
  std::optional<int64_t> bias;
};

/// After (c, a, b) come [bias,] m, k, n, unitFlag, a switch that depends on the chip, cmatrixSource and cmatrixInitVal.
MmadCall mmadCallOf(const Issuer& core, const Instruction& call, MmadKind kind) {
  const bool newer = core.chip() == Chip::Ascend3510;
  const size_t count = call.arguments.size();
  MmadCall decoded;
  MmadParams& params = decoded.params;
  if (newer && count == 4) {
    const auto field = [&](int lowest, int bits) { return bitField(call.word(3), lowest, bits); };
    params = {.m = field(0, 12),
              .n = field(24, 12),
              .k = field(12, 12),
              .cmatrixInitVal = field(63, 1),
              .cmatrixSource = field(62, 1),
              .unitFlag = field(55, 2),
              .disableGemv = field(61, 1)};
  } else {
    const size_t first = count == 11 ? 4 : 3;
    call.requireCount(kind == MmadKind::Sparse ? 9 : first + 7);
    params = {.m = call.field(first, 16),
              .n = call.field(first + 2, 16),
              .k = call.field(first + 1, 16),
              .cmatrixInitVal = call.field(count - 1, 1),
              .cmatrixSource = call.field(count - 2, 1),
              .unitFlag = call.field(first + 3, 8)};
    if (kind != MmadKind::Sparse) {
      (newer ? params.disableGemv : params.kDirectionAlign) = call.field(first + 4, 1);
    }
  }
  // Otherwise the bias lies above the offset of C.
  if (count == 11) {
    decoded.bias = call.field(3, 32);
  } else if (const int64_t above = bitField(call.word(0), 32, 32); above != 0) {
    decoded.bias = above;
  }
  return decoded;
}

Decoder multiplication(std::string name, MmadKind kind) {
  return commandDecoder(std::move(name), [kind](Issuer& core, const Instruction& call) {
    const MmadCall decoded = mmadCallOf(core, call, kind);
    const Location c{Space::L0c, call.type(0), call.field(0, 32)};
    Location a = Location::of(call, 1, Space::L0a, kind == MmadKind::Int4 ? DataType::Int4 : call.type(1));
    Location b = Location::of(call, 2, Space::L0b, kind == MmadKind::Int4 ? DataType::Int4 : call.type(2));
    if (bitField(core.control, kHifloat8Bit, 1) != 0 && a.type == DataType::Fp8E4m3 && b.type == a.type) {
      a.type = b.type = DataType::Hifloat8;
    }
    const Hf32 hf32{bitField(core.control, kHf32Bit, 1) != 0, bitField(core.control, kHf32RoundingBit, 1) != 0};
    core.issue(
        CorePipe::Matrix,
        [=](Datapath& path) {
          MmadOperands operands{.c = c.in(path),
                                .a = a.in(path),
                                .b = b.in(path),
                                .scaled = kind == MmadKind::Scaled,
                                .sparse = kind == MmadKind::Sparse};
          if (decoded.bias) {
            const Space space = decoded.params.cmatrixSource != 0 ? Space::BiasTable : Space::L0c;
            operands.bias = Location{space, c.type, *decoded.bias}.in(path);
          }
          path.state().registers.hf32 = hf32;
          mmad(path.state(), operands, decoded.params);
        },
        decoded.params.unitFlag != 0 ? std::optional(CorePipe::Fix) : std::nullopt);
  });
}

}  // namespace

std::vector<Decoder> mmadDecoders() {
  return {multiplication("mad", MmadKind::Plain), multiplication("mad_s4", MmadKind::Int4),
          multiplication("mad_mx", MmadKind::Scaled), multiplication("mad_sp", MmadKind::Sparse)};
}

}  // namespace kfcheck::kernel
