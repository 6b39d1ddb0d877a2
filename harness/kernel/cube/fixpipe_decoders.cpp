#include <fmt/core.h>

#include "harness/kernel/copies/atomic_mode.h"
#include "harness/kernel/copies/commands.h"
#include "harness/kernel/copies/location.h"
#include "harness/kernel/cube/cube_groups.h"
#include "model/cube/fault.h"
#include "model/cube/fixpipe.h"

namespace kfcheck::kernel {
namespace {

struct FixpipeRegisters : UnitState {
  /// The count of matrices in 16 bits, their stride in L0C in 16, and their stride in the destination.
  std::optional<uint64_t> matrices;
  /// The top 16 bits are the step between rows of L0C for a column-major output.
  uint64_t channel = 0;
  std::optional<uint64_t> scalar;
  /// The second byte is the place of the quantisation words, in 128 bytes.
  uint64_t addresses = 0;
};

/// The arguments after (to, from, sid, n, m, dstStride, srcStride), whose places depend on the form.
struct FixpipeSwitches {
  int64_t unitFlag, quantMode, relu;
  bool channelSplit, rowMajor, columnMajor;
};

FixpipeSwitches switchesOf(const Issuer& core, const Instruction& call, Space space) {
  const bool newer = core.chip() == Chip::Ascend3510;
  // Chip 3510 has a cache mode, or the choice of UB in two arguments, and then a clipping mode.
  const size_t newerFirst = space == Space::Ub ? 10 : 9;
  const size_t first = newer ? newerFirst : 7;
  const size_t count = first + (newer ? 16 : 5);
  call.requireCount(count);
  for (size_t index = first - 1; newer && index < count - 1; ++index) {
    if ((index < first || index >= first + 5) && call.word(index) != 0) {
      call.refuse(fmt::format("argument {} set, for clipping or a second stage", index + 1));
    }
  }
  return {call.field(first, 8),          call.field(first + 1, 8),      call.field(first + 2, 8),
          call.field(first + 3, 1) != 0, call.field(first + 4, 1) != 0, newer && call.field(count - 1, 1) != 0};
}

OutputLayout layoutOf(const Instruction& call, const FixpipeSwitches& switches) {
  if (switches.rowMajor ? switches.columnMajor || switches.channelSplit
                        : switches.columnMajor && switches.channelSplit) {
    call.refuse("more than one of NZ2ND, NZ2DN and a channel split");
  }
  if (switches.rowMajor || switches.columnMajor) {
    return switches.rowMajor ? OutputLayout::Nd : OutputLayout::Dn;
  }
  return switches.channelSplit ? OutputLayout::SplitNz : OutputLayout::Nz;
}

SumsOutput outputOf(Issuer& core, const Instruction& call, const FixpipeSwitches& switches) {
  if (switches.relu > 1) {
    call.refuse("a leaky or parametric ReLU");
  }
  const bool newer = core.chip() == Chip::Ascend3510;
  const FixpipeRegisters& registers = core.unit<FixpipeRegisters>();
  SumsOutput output{
      .shape = {call.field(4, 16), call.field(3, 16), call.field(6, 16), call.field(5, 32), layoutOf(call, switches)},
      .relu = switches.relu != 0,
      .unitFlag = switches.unitFlag,
      .write = globalWriteOf(core, call)};
  if (switches.rowMajor || switches.columnMajor) {
    if (!registers.matrices) {
      refuse(CubeFault::Kind::Undefined, "SetFixpipeNz2ndFlag",
             "no SetFixpipeNz2ndFlag has given the count of matrices");
    }
    output.matrices = bitField(*registers.matrices, 0, 16);
    // Chip 2201 counts whole fractals.
    output.srcMatrixStride = bitField(*registers.matrices, 16, 16) * (newer ? 1 : kFractalSide);
    output.dstMatrixStride = bitField(*registers.matrices, 32, newer ? 32 : 16);
    output.rowStep = switches.columnMajor ? bitField(registers.channel, 48, 16) : 1;
  } else if (!newer) {
    output.shape.dstStride *= elementsPerBlock(call.type(0));
  }
  return output;
}

Decoder sumsOutput(std::string name, Space space) {
  return commandDecoder(std::move(name), [space](Issuer& core, const Instruction& call) {
    const FixpipeSwitches switches = switchesOf(core, call, space);
    const SumsOutput common = outputOf(core, call, switches);
    const std::span<const SumConversion> modes = sumConversions();
    if (std::none_of(modes.begin(), modes.end(),
                     [&](const SumConversion& mode) { return mode.number == switches.quantMode; })) {
      call.refuse(fmt::format("quantisation mode {}", switches.quantMode));
    }
    Location to = Location::of(call, 0, space, call.type(0));
    const Location from = Location::of(call, 1, Space::L0c, call.type(1));
    // 1 gives each vector core half of the rows, and 2 half of the columns.
    const int64_t split = space == Space::Ub ? call.field(7, 8) : 0;
    if (split > 2) {
      call.refuse(fmt::format("a dualDstCtl of {}", split));
    }
    if (space == Space::Ub) {
      to.owner = kVectorCores[static_cast<size_t>(split != 0 ? 0 : call.field(8, 1))];
    }
    if (common.shape.m == 0 || common.shape.n == 0 || common.matrices == 0) {
      return;
    }
    const FixpipeRegisters& registers = core.unit<FixpipeRegisters>();
    const Location words{Space::FixpipeBuffer, DataType::Uint64, bitField(registers.addresses, 8, 8) * 128};
    core.issue(
        CorePipe::Fix,
        [=, scalar = registers.scalar](Datapath& path) {
          const CubeOperand destination = to.in(path);
          const CubeOperand source = from.in(path);
          SumsOutput output = common;
          const SumConversion& mode = requireSumConversion(path.state(), switches.quantMode, destination, source);
          if (mode.scale == SumConversion::Scale::PerColumn) {
            output.words = words.in(path);
          } else if (mode.scale == SumConversion::Scale::Scalar) {
            if (!scalar) {
              refuse(CubeFault::Kind::Undefined, "SetFixpipePreQuantFlag", "quantPre is ", mode.name,
                     ", but no SetFixpipePreQuantFlag has given its scale");
            }
            output.scalar = scalar;
          }
          if (split != 0) {
            output.secondHalf = {Location{Space::Ub, to.type, to.at, CoreId::Aiv1}.in(path), split == 1};
          }
          writeSums(path.state(), destination, source, output);
        },
        switches.unitFlag != 0 ? std::optional(CorePipe::Matrix) : std::nullopt);
  });
}

}  // namespace

std::vector<Decoder> fixpipeDecoders() {
  return {registerDecoder("set_nd_para", &FixpipeRegisters::matrices),
          registerDecoder("set_loop3_para", &FixpipeRegisters::matrices),
          registerDecoder("set_channel_para", &FixpipeRegisters::channel),
          registerDecoder("set_quant_pre", &FixpipeRegisters::scalar),
          registerDecoder("set_fpc", &FixpipeRegisters::addresses),
          sumsOutput("copy_matrix_cc_to_gm", Space::Gm),
          sumsOutput("copy_matrix_cc_to_cbuf", Space::L1),
          sumsOutput("copy_matrix_cc_to_ub", Space::Ub)};
}

}  // namespace kfcheck::kernel
