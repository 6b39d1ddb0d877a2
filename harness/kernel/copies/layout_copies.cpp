#include <fmt/core.h>

#include "harness/kernel/copies/commands.h"
#include "harness/kernel/copies/copy_groups.h"
#include "harness/kernel/copies/location.h"
#include "model/cube/copies.h"
#include "model/cube/instructions.h"

namespace kfcheck::kernel {
namespace {

struct LayoutRegisters : UnitState {
  /// 16 bits each: the matrices, and then the strides of rows, column blocks and matrices in L1, in blocks.
  std::optional<uint64_t> nz;
  /// For each loop of a copy by elements, the stride in UB and above it the one in global memory.
  std::array<uint64_t, std::tuple_size_v<ElementLoops>> loopStrides{};
  /// A byte for the padding before and one for that after each loop but the first.
  uint64_t loopPadding = 0;
  uint64_t padValue = 0;
};

bool copiesNothing(const NdToNzParams& params) { return params.ndNum == 0 || params.nValue == 0 || params.dValue == 0; }

/// Chip 2201: (to, from, sid), and then the fields of Nd2NzParams.
Decoder olderCopyToNz(std::string name, DataType type) {
  return commandDecoder(std::move(name), [type](Issuer& core, const Instruction& call) {
    call.requireCount(11);
    NdToNzParams params;
    size_t index = 3;
    NdToNzParams::fields(params,
                         [&](const char*, int64_t& field, int64_t, int64_t) { field = call.field(index++, 16); });
    if (copiesNothing(params)) {
      return;
    }
    // A stride that is never taken may have any value.
    if (params.nValue == 1) {
      params.srcDValue = params.dstNzNStride = 1;
    }
    if (params.dValue <= elementsPerBlock(type)) {
      params.dstNzC0Stride = 1;
    }
    issueMove(core, Location::of(call, 0, Space::L1, type), Location::of(call, 1, Space::Gm, type),
              [params](CubeState& state, const CubeOperand& to, const CubeOperand& from) {
                dataCopy(state, to, from, params);
              });
  });
}

/// Chip 3510: (to, from, sid, bytes between rows, cache mode, n, d, bytes between matrices, small C0).
Decoder newerCopyToNz(std::string name, bool columnMajor) {
  return commandDecoder(std::move(name), [columnMajor](Issuer& core, const Instruction& call) {
    call.requireCount(9);
    const std::optional<uint64_t> nz = core.unit<LayoutRegisters>().nz;
    if (!nz) {
      refuse(CubeFault::Kind::Undefined, "set_mte2_nz_para", "no set_mte2_nz_para has given the layout in L1");
    }
    if (call.field(8, 1) != 0) {
      call.refuse("enableSmallC0");
    }
    const DataType type = call.type(0);
    const int64_t width = byteCount(type, 1);
    if (bitsOf(type) < 8 || call.field(3, 40) % width != 0 || call.field(7, 40) % width != 0) {
      call.refuse("4-bit elements, or a stride that splits an element");
    }
    const NdToNzParams params{.ndNum = bitField(*nz, 0, 16),
                              .nValue = call.field(5, 16),
                              .dValue = call.field(6, 21),
                              .srcNdMatrixStride = call.field(7, 40) / width,
                              .srcDValue = call.field(3, 40) / width,
                              .dstNzC0Stride = bitField(*nz, 32, 16),
                              .dstNzNStride = bitField(*nz, 16, 16),
                              .dstNzMatrixStride = bitField(*nz, 48, 16) * elementsPerBlock(type)};
    if (!copiesNothing(params)) {
      issueMove(core, Location::of(call, 0, Space::L1, type), Location::of(call, 1, Space::Gm, type),
                [=](CubeState& state, const CubeOperand& to, const CubeOperand& from) {
                  copyToNz(state, to, from, params, columnMajor);
                });
    }
  });
}

/// (to, from, sid, five counts, the first loop's padding before and after, constant padding, cache mode).
Decoder elementCopy(std::string name, DataType type) {
  return commandDecoder(std::move(name), [type](Issuer& core, const Instruction& call) {
    call.requireCount(12);
    const LayoutRegisters& registers = core.unit<LayoutRegisters>();
    ElementLoops loops;
    for (size_t i = 0; i < loops.size(); ++i) {
      const int lowest = 16 * (static_cast<int>(i) - 1);
      loops[i] = {.count = call.field(3 + i, 20),
                  .srcStride = bitField(registers.loopStrides[i], 20, 40),
                  .dstStride = bitField(registers.loopStrides[i], 0, 20),
                  .padBefore = i == 0 ? call.field(8, 8) : bitField(registers.loopPadding, lowest, 8),
                  .padAfter = i == 0 ? call.field(9, 8) : bitField(registers.loopPadding, lowest + 8, 8)};
      if (loops[i].count == 0) {
        return;
      }
    }
    const auto padValue =
        call.field(10, 1) != 0 ? std::optional(static_cast<uint32_t>(registers.padValue)) : std::nullopt;
    issueMove(core, Location::of(call, 0, Space::Ub, type), Location::of(call, 1, Space::Gm, type),
              [=](CubeState& state, const CubeOperand& to, const CubeOperand& from) {
                copyElements(state, to, from, loops, padValue);
              });
  });
}

}  // namespace

std::vector<Decoder> layoutCopyDecoders() {
  // The copy by elements reads through a cache of its own, which is not modelled.
  const auto ignore = [](Issuer&, const Instruction&) {};
  std::vector<Decoder> decoders{olderCopyToNz("copy_gm_to_cbuf_multi_nd2nz_b8", DataType::Uint8),
                                olderCopyToNz("copy_gm_to_cbuf_multi_nd2nz_b16", DataType::Uint16),
                                olderCopyToNz("copy_gm_to_cbuf_multi_nd2nz_b32s", DataType::Uint32),
                                registerDecoder("set_mte2_nz_para", &LayoutRegisters::nz),
                                newerCopyToNz("copy_gm_to_cbuf_multi_nd2nz", false),
                                newerCopyToNz("copy_gm_to_cbuf_multi_dn2nz", true),
                                registerDecoder("set_pad_cnt_nddma", &LayoutRegisters::loopPadding),
                                registerDecoder("set_pad_val_nddma", &LayoutRegisters::padValue),
                                commandDecoder("nd_dma_dci", ignore),
                                commandDecoder("set_pcie_rd_ctrl", ignore),
                                elementCopy("nddma_out_to_ub_b8", DataType::Uint8),
                                elementCopy("nddma_out_to_ub_b16", DataType::Uint16),
                                elementCopy("nddma_out_to_ub_b32", DataType::Uint32)};
  for (size_t loop = 0; loop < std::tuple_size_v<ElementLoops>; ++loop) {
    decoders.push_back(
        commandDecoder(fmt::format("set_loop{}_stride_nddma", loop), [loop](Issuer& core, const Instruction& call) {
          call.requireCount(1);
          core.unit<LayoutRegisters>().loopStrides[loop] = call.word(0);
        }));
  }
  return decoders;
}

}  // namespace kfcheck::kernel
