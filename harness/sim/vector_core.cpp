#include "harness/sim/vector_core.h"

#include <bit>

#include "harness/reference/copies.h"
#include "harness/scenario/raw_fields.h"
#include "model/client/user_flags.h"

namespace kfcheck {

VectorCore::VectorCore(const Watched& watched, Checkers& checkers, TensorStore& tensors, CoreId id, Client& client)
    : scenario_(watched.scenario),
      wire_(watched.wire),
      cube_(watched.cube),
      checkers_(checkers),
      tensors_(tensors),
      core_(watched.machine.core(id)),
      client_(client) {}

void VectorCore::run() {
  client_.runKernel([this] {
    checkers_.liveness().enter(core_.id(), CorePhase::Running);
    runProgram();
    checkers_.liveness().enter(core_.id(), CorePhase::Quitting);
  });
}

void VectorCore::runProgram() {
  const CoreId id = core_.id();
  Intent intent(scenario_, tensors_.plan().types.positions, id, tensors_.plan().dialect);
  const std::optional<int> endless = interpret(scenario_, id, [&](const Call& call) {
    const Effect effect = intent.apply(call);
    checkers_.onCall(id, call, effect);
    const bool more = execute(call);
    checkers_.onReturn(id, call, effect);
    return IterateResult{more, intent.object(call.object).run.results};
  });
  if (endless) {
    checkers_.liveness().reportEndlessLoop(id, *endless);
    core_.halt();
  }
  for (size_t object = 0; object < scenario_.objects.size(); ++object) {
    if (const Run& run = intent.object(static_cast<InstanceId>(object)).run;
        run.kind == Run::Kind::SyncTiles && !run.ended) {
      cube_.leftRunOpen[ordinal(id)] = true;
    }
  }
}

bool VectorCore::execute(const Call& call) {
  const EventId flag = eventId(call.uint32(Param::Id));
  const auto mode = static_cast<FlagMode>(call[Param::Mode]);
  switch (call.op) {
    case Op::Read:         // The oracle does the looking.
    case Op::PipeBarrier:  // A core's own copies are done when they are issued. The rules see that flags pair up.
    case Op::SetFlag:
    case Op::WaitFlag:
      break;
    case Op::Write:
      tensors_.fillAfresh(call, core_.id());
      break;
    case Op::CrossCoreSetFlag:
      // Mode 4 has counters of its own, which a cube core that serves matmul objects never looks at.
      if (mode != FlagMode::CubeAndOneVectorCore) {
        crossCoreSetFlag(core_, flag,
                         mode == FlagMode::CubeAndVectorCores ? Audience::CubeCore : Audience::VectorCores);
      }
      break;
    case Op::CrossCoreWaitFlag:
      core_.waitEvent(flag);
      break;
    case Op::SyncAll:
      if (call.flag(Param::Mode)) {
        syncAll(core_);
      } else {
        syncAllWithCube(core_);
      }
      break;
    case Op::PostRaw:
      postRaw(call);
      break;
    case Op::DataCopy:
    case Op::DataCopyBlocks:
    case Op::DataCopyNdToNz:
      copy(call);
      break;
    case Op::Init:
    case Op::SetOrgShapeMnk:
    case Op::SetOrgShape:
    case Op::SetSingleShape:
    case Op::SetTail:
    case Op::SetTensorA:
    case Op::SetTensorB:
    case Op::SetScalarA:
    case Op::SetScalarB:
    case Op::SetTensorAWithCopy:
    case Op::SetTensorBWithCopy:
    case Op::SetTensorScaleA:
    case Op::SetTensorScaleB:
    case Op::SetBias:
    case Op::DisableBias:
    case Op::SetQuantScalar:
    case Op::SetQuantVector:
    case Op::SetHf32:
    case Op::SetSelfDefineData:
    case Op::SetUserDefInfo:
    case Op::SetWorkspace:
    case Op::SetLocalWorkspace:
    case Op::Iterate:
    case Op::IterateAll:
    case Op::WaitIterateAll:
    case Op::GetTensorC:
    case Op::GetTensorCAndCopy:
    case Op::GetTensorCInWorkspace:
    case Op::AsyncGetTensorC:
    case Op::WaitGetTensorC:
    case Op::End:
    case Op::IterateBatch:
    case Op::IterateNBatch:
    case Op::WaitIterateBatch:
    case Op::GetBatchTensorC:
    case Op::GetBatchTensorCInWorkspace:
    case Op::Conv3DForward:
    case Op::Conv3DBackpropInput:
    case Op::Conv3DBackpropFilter:
      return client_.callObject(call, tensors_.viewsOf(call, core_.id()));
  }
  return false;
}

void VectorCore::copy(const Call& call) {
  const Tensor to = tensorOf(call);
  // With the SSBuffer a vector core copies from UB into L1 itself, and the flags of its queue order that with the runs.
  if (to.position != Position::Tscm || (scenario_.launch.usesSsbuf() && tensorOf(call, 1).position == Position::Ub)) {
    tensors_.copy(call, core_.id());
  } else if (call.op == Op::DataCopyNdToNz) {
    client_.copyToTscm(to, tensorOf(call, 1), ndToNzCopyOf(call));
  } else if (call.op == Op::DataCopyBlocks) {
    client_.copyToTscm(to, tensorOf(call, 1), blockCopyOf(call));
  } else {
    const uint64_t bytes = bytesOf(to.type, tensors_.plan().copiedElements(call, core_.id()));
    client_.copyToTscm(to, tensorOf(call, 1), BlockCopy{.blockLen = static_cast<uint32_t>(bytes / kCopyBlockBytes)});
  }
}

void VectorCore::postRaw(const Call& call) {
  const uint32_t id = call.uint32(Param::Id);
  const FunctionCode function = id < kFunctionCount ? codeOf(wire_, static_cast<Function>(id)) : FunctionCode{id};
  Message message(wire_);
  message.setMark(Mark::None);
  for (const FieldValue& field : call.fields) {
    setRawField(message, field.field,
                field.tensor ? wireAddress(core_.machine(), tensors_.view({*field.tensor, 0}, core_.id())) +
                                   bytesOf(tensors_.plan().type({*field.tensor}), field.value)
                             : static_cast<uint64_t>(field.value));
  }
  client_.postRaw(message, function, static_cast<InstanceId>(call[Param::Instance]));
}

}  // namespace kfcheck
