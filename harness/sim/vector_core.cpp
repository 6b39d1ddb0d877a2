#include "harness/sim/vector_core.h"

#include <bit>

#include "harness/reference/copies.h"
#include "harness/reference/elements.h"
#include "model/client/scm_client.h"
#include "model/client/user_flags.h"

namespace kfcheck {

VectorCore::VectorCore(const Watched& watched, Checkers& checkers, TensorStore& tensors, Transport& transport,
                       CoreId id, uint64_t dataSeed)
    : scenario_(watched.scenario),
      checkers_(checkers),
      tensors_(tensors),
      core_(watched.machine.core(id)),
      endpoint_(core_, transport, watched.protocol, scenario_.client),
      garbage_(scramble(dataSeed, ordinal(id))) {
  clients_.reserve(scenario_.objects.size());
  for (const ObjectDecl& object : scenario_.objects) {
    clients_.emplace_back(
        endpoint_, static_cast<InstanceId>(clients_.size()), object.signature,
        object.registersTiling ? std::optional(object.tiling.complete(object.signature)) : std::nullopt,
        scramble(garbage_++));
  }
}

void VectorCore::run() {
  const CoreId id = core_.id();
  endpoint_.startUp();
  checkers_.liveness().enter(id, CorePhase::Running);

  Intent intent(scenario_, tensors_.plan().types.positions);
  const std::optional<int> endless = interpret(scenario_, id, [&](const Call& call) {
    const Effect effect = intent.apply(call);
    checkers_.onCall(id, call, effect);
    bool more = false;
    specOf(call.op).onObject() ? void(more = callObject(call)) : callStatement(call);
    checkers_.onReturn(id, call, effect);
    return IterateResult{more, intent.object(call.object).run.results};
  });
  if (endless) {
    checkers_.liveness().reportEndlessLoop(id, *endless);
    core_.halt();
  }

  checkers_.liveness().enter(id, CorePhase::Quitting);
  endpoint_.quit();
}

bool VectorCore::callObject(const Call& call) {
  MatmulClient& client = clients_[ordinal(call.object)];
  switch (call.op) {
    case Op::Iterate:
      return client.iterate(call.sync(), call.flag(Param::PartialSum));
    case Op::IterateAll:
      client.iterateAll(tensorOf(call),
                        {call.sync(), call.writeMode(), call.flag(Param::Wait), call.flag(Param::Fake)});
      break;
    case Op::WaitIterateAll:
    case Op::WaitIterateBatch:
      client.waitForRequest();
      break;
    case Op::GetTensorC:
      client.getTensorC(tensorOf(call), call.sync(), call.writeMode());
      break;
    case Op::GetTensorCAndCopy:
      client.getTensorC(tensorOf(call), tensorOf(call, 1), call.sync(), call.writeMode());
      break;
    case Op::GetTensorCInWorkspace:
      client.fetchTile(std::nullopt);
      break;
    case Op::AsyncGetTensorC:
      client.fetchTile(tensorOf(call));
      break;
    case Op::WaitGetTensorC:  // Inbound copies are done when they are issued.
      break;
    case Op::End:
      client.end();
      break;
    case Op::IterateBatch:
      client.iterateBatch(tensorOf(call), call.batch());
      break;
    case Op::IterateNBatch:
      client.iterateNBatch(call.uint32(Param::BatchLoop), call.batch());
      break;
    case Op::GetBatchTensorC:
    case Op::GetBatchTensorCInWorkspace:
      client.fetchBatch(call.op == Op::GetBatchTensorC ? std::optional(tensorOf(call)) : std::nullopt,
                        call.batch().counts, call.flag(Param::Sequential));
      break;
    case Op::Conv3DForward:
    case Op::Conv3DBackpropInput:
    case Op::Conv3DBackpropFilter: {
      const auto function = static_cast<Function>(ordinal(Function::ConvIterate) + call.uint32(Param::Id));
      const auto payload =
          static_cast<Payload>(ordinal(Payload::ConvForward) + ordinal(call.op) - ordinal(Op::Conv3DForward));
      if (codeOf(endpoint_.transport().wire(), function) != FunctionCode::Absent) {
        client.pending().postPayload(function, payload, garbage_++);
      }
      break;
    }
    default:
      callSetter(client, call);
  }
  return false;
}

void VectorCore::callSetter(MatmulClient& client, const Call& call) {
  PendingRequest& pending = client.pending();
  const ObjectDecl& object = scenario_.object(call.object);
  switch (call.op) {
    case Op::Init:
      return client.init(call.tiling(object));
    case Op::SetOrgShapeMnk:
    case Op::SetOrgShape:
      return pending.postOrgShape(call.orgShape());
    case Op::SetSingleShape:
    case Op::SetTail:
      return client.setTail(call.tail());
    case Op::SetTensorA:
    case Op::SetTensorB:
      return pending.setTensor(call.inputRole(), tensorOf(call), call.flag(Param::Transpose));
    case Op::SetScalarA:
    case Op::SetScalarB:
      return pending.setScalar(call.inputRole(), static_cast<uint64_t>(encode(object.signature.a.element,
                                                                              std::bit_cast<double>(call.word()))));
    case Op::SetTensorAWithCopy:
    case Op::SetTensorBWithCopy:
      return pending.setTensorWithCopy(call.inputRole(), tensorOf(call), tensorOf(call, 1),
                                       call.flag(Param::Transpose));
    case Op::SetBias:
      return pending.setBias(tensorOf(call));
    case Op::DisableBias:
      return pending.disableBias();
    case Op::SetQuantScalar:
      return pending.setQuantScalar(call.word());
    case Op::SetQuantVector:
      return pending.setQuantVector(tensorOf(call));
    case Op::SetHf32:
      return pending.postHf32(call.hf32());
    case Op::SetSelfDefineData:
      return pending.setSelfDefineData(call.word());
    case Op::SetUserDefInfo:
      return pending.postUserDefInfo(call.word());
    default:
      return client.setWorkspace(tensorOf(call).address);
  }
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
    copyToTscm(endpoint_, to, tensorOf(call, 1), ndToNzCopyOf(call));
  } else if (call.op == Op::DataCopyBlocks) {
    copyToTscm(endpoint_, to, tensorOf(call, 1), blockCopyOf(call));
  } else {
    const uint64_t bytes = bytesOf(to.type, tensors_.plan().copiedElements(call, core_.id()));
    copyToTscm(endpoint_, to, tensorOf(call, 1), BlockCopy{.blockLen = static_cast<uint32_t>(bytes / kCopyBlockBytes)});
  }
}

void VectorCore::postRaw(const Call& call) {
  Transport& transport = endpoint_.transport();
  const uint32_t id = call.uint32(Param::Id);
  const FunctionCode function =
      id < kFunctionCount ? codeOf(transport.wire(), static_cast<Function>(id)) : FunctionCode{id};
  Message message(transport.wire());
  message.setMark(Mark::None);
  for (const FieldValue& field : call.fields) {
    message.set(static_cast<Field>(field.field),
                field.tensor ? endpoint_.wireAddress(tensors_.view({*field.tensor, 0}, core_.id())) +
                                   bytesOf(tensors_.plan().type({*field.tensor}), field.value)
                             : static_cast<uint64_t>(field.value));
  }
  message.set(Field::Head, transport.packHead(core_, function, static_cast<InstanceId>(call[Param::Instance])));
  endpoint_.postRaw(message);
}

}  // namespace kfcheck
