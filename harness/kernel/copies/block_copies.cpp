#include "harness/kernel/copies/atomic_mode.h"
#include "harness/kernel/copies/commands.h"
#include "harness/kernel/copies/copy_groups.h"
#include "harness/kernel/copies/location.h"
#include "model/cube/copies.h"
#include "model/cube/instructions.h"
#include "model/cube/operand_checks.h"

namespace kfcheck::kernel {
namespace {

/// From four arguments: the count, the length, and the gaps in the source and in the destination. The source's gap
/// counts blocks, and the other two count `unit` bytes.
Bursts burstsOf(const Instruction& call, size_t first, int64_t unit) {
  const BurstParams params{call.field(first, 16), call.field(first + 1, 16), call.field(first + 2, 16),
                           call.field(first + 3, 16)};
  requireInRange(params);
  const int64_t bytes = params.blockLen * unit;
  return {params.blockCount, bytes, bytes + params.srcStride * kBlockBytes, bytes + params.dstStride * unit};
}

void issueBursts(Issuer& core, const Instruction& call, const Location& to, const Location& from, Bursts bursts) {
  if (bursts.empty()) {
    return;
  }
  issueMove(core, to, from,
            [bursts, write = globalWriteOf(core, call)](CubeState& state, const CubeOperand& destination,
                                                        const CubeOperand& source) {
              copyBursts(state, destination, source, bursts, write);
            });
}

Location bytesAt(const Instruction& call, size_t index, Space space) {
  return Location::of(call, index, space, DataType::Uint8);
}

/// (to, from, sid, count, length, source gap, destination gap), and for some a mode.
Decoder blockCopy(std::string name, Space to, Space from) {
  return commandDecoder(std::move(name), [=](Issuer& core, const Instruction& call) {
    if (call.arguments.size() != 8) {
      call.requireCount(7);
    } else if (call.word(7) != 0) {
      call.refuse("a padding mode or a byte mode");
    }
    Location destination = bytesAt(call, 0, to);
    // From L1, the third argument chooses the vector core.
    if (to == Space::Ub && from == Space::L1) {
      destination.owner = kVectorCores[static_cast<size_t>(call.field(2, 1))];
    }
    issueBursts(core, call, destination, bytesAt(call, 1, from), burstsOf(call, 3, kBlockBytes));
  });
}

void decodeCopyToFixpipeBuffer(Issuer& core, const Instruction& call) {
  call.requireCount(6);
  if (call.word(0) >> 16 != 0) {
    call.refuse("a destination other than the quantisation words");
  }
  issueBursts(core, call, bytesAt(call, 0, Space::FixpipeBuffer), bytesAt(call, 1, Space::L1),
              burstsOf(call, 2, core.chip() == Chip::Ascend3510 ? 64 : 128));
}

void decodeCopyToBiasTable(Issuer& core, const Instruction& call) {
  call.requireCount(7);
  const bool newer = core.chip() == Chip::Ascend3510;
  const Bursts bursts = burstsOf(call, 3, newer ? 32 : 64);
  // Chip 3510 always widens bfloat16.
  const bool fromBfloat16 = newer && call.at(1).type.element == Element::Bfloat16;
  if (!fromBfloat16 && call.field(2, 16) == 0) {
    return issueBursts(core, call, bytesAt(call, 0, Space::BiasTable), bytesAt(call, 1, Space::L1), bursts);
  }
  if (bursts.count > 1) {
    call.refuse("a conversion in several bursts");
  }
  if (!bursts.empty()) {
    issueMove(core, Location::of(call, 0, Space::BiasTable, DataType::Float),
              Location::of(call, 1, Space::L1, fromBfloat16 ? DataType::Bfloat16 : DataType::Half),
              [elements = bursts.bytes / 2](CubeState& state, const CubeOperand& to, const CubeOperand& from) {
                dataCopy(state, to, from, elements);
              });
  }
}

}  // namespace

std::vector<Decoder> blockCopyDecoders() {
  using enum Space;
  return {blockCopy("copy_gm_to_ubuf", Ub, Gm),
          blockCopy("copy_ubuf_to_gm", Gm, Ub),
          blockCopy("copy_gm_to_cbuf", L1, Gm),
          blockCopy("copy_cbuf_to_gm", Gm, L1),
          blockCopy("copy_ubuf_to_ubuf", Ub, Ub),
          blockCopy("copy_ubuf_to_cbuf", L1, Ub),
          blockCopy("copy_cbuf_to_ubuf", Ub, L1),
          commandDecoder("copy_cbuf_to_fbuf", decodeCopyToFixpipeBuffer),
          commandDecoder("copy_cbuf_to_bt", decodeCopyToBiasTable)};
}

}  // namespace kfcheck::kernel
