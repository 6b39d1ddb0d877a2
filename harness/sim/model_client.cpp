#include "harness/sim/model_client.h"

#include <bit>
#include <stdexcept>

#include <algorithm>
#include "harness/reference/elements.h"
#include "harness/reference/intent.h"
#include "model/client/scm_client.h"

namespace kfcheck {

ModelClient::ModelClient(const Watched& watched, Transport& transport, CoreId id, uint64_t dataSeed)
    : scenario_(watched.scenario),
      endpoint_(watched.machine.core(id), transport, watched.protocol, scenario_.client,
                watched.tensors.plan().dialect),
      garbage_(scramble(dataSeed, ordinal(id))) {
  clients_.reserve(scenario_.objects.size());
  for (const ObjectDecl& object : scenario_.objects) {
    clients_.emplace_back(endpoint_, static_cast<InstanceId>(clients_.size()), object.signature, object.firstTiling(),
                          scramble(garbage_++));
  }
}

void ModelClient::runKernel(const std::function<void()>& calls) {
  endpoint_.startUp(std::all_of(scenario_.objects.begin(), scenario_.objects.end(),
                                [](const ObjectDecl& object) { return object.signature.sharesBothInputs(); }));
  calls();
  endpoint_.quit();
}

bool ModelClient::callObject(const Call& call, const CallTensors& tensors) {
  if (call.op == Op::Iterate) {
    return clients_[ordinal(call.object)].iterate(call.sync(), call.flag(Param::PartialSum));
  }
  callForEffect(call, tensors);
  return false;
}

void ModelClient::callForEffect(const Call& call, const CallTensors& tensors) {
  MatmulClient& client = clients_[ordinal(call.object)];
  PendingRequest& pending = client.pending();
  const ObjectDecl& object = scenario_.object(call.object);
  switch (call.op) {
    case Op::IterateAll: {
      const Dialect dialect = endpoint_.dialect();
      const bool onlyTakesTurn =
          dialect.bothShared == BothShared::InTurns && followsSibling(scenario_, dialect, endpoint_.core().id(), call);
      const bool fake = call.flag(Param::Fake) || onlyTakesTurn;
      return client.iterateAll(tensors[0], {call.sync(), call.writeMode(), call.flag(Param::Wait), fake});
    }
    case Op::WaitIterateAll:
    case Op::WaitIterateBatch:
      return client.waitForRequest();
    case Op::GetTensorC:
      return client.getTensorC(tensors[0], call.sync(), call.writeMode());
    case Op::GetTensorCAndCopy:
      return client.getTensorC(tensors[0], tensors[1], call.sync(), call.writeMode());
    case Op::GetTensorCInWorkspace:
      return client.fetchTile(std::nullopt);
    case Op::AsyncGetTensorC:
      return client.fetchTile(tensors[0]);
    case Op::WaitGetTensorC:     // Inbound copies are done when they are issued.
    case Op::SetLocalWorkspace:  // This client converts its inputs on their way, and needs no room for it.
      return;
    case Op::End:
      return client.end();
    case Op::IterateBatch:
      return client.iterateBatch(tensors[0], call.batch());
    case Op::IterateNBatch:
      return client.iterateNBatch(call.uint32(Param::BatchLoop), call.batch());
    case Op::GetBatchTensorC:
    case Op::GetBatchTensorCInWorkspace:
      return client.fetchBatch(call.op == Op::GetBatchTensorC ? std::optional(tensors[0]) : std::nullopt,
                               call.batch().counts);
    case Op::Conv3DForward:
      return postPayload(client, call, Payload::ConvForward);
    case Op::Conv3DBackpropInput:
      return postPayload(client, call, Payload::ConvBackpropInput);
    case Op::Conv3DBackpropFilter:
      return postPayload(client, call, Payload::ConvBackpropFilter);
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
      return pending.setTensor(call.inputRole(), tensors[0], call.flag(Param::Transpose));
    case Op::SetScalarA:
    case Op::SetScalarB:
      return pending.setScalar(call.inputRole(), static_cast<uint64_t>(encode(object.signature.a.element,
                                                                              std::bit_cast<double>(call.word()))));
    case Op::SetTensorAWithCopy:
    case Op::SetTensorBWithCopy:
      return pending.setTensorWithCopy(call.inputRole(), tensors[0], tensors[1], call.flag(Param::Transpose));
    case Op::SetTensorScaleA:
    case Op::SetTensorScaleB:
      return pending.setScale(call.inputRole(), tensors[0], call.flag(Param::Transpose));
    case Op::SetBias:
      return pending.setBias(tensors[0]);
    case Op::DisableBias:
      return pending.disableBias();
    case Op::SetQuantScalar:
      return pending.setQuantScalar(call.word());
    case Op::SetQuantVector:
      return pending.setQuantVector(tensors[0]);
    case Op::SetHf32:
      return pending.postHf32(call.hf32());
    case Op::SetSelfDefineData:
      return pending.setSelfDefineData(call.word());
    case Op::SetUserDefInfo:
      return pending.postUserDefInfo(call.word());
    case Op::SetWorkspace:
      return client.setWorkspace(tensors[0].address);
    case Op::Iterate:
    case Op::Read:
    case Op::Write:
    case Op::DataCopy:
    case Op::DataCopyBlocks:
    case Op::DataCopyNdToNz:
    case Op::CrossCoreSetFlag:
    case Op::CrossCoreWaitFlag:
    case Op::SyncAll:
    case Op::PipeBarrier:
    case Op::SetFlag:
    case Op::WaitFlag:
    case Op::PostRaw:
      throw std::logic_error("the call has a result, or belongs to no object");
  }
}

void ModelClient::postPayload(MatmulClient& client, const Call& call, Payload payload) {
  const auto function = static_cast<Function>(ordinal(Function::ConvIterate) + call.uint32(Param::Id));
  if (codeOf(endpoint_.transport().wire(), function) != FunctionCode::Absent) {
    client.pending().postPayload(function, payload, garbage_++);
  }
}

void ModelClient::copyToTscm(const Tensor& destination, const Tensor& source, const BlockCopy& copy) {
  kfcheck::copyToTscm(endpoint_, destination, source, copy);
}

void ModelClient::copyToTscm(const Tensor& destination, const Tensor& source, const NdToNzCopy& copy) {
  kfcheck::copyToTscm(endpoint_, destination, source, copy);
}

void ModelClient::postRaw(Message message, FunctionCode function, InstanceId instance) {
  message.set(Field::Head, endpoint_.transport().packHead(endpoint_.core(), function, instance));
  endpoint_.postRaw(message);
}

}  // namespace kfcheck
