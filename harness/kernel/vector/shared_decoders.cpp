// The intrinsics of the vector pipe that both chips have.
#include <fmt/core.h>

#include "harness/kernel/vector/decoder_groups.h"
#include "model/vector/moves.h"
#include "model/vector/sorting.h"

namespace kfcheck::kernel {
namespace {

void setMaskMode(bool counts, Issuer& core, const Instruction& in) {
  in.requireCount(0);
  constexpr uint64_t kBit = uint64_t{1} << kCountingMaskBit;
  core.control = counts ? core.control | kBit : core.control & ~kBit;
}

void setVectorMask(Issuer& core, const Instruction& in) {
  in.requireCount(2);
  VectorUnit& unit = core.unit<VectorUnit>();
  unit.maskHigh = in.word(0);
  unit.maskLow = in.word(1);
}

void setDequantisation(Issuer& core, const Instruction& in) {
  in.requireCount(1);
  const bool isFloat = in.at(0).type.element == Element::Float;
  core.unit<VectorUnit>().dequantisation = isFloat ? scalarOf(in, 0, DataType::Half).bits : in.word(0);
}

uint64_t readBack(uint64_t VectorUnit::*result, Issuer& core, const Instruction& in) {
  in.requireCount(0);
  core.issueAndWait(CorePipe::Vector, [](Datapath&) {});
  return core.unit<VectorUnit>().*result;
}

uint64_t convertScalar(simd::Rounding rounding, Issuer& /*core*/, const Instruction& in) {
  in.requireCount(1);
  const uint64_t bits = simd::encode(DataType::Int32, static_cast<float>(in.value(0)), {rounding, true});
  return static_cast<uint64_t>(int64_t{static_cast<int32_t>(bits)});
}

void decodeSquareTranspose(Issuer& core, const Instruction& in) {
  in.requireCount(2);
  issueToVectorPipe(core, [to = in.offset(0), from = in.offset(1)](CubeState& state) {
    simd::transposeBlocks(state, DataType::Uint16, simd::BlockList::consecutive(to), simd::BlockList::consecutive(from),
                          1);
  });
}

DataType scoreType(const Instruction& in) {
  if (in.type(0) != DataType::Half && in.type(0) != DataType::Float) {
    in.refuse(fmt::format("scores of type {}", name(in.type(0))));
  }
  return in.type(0);
}

void decodeSort(int lowestBitOfRepeats, Issuer& core, const Instruction& in) {
  in.requireCount(4);
  issueToVectorPipe(core, [type = scoreType(in), to = in.offset(0), scores = in.offset(1), indices = in.offset(2),
                           repeats = bitField(in.word(3), lowestBitOfRepeats, 8)](CubeState& state) {
    simd::sortGroups(state, type, to, scores, indices, repeats);
  });
}

void decodeMerge(Issuer& core, const Instruction& in) {
  in.requireCount(4);
  const auto addresses = arrayOf<4>(in, 1);
  const uint64_t setting = in.word(3);
  simd::SortedLists lists;
  for (int list = 0; list < 4; ++list) {
    if (bitField(setting, 8 + list, 1) != 0) {
      lists[static_cast<size_t>(list)] = {addresses[static_cast<size_t>(list)], bitField(in.word(2), 16 * list, 16)};
    }
  }
  issueToVectorPipe(
      core, [=, type = scoreType(in), to = in.offset(0), unit = &core.unit<VectorUnit>()](CubeState& state) {
        unit->mergedCounts =
            simd::mergeLists(state, type, to, lists, bitField(setting, 12, 1) != 0, bitField(setting, 0, 8));
      });
}

}  // namespace

std::vector<Decoder> sharedVectorDecoders() {
  return {withoutResult("set_mask_count", std::bind_front(setMaskMode, true)),
          withoutResult("set_mask_norm", std::bind_front(setMaskMode, false)),
          withoutResult("set_vector_mask", setVectorMask),
          withoutResult("set_deqscale", setDequantisation),
          {"get_acc_val", std::bind_front(readBack, &VectorUnit::sum)},
          {"get_max_min_cnt", std::bind_front(readBack, &VectorUnit::extreme)},
          {"get_rsvd_cnt", std::bind_front(readBack, &VectorUnit::keptCount)},
          {"get_vms4_sr", std::bind_front(readBack, &VectorUnit::mergedCounts)},
          {"conv_f322s32r", std::bind_front(convertScalar, simd::Rounding::NearestEven)},
          {"conv_f322s32a", std::bind_front(convertScalar, simd::Rounding::NearestAway)},
          {"conv_f322s32f", std::bind_front(convertScalar, simd::Rounding::Down)},
          {"conv_f322s32c", std::bind_front(convertScalar, simd::Rounding::Up)},
          withoutResult("vtranspose", decodeSquareTranspose),
          withoutResult("vbitsort", std::bind_front(decodeSort, 0)),
          withoutResult("vbs", std::bind_front(decodeSort, 56)),
          withoutResult("vmrgsort4", decodeMerge)};
}

}  // namespace kfcheck::kernel
