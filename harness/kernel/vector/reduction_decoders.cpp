// Reductions on chip 2201. The arguments are destination, source, repeats, the destination's stride, and the source's
// two.
#include <fmt/core.h>

#include "harness/kernel/vector/decoder_groups.h"
#include "model/vector/reductions.h"

namespace kfcheck::kernel {
namespace {

using simd::Reduction;

struct ReductionOperands {
  simd::ResultPlace to;
  simd::Operand from;
  simd::Selection selection;
  bool saturates;

  ReductionOperands(Issuer& core, const Instruction& in, size_t arguments)
      : to{in.offset(0), in.field(3, 16)},
        from(sourceOf(in, 1, in.type(1), {4, 5, 16})),
        selection(maskOf(core).select(in.field(2, 8), simd::laneCount(from.type))),
        saturates(arithmeticSaturates(core, from.type)) {
    in.requireCount(arguments);
    if (from.type != DataType::Half && from.type != DataType::Float) {
      in.refuse(fmt::format("operands of type {}", name(from.type)));
    }
  }
};

void issueGroups(Issuer& core, Reduction reduction, const ReductionOperands& operands, size_t groupLanes) {
  issueToVectorPipe(core, [=](CubeState& state) {
    simd::reduceGroups(state, reduction, operands.to, operands.from, operands.selection, groupLanes,
                       operands.saturates);
  });
}

void decodeBlockReduction(Reduction reduction, Issuer& core, const Instruction& in) {
  const ReductionOperands operands(core, in, 6);
  issueGroups(core, reduction, operands, operands.selection.width / simd::kVectorBlocks);
}

void decodePairSums(Issuer& core, const Instruction& in) { issueGroups(core, Reduction::Sum, {core, in, 6}, 2); }

// The last argument sends one sum of everything to a register, in place of one for each repeat to UB.
void decodeSums(Issuer& core, const Instruction& in) {
  const ReductionOperands operands(core, in, 7);
  if (in.word(6) == 0) {
    return issueGroups(core, Reduction::Sum, operands, operands.selection.width);
  }
  issueToVectorPipe(core, [=, unit = &core.unit<VectorUnit>()](CubeState& state) {
    unit->sum = simd::accumulate(state, operands.from, operands.selection, operands.saturates);
  });
}

void decodeExtremes(Reduction extreme, Issuer& core, const Instruction& in) {
  const ReductionOperands operands(core, in, 7);
  if (in.word(6) > ordinal(simd::ExtremeLayout::Index)) {
    in.refuse(fmt::format("order {}", in.word(6)));
  }
  const auto layout = static_cast<simd::ExtremeLayout>(in.word(6));
  issueToVectorPipe(core, [=, unit = &core.unit<VectorUnit>()](CubeState& state) {
    unit->extreme = simd::findExtremes(state, extreme, operands.to, operands.from, operands.selection, layout);
  });
}

}  // namespace

std::vector<Decoder> reductionDecoders() {
  return {withoutResult("vcadd", decodeSums),
          withoutResult("vcmax", std::bind_front(decodeExtremes, Reduction::Max)),
          withoutResult("vcmin", std::bind_front(decodeExtremes, Reduction::Min)),
          withoutResult("vcgadd", std::bind_front(decodeBlockReduction, Reduction::Sum)),
          withoutResult("vcgmax", std::bind_front(decodeBlockReduction, Reduction::Max)),
          withoutResult("vcgmin", std::bind_front(decodeBlockReduction, Reduction::Min)),
          withoutResult("vcpadd", decodePairSums)};
}

}  // namespace kfcheck::kernel
