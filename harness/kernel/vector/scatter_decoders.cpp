// Transposes of scattered blocks, and the registers that hold their addresses.
#include <fmt/core.h>

#include <algorithm>

#include "harness/kernel/vector/decoder_groups.h"
#include "model/vector/moves.h"

namespace kfcheck::kernel {
namespace {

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

std::vector<Decoder> scatterDecoders() {
  return {withoutResult("set_va_reg_sb", setBlockAddresses), withoutResult("vld_va_reg", loadBlockAddresses),
          withoutResult("scatter_vnchwconv_b8", std::bind_front(decodeScatteredTranspose, DataType::Uint8)),
          withoutResult("scatter_vnchwconv_b16", std::bind_front(decodeScatteredTranspose, DataType::Uint16)),
          withoutResult("scatter_vnchwconv_b32", std::bind_front(decodeScatteredTranspose, DataType::Uint32))};
}

}  // namespace kfcheck::kernel
