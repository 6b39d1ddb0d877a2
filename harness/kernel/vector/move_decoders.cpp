// Copies under a mask, broadcasts and gathers on chip 2201.
#include <fmt/core.h>

#include "harness/kernel/vector/decoder_groups.h"
#include "model/vector/moves.h"

namespace kfcheck::kernel {
namespace {

DataType movedType(const Instruction& in) {
  const DataType type = in.type(0);
  if (bitsOf(type) != 16 && bitsOf(type) != 32) {
    in.refuse(fmt::format("operands of type {}", name(type)));
  }
  return type;
}

void decodeMaskedCopy(Issuer& core, const Instruction& in) {
  in.requireCount(7);
  const simd::Operand to = destinationOf(in, 0, movedType(in), {3, 5, 16});
  const simd::Operand from = sourceOf(in, 1, to.type, {4, 6, 16});
  issueToVectorPipe(core, [=, mask = maskOf(core), repeats = in.field(2, 8)](CubeState& state) {
    simd::copyRepeats(state, to, from, mask, repeats);
  });
}

void decodeBroadcast(Issuer& core, const Instruction& in) {
  in.requireCount(5);
  const simd::Operand to = destinationOf(in, 0, movedType(in), {2, 3, 16});
  issueToVectorPipe(core, [=, from = in.offset(1), repeats = in.field(4, 8)](CubeState& state) {
    simd::broadcastToBlocks(state, to, from, repeats);
  });
}

void decodeGather(Issuer& core, const Instruction& in) {
  in.requireCount(5);
  const simd::Operand to{movedType(in), in.offset(0), kBlockBytes, in.field(3, 16) * kBlockBytes};
  const simd::Selection selection = maskOf(core).select(in.field(4, 8), simd::laneCount(to.type));
  issueToVectorPipe(core, [=, offsets = in.offset(1), base = in.field(2, 32)](CubeState& state) {
    simd::gatherElements(state, to, base, offsets, selection);
  });
}

void decodeBlockGather(Issuer& core, const Instruction& in) {
  in.requireCount(6);
  const simd::Operand to = destinationOf(in, 0, movedType(in), {4, 3, 16});
  issueToVectorPipe(core, [=, offsets = in.offset(1), base = in.field(2, 32), repeats = in.field(5, 8)](
                              CubeState& state) { simd::gatherBlocks(state, to, base, offsets, repeats); });
}

// A mask that counts gives the elements of each repeat. Any other mask is ignored.
void decodeCompress(Issuer& core, const Instruction& in) {
  constexpr std::array<simd::EveryNth, 7> kPatterns{{{2, 0}, {2, 1}, {4, 0}, {4, 1}, {4, 2}, {4, 3}, {1, 0}}};
  in.requireCount(8);
  const auto pattern = static_cast<size_t>(in.field(5, 8));
  if (pattern > kPatterns.size()) {
    in.refuse(fmt::format("pattern {}", pattern));
  }
  const simd::Operand from = sourceOf(in, 1, movedType(in), {4, 6, 16});
  const simd::KeptElements kept =
      pattern == 0
          ? simd::KeptElements(simd::Operand{.offset = in.offset(2), .repeatStride = in.field(7, 8) * kBlockBytes})
          : kPatterns[pattern - 1];
  const simd::VectorMask mask = maskOf(core);
  const int64_t count = mask.counts ? mask.count() : static_cast<int64_t>(simd::laneCount(from.type));
  issueToVectorPipe(
      core, [=, to = in.offset(0), repeats = in.field(3, 16), unit = &core.unit<VectorUnit>()](CubeState& state) {
        unit->keptCount = static_cast<uint64_t>(simd::compress(state, to, from, kept, count, repeats));
      });
}

}  // namespace

std::vector<Decoder> moveDecoders() {
  return {withoutResult("vcopy", decodeMaskedCopy), withoutResult("vbrcb", decodeBroadcast),
          withoutResult("vgather", decodeGather), withoutResult("vgatherb", decodeBlockGather),
          withoutResult("vreducev2", decodeCompress)};
}

}  // namespace kfcheck::kernel
