// Copies under a mask, broadcasts, gathers and transposes of scattered blocks on chip 2201.
#include <fmt/core.h>

#include <algorithm>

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

constexpr size_t kAddressesPerRegister = 8;

/// The first of a register's addresses, among those of all registers.
size_t firstAddressOf(const Instruction& in, size_t index, size_t registers) {
  if (in.word(index) + registers > 8) {
    in.refuse(fmt::format("address register {}", in.word(index)));
  }
  return in.word(index) * kAddressesPerRegister;
}

void setBlockAddresses(Issuer& core, const Instruction& in) {
  in.requireCount(2);
  const auto addresses = arrayOf<kAddressesPerRegister>(in, 1);
  issueToVectorPipe(core, [=, first = firstAddressOf(in, 0, 1), unit = &core.unit<VectorUnit>()](CubeState&) {
    std::copy(addresses.begin(), addresses.end(), &unit->blockAddresses[first]);
  });
}

// The last argument chooses the first or the second eight of sixteen addresses in UB.
void loadBlockAddresses(Issuer& core, const Instruction& in) {
  in.requireCount(3);
  constexpr int64_t kBytes = kAddressesPerRegister * sizeof(int64_t);
  const int64_t from = in.offset(1) + in.field(2, 1) * kBytes;
  issueToVectorPipe(core, [=, first = firstAddressOf(in, 0, 1), unit = &core.unit<VectorUnit>()](CubeState& state) {
    const simd::Lanes addresses = simd::loadBytes(state, DataType::Uint64, from, kBytes, kBlockBytes);
    for (size_t i = 0; i < kAddressesPerRegister; ++i) {
      unit->blockAddresses[first + i] = static_cast<uint32_t>(addresses.bitsAt(i));
    }
  });
}

void decodeScatteredTranspose(DataType type, Issuer& core, const Instruction& in) {
  const bool hasHalves = bitsOf(type) == 8;
  in.requireCount(hasHalves ? 7 : 5);
  const std::array firsts{firstAddressOf(in, 0, 2), firstAddressOf(in, 1, 2)};
  const int64_t repeats = in.field(2, 8);
  const std::array<simd::BlockList, 2> strided{{{{}, in.field(3, 16) * kBlockBytes, hasHalves && in.word(5) != 0},
                                                {{}, in.field(4, 16) * kBlockBytes, hasHalves && in.word(6) != 0}}};
  issueToVectorPipe(core, [=, unit = &core.unit<VectorUnit>()](CubeState& state) {
    std::array<simd::BlockList, 2> lists = strided;
    for (size_t list = 0; list < lists.size(); ++list) {
      // The hardware adds the stride before a single repeat, though not before the first of several.
      const int64_t skipped = repeats == 1 ? lists[list].repeatStride : 0;
      for (size_t i = 0; i < lists[list].offsets.size(); ++i) {
        lists[list].offsets[i] = unit->blockAddresses[firsts[list] + i] + skipped;
      }
    }
    simd::transposeBlocks(state, type, lists[0], lists[1], repeats);
  });
}

}  // namespace

std::vector<Decoder> moveDecoders() {
  return {withoutResult("vcopy", decodeMaskedCopy),
          withoutResult("vbrcb", decodeBroadcast),
          withoutResult("vgather", decodeGather),
          withoutResult("vgatherb", decodeBlockGather),
          withoutResult("vreducev2", decodeCompress),
          withoutResult("set_va_reg_sb", setBlockAddresses),
          withoutResult("vld_va_reg", loadBlockAddresses),
          withoutResult("scatter_vnchwconv_b8", std::bind_front(decodeScatteredTranspose, DataType::Uint8)),
          withoutResult("scatter_vnchwconv_b16", std::bind_front(decodeScatteredTranspose, DataType::Uint16)),
          withoutResult("scatter_vnchwconv_b32", std::bind_front(decodeScatteredTranspose, DataType::Uint32))};
}

}  // namespace kfcheck::kernel
