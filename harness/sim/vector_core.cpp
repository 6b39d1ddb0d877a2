#include "harness/sim/vector_core.h"

#include <bit>

#include "harness/reference/copies.h"
#include "model/client/user_flags.h"

namespace kfcheck {

VectorCore::VectorCore(const Watched& watched, Checkers& checkers, TensorStore& tensors, CoreId id, Client& client)
    : scenario_(watched.scenario),
      wire_(watched.wire),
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
  Intent intent(scenario_, tensors_.plan().types.positions);
  const std::optional<int> endless = interpret(scenario_, id, [&](const Call& call) {
    const Effect effect = intent.apply(call);
    checkers_.onCall(id, call, effect);
    bool more = false;
    if (specOf(call.op).onObject()) {
      more = client_.callObject(call, tensorsOf(call));
    } else {
      callStatement(call);
    }
    checkers_.onReturn(id, call, effect);
    return IterateResult{more, intent.object(call.object).run.results};
  });
  if (endless) {
    checkers_.liveness().reportEndlessLoop(id, *endless);
    core_.halt();
  }
}

CallTensors VectorCore::tensorsOf(const Call& call) const {
  CallTensors tensors{};
  for (size_t i = 0; i < specOf(call.op).tensors.size(); ++i) {
    tensors[i] = tensorOf(call, i);
  }
  return tensors;
}

void VectorCore::callStatement(const Call& call) {
  const EventId flag = eventId(call.uint32(Param::Id));
  switch (call.op) {
    case Op::Read:  // The oracle does the looking.
      return;
    case Op::Write:
      return tensors_.fillAfresh(call.tensors[0], core_.id());
    case Op::CrossCoreSetFlag:
      return crossCoreSetFlag(core_, flag, call[Param::Mode] == 2 ? Audience::CubeCore : Audience::VectorCores);
    case Op::CrossCoreWaitFlag:
      return core_.waitEvent(flag);
    case Op::SyncAll:
      return syncAll(core_);
    case Op::PostRaw:
      return postRaw(call);
    default:
      return copy(call);
  }
}

void VectorCore::copy(const Call& call) {
  const Tensor to = tensorOf(call);
  if (to.position != Position::Tscm) {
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
    message.set(static_cast<Field>(field.field),
                field.tensor ? wireAddress(core_.machine(), tensors_.view({*field.tensor, 0}, core_.id())) +
                                   bytesOf(tensors_.plan().type({*field.tensor}), field.value)
                             : static_cast<uint64_t>(field.value));
  }
  client_.postRaw(message, function, static_cast<InstanceId>(call[Param::Instance]));
}

}  // namespace kfcheck
