#include "harness/kernel/copies/atomic_mode.h"
#include "harness/kernel/copies/commands.h"
#include "harness/kernel/copies/copy_groups.h"
#include "harness/kernel/copies/location.h"
#include "model/cube/copies.h"
#include "model/cube/operand_checks.h"

namespace kfcheck::kernel {
namespace {

constexpr int kLengthBits = 21;
constexpr int kGlobalStrideBits = 40;

struct PadValue : UnitState {
  std::optional<uint64_t> bits;
};

/// On chip 3510, two loops surround each copy of one direction.
struct CopyLoops {
  uint64_t counts = uint64_t{1} << kLengthBits | 1;
  /// The stride in global memory, and above it the one on the chip.
  uint64_t innerStrides = 0;
  uint64_t outerStrides = 0;

  /// Calls `copy(state, global, local)` for each turn.
  template <class Copy>
  void run(CubeState& state, const CubeOperand& global, const CubeOperand& local, const Copy& copy) const {
    for (int64_t i = 0; i < bitField(counts, kLengthBits, kLengthBits); ++i) {
      for (int64_t j = 0; j < bitField(counts, 0, kLengthBits); ++j) {
        const auto offset = [&](int lowest, int bits) {
          return i * bitField(outerStrides, lowest, bits) + j * bitField(innerStrides, lowest, bits);
        };
        copy(state, global.plusBytes(offset(0, kGlobalStrideBits)),
             local.plusBytes(offset(kGlobalStrideBits, kLengthBits)));
      }
    }
  }
};

struct LoopRegisters : UnitState {
  CopyLoops toUb, toL1, fromUb;
};

/// The count and the length are the fourth and fifth arguments of every form.
Bursts unspacedBursts(const Instruction& call) {
  const Bursts bursts{call.field(3, 16), call.field(4, 32)};
  requireInRange("blockCount", bursts.count, 0, 4095);
  requireInRange("blockLen", bursts.bytes, 0, (1 << kLengthBits) - 1);
  return bursts;
}

/// `constant` asks for the register's value even where the copy only fills up a block.
BurstPadding paddingOf(Issuer& core, const Instruction& call, DataType type, bool constant) {
  BurstPadding padding{byteCount(type, call.field(5, 8)), byteCount(type, call.field(6, 8))};
  if (!constant && padding.leftBytes == 0 && padding.rightBytes == 0) {
    padding.source = BurstPadding::Source::FirstElement;
  } else if (const std::optional<uint64_t> bits = core.unit<PadValue>().bits) {
    padding.source = BurstPadding::Source::Value;
    padding.value = static_cast<uint32_t>(*bits);
  }
  return padding;
}

void issueCopyIn(Issuer& core, const Instruction& call, Space space, DataType type, Bursts bursts,
                 BurstPadding padding) {
  if (bursts.empty()) {
    return;
  }
  const LoopRegisters& registers = core.unit<LoopRegisters>();
  issueMove(core, Location::of(call, 0, space, type), Location::of(call, 1, Space::Gm, type),
            [=, loops = space == Space::Ub ? registers.toUb : registers.toL1](CubeState& state, const CubeOperand& to,
                                                                              const CubeOperand& from) {
              loops.run(state, from, to, [&](CubeState& same, const CubeOperand& global, const CubeOperand& local) {
                copyPadded(same, local, global, bursts, padding);
              });
            });
}

void issueCopyOut(Issuer& core, const Instruction& call, Bursts bursts) {
  if (bursts.empty()) {
    return;
  }
  issueMove(core, Location::of(call, 0, Space::Gm, DataType::Uint8), Location::of(call, 1, Space::Ub, DataType::Uint8),
            [=, write = globalWriteOf(core, call), loops = core.unit<LoopRegisters>().fromUb](
                CubeState& state, const CubeOperand& to, const CubeOperand& from) {
              loops.run(state, to, from, [&](CubeState& same, const CubeOperand& global, const CubeOperand& local) {
                copyBursts(same, global, local, bursts, write);
              });
            });
}

/// Chip 2201: (to, from, sid, count, length, left padding, right padding, gap in bytes, gap in blocks).
Decoder alignedCopyIn(std::string name, DataType type) {
  return commandDecoder(std::move(name), [type](Issuer& core, const Instruction& call) {
    call.requireCount(9);
    Bursts bursts = unspacedBursts(call);
    const BurstPadding padding = paddingOf(core, call, type, false);
    bursts.srcStride = bursts.bytes + call.field(7, 32);
    bursts.dstStride =
        roundUp(padding.leftBytes + bursts.bytes + padding.rightBytes, kBlockBytes) + call.field(8, 32) * kBlockBytes;
    issueCopyIn(core, call, Space::Ub, type, bursts, padding);
  });
}

/// Chip 2201: the same arguments, but the gap in blocks comes first.
void decodeAlignedCopyOut(Issuer& core, const Instruction& call) {
  call.requireCount(9);
  if (call.field(5, 8) != 0 || call.field(6, 8) != 0) {
    call.refuse("padding");
  }
  Bursts bursts = unspacedBursts(call);
  bursts.srcStride = roundUp(bursts.bytes, kBlockBytes) + call.field(7, 32) * kBlockBytes;
  bursts.dstStride = bursts.bytes + call.field(8, 32);
  issueCopyOut(core, call, bursts);
}

/// Chip 3510: (to, from, sid, count, length, left padding, right padding, constant padding, cache mode, source
/// stride, destination stride).
Decoder stridedCopyIn(std::string name, Space space) {
  return commandDecoder(std::move(name), [space](Issuer& core, const Instruction& call) {
    call.requireCount(11);
    Bursts bursts = unspacedBursts(call);
    bursts.srcStride = call.field(9, kGlobalStrideBits);
    bursts.dstStride = call.field(10, 32);
    const DataType type = call.type(0);
    issueCopyIn(core, call, space, type, bursts, paddingOf(core, call, type, call.field(7, 1) != 0));
  });
}

/// Chip 3510: (to, from, sid, count, length, cache mode, destination stride, source stride).
void decodeStridedCopyOut(Issuer& core, const Instruction& call) {
  call.requireCount(8);
  Bursts bursts = unspacedBursts(call);
  bursts.dstStride = call.field(6, kGlobalStrideBits);
  bursts.srcStride = call.field(7, 32);
  issueCopyOut(core, call, bursts);
}

void addLoopDecoders(std::vector<Decoder>& decoders, const std::string& direction, CopyLoops LoopRegisters::*loops) {
  for (const auto& [prefix, member] :
       {std::pair("set_loop_size_", &CopyLoops::counts), std::pair("set_loop1_stride_", &CopyLoops::innerStrides),
        std::pair("set_loop2_stride_", &CopyLoops::outerStrides)}) {
    decoders.push_back(
        commandDecoder(prefix + direction, [loops, target = member](Issuer& core, const Instruction& call) {
          call.requireCount(1);
          core.unit<LoopRegisters>().*loops.*target = call.word(0);
        }));
  }
}

}  // namespace

std::vector<Decoder> paddedCopyDecoders() {
  std::vector<Decoder> decoders{registerDecoder("set_mov_pad_val", &PadValue::bits),
                                alignedCopyIn("copy_gm_to_ubuf_align_b8", DataType::Uint8),
                                alignedCopyIn("copy_gm_to_ubuf_align_b16", DataType::Uint16),
                                alignedCopyIn("copy_gm_to_ubuf_align_b32", DataType::Uint32),
                                commandDecoder("copy_ubuf_to_gm_align_b8", decodeAlignedCopyOut),
                                commandDecoder("copy_ubuf_to_gm_align_b16", decodeAlignedCopyOut),
                                commandDecoder("copy_ubuf_to_gm_align_b32", decodeAlignedCopyOut),
                                stridedCopyIn("copy_gm_to_ubuf_align_v2", Space::Ub),
                                stridedCopyIn("copy_gm_to_cbuf_align_v2", Space::L1),
                                commandDecoder("copy_ubuf_to_gm_align_v2", decodeStridedCopyOut)};
  addLoopDecoders(decoders, "outtoub", &LoopRegisters::toUb);
  addLoopDecoders(decoders, "outtol1", &LoopRegisters::toL1);
  addLoopDecoders(decoders, "ubtoout", &LoopRegisters::fromUb);
  return decoders;
}

}  // namespace kfcheck::kernel
