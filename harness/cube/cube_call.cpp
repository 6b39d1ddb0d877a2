#include "harness/cube/cube_call.h"

#include "harness/cube/cube_tensors.h"
#include "model/cube/operand_checks.h"

namespace kfcheck {
namespace {

/// The model checks its own structs. This covers the arguments that stand alone, and what a chip's struct lacks.
void requireWritable(const CubeState& state, const CubeCall& call) {
  const std::vector<CubeStruct>& structs = specOf(call.op).structs;
  for (size_t group = 0; group < structs.size(); ++group) {
    const CubeStructSpec& spec = specOf(structs[group]);
    requireChip(state, spec.chip.value_or(state.chip()), spec.name);
    for (size_t i = 0; structs[group] >= CubeStruct::Resets && i < spec.fields.size(); ++i) {
      const CubeField& field = spec.fields[i];
      requireInRange(field.name, call.values[group][i], field.lowest, field.highest);
    }
  }
}

/// What Read or Write covers: its count, or else the rest of the tensor.
Walk coveredBy(const CubeCall& call) {
  const CubeOperand& tensor = call.operands[0];
  const int64_t count = call.values[0][0];
  return Walk::run(count > 0 ? byteCount(tensor.type, count) : std::max<int64_t>(1, tensor.bytesLeft()));
}

void readTensor(CubeState& state, const CubeOperand& tensor, const Walk& part) {
  const ByteWindow window = openOperand(state, tensor, part);
  requireUnwatched(state, tensor, part, &WatchParams::isScalarRead);
  requireDefined(tensor, window, 0, part.pieceBytes);
}

void writeTensor(CubeState& state, const CubeOperand& tensor, const Walk& part) {
  const ByteWindow window = openOperand(state, tensor, part, Use::Write);
  requireUnwatched(state, tensor, part, &WatchParams::isScalarWrite);
  fillWithCubeData({window.data(0), static_cast<size_t>(part.pieceBytes)}, tensor.type,
                   static_cast<uint64_t>(tensor.offset));
  window.mark(0, part.pieceBytes, true);
}

}  // namespace

bool CubeCall::usesUnitFlag() const {
  if (op == CubeOp::Fixpipe) {
    return params<FixpipeParams>().unitFlag != 0;
  }
  if (op == CubeOp::FixpipeV220) {
    return params<FixpipeV220Params>().unitFlag != 0;
  }
  return (op == CubeOp::Mmad || op == CubeOp::MmadMx) && params<MmadParams>().unitFlag != 0;
}

int64_t CubeCall::copiedElements() const {
  if (values[0][0] >= 0) {
    return values[0][0];
  }
  const CubeOperand& to = operands[0];
  const CubeOperand& from = operands[1];
  const int64_t room = to.bytesLeft() * 8 / (to.space() == Space::BiasTable ? to.bits() : from.bits());
  // One element past the end is refused, as an empty copy would not be.
  return std::max<int64_t>(1, std::min(room, from.bytesLeft() * 8 / from.bits()));
}

std::optional<Atomic> atomicSetBy(CubeOp op) {
  constexpr std::array<std::pair<CubeOp, Atomic>, 4> kSetters{{{CubeOp::AtomicNone, Atomic::Store},
                                                               {CubeOp::AtomicAdd, Atomic::Add},
                                                               {CubeOp::AtomicMax, Atomic::Max},
                                                               {CubeOp::AtomicMin, Atomic::Min}}};
  for (const auto& [setter, atomic] : kSetters) {
    if (setter == op) {
      return atomic;
    }
  }
  return std::nullopt;
}

void execute(CubeState& state, const CubeCall& call) {
  requireWritable(state, call);
  const std::vector<CubeOperand>& x = call.operands;
  const FieldValues& values = call.values[0];
  switch (call.op) {
    case CubeOp::Load2d:
      return loadData(state, x[0], x[1], call.params<Load2dParams>());
    case CubeOp::Load2dV2:
      return loadData(state, x[0], x[1], call.params<Load2dV2Params>());
    case CubeOp::LoadMx:
      return loadDataMx(state, x[0], x[1], x[2], call.params<Load2dV2Params>(), call.params<LoadMxParams>(1));
    case CubeOp::Load3dV1:
      return loadData(state, x[0], x[1], call.params<Load3dV1Params>(), call.registerWrites());
    case CubeOp::LoadWithStride:
      requireChip(state, Chip::Ascend3510, "LoadDataWithStride");
      [[fallthrough]];
    case CubeOp::Load3dV2:
      return loadData(state, x[0], x[1], call.params<Load3dV2Params>(), call.registerWrites());
    case CubeOp::Load3dPro:
      return loadData(state, x[0], x[1], call.params<Load3dProParams>());
    case CubeOp::Transpose:
      return loadDataWithTranspose(state, x[0], x[1], call.params<TransposeParams>());
    case CubeOp::TransposeV2:
      return loadDataWithTranspose(state, x[0], x[1], call.params<TransposeV2Params>());
    case CubeOp::Mmad:
    case CubeOp::MmadMx:
      return mmad(state, {x[0], x[1], x[2], call.optionalOperand(3), call.op == CubeOp::MmadMx},
                  call.params<MmadParams>());
    case CubeOp::Fill:
      return initConstValue(state, x[0], call.params<FillParams>());
    case CubeOp::LoadImage:
      return loadImageToLocal(state, x[0], call.params<ImageParams>());
    case CubeOp::Copy:
      return dataCopy(state, x[0], x[1], call.copiedElements());
    case CubeOp::CopyBursts:
      return dataCopy(state, x[0], x[1], call.params<BurstParams>());
    case CubeOp::CopyToNz:
      return dataCopy(state, x[0], x[1], call.params<NdToNzParams>());
    case CubeOp::Fixpipe:
      return fixpipe(state, x[0], x[1], call.params<FixpipeParams>(), call.optionalOperand(2));
    case CubeOp::FixpipeV220:
      return fixpipe(state, x[0], x[1], call.params<FixpipeV220Params>(), call.values[1][0] != 0,
                     call.optionalOperand(2));
    case CubeOp::Read:
      return readTensor(state, x[0], coveredBy(call));
    case CubeOp::Write:
      return writeTensor(state, x[0], coveredBy(call));
    case CubeOp::SetFmatrix:
      return setFmatrix(state, call.params<FeatureMap>(), static_cast<FmatrixMode>(values[6]));
    case CubeOp::SetPadValue:
      state.registers.padValue = static_cast<uint32_t>(values[0]);
      return;
    case CubeOp::SetBoundary:
      return setLoadDataBoundary(state, values[0]);
    case CubeOp::SetRepeat:
    case CubeOp::SetRepeatWithStride:
      return setLoadDataRepeat(state, call.params<RepeatParams>());
    case CubeOp::SetAipp:
      return setAippFunctions(state, {x[0], call.optionalOperand(1), call.params<AippParams>()});
    case CubeOp::Watch:
      return checkLocalMemoryIa(state, call.params<WatchParams>());
    case CubeOp::SetHf32:
      state.registers.hf32 = {values[0] != 0, values[1] != 0};
      return;
    case CubeOp::AtomicNone:
    case CubeOp::AtomicAdd:
    case CubeOp::AtomicMax:
    case CubeOp::AtomicMin:
      state.registers.atomic = *atomicSetBy(call.op);
      return;
  }
}

std::optional<Caveat> caveatOf(Chip chip, const CubeCall& call) {
  if (call.op == CubeOp::Load3dV1) {
    return Caveat{"LoadData3DParamsV1", "only chips older than 2201 have LoadData3DParamsV1"};
  }
  if (call.op == CubeOp::Load2d && chip == Chip::Ascend3510) {
    const auto params = call.params<Load2dParams>();
    if (params.dstGap != 0 || (params.startIndex != 0 && params.srcStride != 1)) {
      return Caveat{"LoadData2DParams",
                    "on chip 3510 the vendor's manual and wrapper disagree about dstGap, and about startIndex with a "
                    "stride other than 1; kfcheck follows chip 2201"};
    }
  }
  if (call.op == CubeOp::Fill && call.params<FillParams>().blockNum == 0 &&
      call.params<FillParams>().repeatTimes != 0) {
    return Caveat{"blockNum", "with blockNum 0 this fills nothing; the two-argument constructor is for older chips"};
  }
  return std::nullopt;
}

}  // namespace kfcheck
