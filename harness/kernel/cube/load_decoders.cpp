#include "harness/kernel/copies/commands.h"
#include "harness/kernel/copies/location.h"
#include "harness/kernel/cube/cube_groups.h"
#include "model/cube/instructions.h"

namespace kfcheck::kernel {
namespace {

struct LoadRegisters : UnitState {
  /// On chip 3510, the srcStride of a load from global memory.
  uint64_t globalStride = 0;
};

/// The intrinsics for 4-bit elements take pointers of any type.
DataType loadedType(const Issuer& core, const Instruction& call) {
  if (call.name.ends_with("_s4")) {
    return core.chip() == Chip::Ascend3510 ? DataType::Fp4E2m1 : DataType::Int4;
  }
  return call.type(0);
}

template <class Load>
void issueLoad(Issuer& core, const Instruction& call, Space to, Space from, Load load) {
  const DataType type = loadedType(core, call);
  issueMove(core, Location::of(call, 0, to, type), Location::of(call, 1, from, type), load);
}

void issueFractals(Issuer& core, const Instruction& call, Space to, Space from, const auto& params) {
  issueLoad(core, call, to, from,
            [params](CubeState& state, const CubeOperand& destination, const CubeOperand& source) {
              loadData(state, destination, source, params);
            });
}

/// Chip 2201: (to, from, startIndex, repeatTimes, srcStride, dstGap, sid, [ifTranspose,] addrMode).
void decodeFractalLoad(Issuer& core, const Instruction& call, Space to, Space from) {
  const bool fromL1 = from == Space::L1;
  call.requireCount(fromL1 ? 9 : 8);
  const Load2dParams params{.startIndex = call.field(2, 16),
                            .repeatTimes = call.field(3, 8),
                            .srcStride = call.field(4, 16),
                            .dstGap = call.field(5, 16),
                            .ifTranspose = fromL1 ? call.field(7, 1) : 0,
                            .addrMode = call.field(fromL1 ? 8 : 7, 1)};
  if (params.repeatTimes != 0) {
    issueFractals(core, call, to, from, params);
  }
}

/// Chip 3510: (to, from), the fields of LoadData2DParamsV2 one by one or packed in two words, and ifTranspose.
void decodeRectangleLoad(Issuer& core, const Instruction& call, Space to) {
  Load2dV2Params params;
  if (call.arguments.size() == 5) {
    const uint64_t extent = call.word(2);
    params = {bitField(extent, 0, 16), bitField(extent, 16, 16),       bitField(extent, 32, 8), bitField(extent, 40, 8),
              call.field(3, 16),       bitField(call.word(3), 16, 16), call.field(4, 1)};
  } else {
    call.requireCount(9);
    params = {call.field(2, 16), call.field(3, 16), call.field(4, 8), call.field(5, 8),
              call.field(6, 16), call.field(7, 16), call.field(8, 1)};
  }
  params.srcStride = static_cast<int16_t>(params.srcStride);
  issueFractals(core, call, to, Space::L1, params);
}

/// Chip 3510: (to, from, mStartPosition, kStartPosition, dstStride, mStep, kStep, sid, decompression, cache mode).
void decodeGlobalRectangleLoad(Issuer& core, const Instruction& call) {
  call.requireCount(10);
  if (call.word(8) != 0) {
    call.refuse("decompression");
  }
  const Load2dV2Params params{.mStartPosition = call.field(2, 32),
                              .kStartPosition = call.field(3, 32),
                              .mStep = call.field(5, 16),
                              .kStep = call.field(6, 16),
                              .srcStride = static_cast<int32_t>(core.unit<LoadRegisters>().globalStride),
                              .dstStride = call.field(4, 16)};
  if (params.mStep != 0 && params.kStep != 0) {
    issueFractals(core, call, Space::L1, Space::Gm, params);
  }
}

Decoder fractalLoad(std::string name, Space to, Space from) {
  return commandDecoder(std::move(name), [=](Issuer& core, const Instruction& call) {
    if (core.chip() == Chip::Ascend3510 && from == Space::L1) {
      decodeRectangleLoad(core, call, to);
    } else {
      decodeFractalLoad(core, call, to, from);
    }
  });
}

/// (to, from, startIndex, repeatTimes, srcStride, dstGap, addrMode, dstFracGap), and on chip 3510 srcFracGap.
Decoder transposingLoad(std::string name, Space space) {
  return commandDecoder(std::move(name), [space](Issuer& core, const Instruction& call) {
    const bool newer = core.chip() == Chip::Ascend3510;
    call.requireCount(newer ? 9 : 8);
    const TransposeV2Params params{{call.field(2, 16), call.field(3, 8), call.field(4, 16), call.field(5, 16),
                                    call.field(7, 16), call.field(6, 1)},
                                   newer ? call.field(8, 16) : 0};
    if (params.repeatTimes == 0) {
      return;
    }
    issueLoad(core, call, space, Space::L1, [=](CubeState& state, const CubeOperand& to, const CubeOperand& from) {
      if (newer) {
        loadDataWithTranspose(state, to, from, params);
      } else {
        loadDataWithTranspose(state, to, from, static_cast<const TransposeParams&>(params));
      }
    });
  });
}

/// (to, from), and then the fields of LoadData2DMxParams.
Decoder scaleLoad(std::string name, Space space) {
  return commandDecoder(std::move(name), [space](Issuer& core, const Instruction& call) {
    call.requireCount(8);
    const LoadMxParams params{call.field(2, 16), call.field(3, 16), call.field(4, 8),
                              call.field(5, 8),  call.field(6, 16), call.field(7, 16)};
    issueMove(core, Location::of(call, 0, space, DataType::Fp8E8m0),
              Location::of(call, 1, Space::L1, DataType::Fp8E8m0),
              [params](CubeState& state, const CubeOperand& to, const CubeOperand& from) {
                loadScales(state, to, from, params);
              });
  });
}

/// (to, the data's offset and above it that of the indices, startIndex, repeatTimes).
void decodeSparseLoad(Issuer& core, const Instruction& call) {
  call.requireCount(4);
  issueMove(core, Location::of(call, 0, Space::L0b, DataType::Int8), {Space::L1, DataType::Int8, call.field(1, 32)},
            [indices = bitField(call.word(1), 32, 32), start = call.field(2, 16), repeats = call.field(3, 8)](
                CubeState& state, const CubeOperand& to, const CubeOperand& from) {
              loadDataWithSparse(state, to, from, from.plusBytes(indices - from.offset), start, repeats);
            });
}

/// (to, repeatTimes, blockNum and dstGap in 16 bits each, value). The value's type gives the width.
Decoder fill(std::string name, Space space) {
  return commandDecoder(std::move(name), [space](Issuer& core, const Instruction& call) {
    call.requireCount(3);
    const DataType type = call.type(2);
    const uint64_t runs = call.word(1);
    const FillParams params{bitField(runs, 0, 16), bitField(runs, 16, 16), bitField(runs, 32, 16), call.field(2, 32)};
    core.issue(space == Space::L1 ? CorePipe::Mte2 : CorePipe::Mte1,
               [params, to = Location::of(call, 0, space, type)](Datapath& path) {
                 initConstValue(path.state(), to.in(path), params);
               });
  });
}

}  // namespace

std::vector<Decoder> loadDecoders() {
  using enum Space;
  return {fractalLoad("load_cbuf_to_ca", L0a, L1),
          fractalLoad("load_cbuf_to_cb", L0b, L1),
          fractalLoad("load_cbuf_to_ca_s4", L0a, L1),
          fractalLoad("load_cbuf_to_cb_s4", L0b, L1),
          fractalLoad("load_gm_to_ca", L0a, Gm),
          fractalLoad("load_gm_to_cb", L0b, Gm),
          fractalLoad("load_gm_to_cbuf", L1, Gm),
          registerDecoder("set_mte2_src_para", &LoadRegisters::globalStride),
          commandDecoder("load_gm_to_cbuf_2dv2", decodeGlobalRectangleLoad),
          commandDecoder("load_gm_to_cbuf_2dv2_s4", decodeGlobalRectangleLoad),
          transposingLoad("load_cbuf_to_ca_transpose", L0a),
          transposingLoad("load_cbuf_to_cb_transpose", L0b),
          transposingLoad("load_cbuf_to_cb_transpose_s4", L0b),
          scaleLoad("load_cbuf_to_ca_mx", ScalesA),
          scaleLoad("load_cbuf_to_cb_mx", ScalesB),
          commandDecoder("load_cbuf_to_cb_sp", decodeSparseLoad),
          fill("create_cbuf_matrix", L1),
          fill("create_cbuf_matrix_bf16", L1),
          fill("create_ca_matrix", L0a),
          fill("create_ca_matrix_bf16", L0a),
          fill("create_cb_matrix", L0b),
          fill("create_cb_matrix_bf16", L0b)};
}

}  // namespace kfcheck::kernel
