#include "harness/sim/model_client.h"

#include <bit>
#include <stdexcept>

#include "harness/reference/elements.h"
#include "harness/reference/intent.h"
#include "model/client/scm_client.h"

namespace kfcheck {

ModelClient::ModelClient(const Watched& watched, Transport& transport, CoreId id, uint64_t dataSeed)
    : scenario_(watched.scenario),
      endpoint_(watched.machine.core(id), transport, watched.protocol, scenario_.client),
      garbage_(scramble(dataSeed, ordinal(id))) {
  clients_.reserve(scenario_.objects.size());
  for (const ObjectDecl& object : scenario_.objects) {
    clients_.emplace_back(
        endpoint_, static_cast<InstanceId>(clients_.size()), object.signature,
        object.registersTiling ? std::optional(object.tiling.complete(object.signature)) : std::nullopt,
        scramble(garbage_++));
  }
}

void ModelClient::runKernel(const std::function<void()>& calls) {
  endpoint_.startUp();
  calls();
  endpoint_.quit();
}

bool ModelClient::callObject(const Call& call, const CallTensors& tensors) {
  MatmulClient& client = clients_[ordinal(call.object)];
  PendingRequest& pending = client.pending();
  const ObjectDecl& object = scenario_.object(call.object);
  switch (call.op) {
    case Op::Iterate:
      return client.iterate(call.sync(), call.flag(Param::PartialSum));
    case Op::IterateAll: {
      const bool fake = call.flag(Param::Fake) || followsSibling(scenario_, endpoint_.core().id(), call);
      client.iterateAll(tensors[0], {call.sync(), call.writeMode(), call.flag(Param::Wait), fake});
      break;
    }
    case Op::WaitIterateAll:
    case Op::WaitIterateBatch:
      client.waitForRequest();
      break;
    case Op::GetTensorC:
      client.getTensorC(tensors[0], call.sync(), call.writeMode());
      break;
    case Op::GetTensorCAndCopy:
      client.getTensorC(tensors[0], tensors[1], call.sync(), call.writeMode());
      break;
    case Op::GetTensorCInWorkspace:
      client.fetchTile(std::nullopt);
      break;
    case Op::AsyncGetTensorC:
      client.fetchTile(tensors[0]);
      break;
    case Op::WaitGetTensorC:     // Inbound copies are done when they are issued.
    case Op::SetLocalWorkspace:  // Only the SSBuffer transport converts operands in UB.
      break;
    case Op::End:
      client.end();
      break;
    case Op::IterateBatch:
      client.iterateBatch(tensors[0], call.batch());
      break;
    case Op::IterateNBatch:
      client.iterateNBatch(call.uint32(Param::BatchLoop), call.batch());
      break;
    case Op::GetBatchTensorC:
    case Op::GetBatchTensorCInWorkspace:
      client.fetchBatch(call.op == Op::GetBatchTensorC ? std::optional(tensors[0]) : std::nullopt, call.batch().counts);
      break;
    case Op::Conv3DForward:
      postPayload(client, call, Payload::ConvForward);
      break;
    case Op::Conv3DBackpropInput:
      postPayload(client, call, Payload::ConvBackpropInput);
      break;
    case Op::Conv3DBackpropFilter:
      postPayload(client, call, Payload::ConvBackpropFilter);
      break;
    case Op::Init:
      client.init(call.tiling(object));
      break;
    case Op::SetOrgShapeMnk:
    case Op::SetOrgShape:
      pending.postOrgShape(call.orgShape());
      break;
    case Op::SetSingleShape:
    case Op::SetTail:
      client.setTail(call.tail());
      break;
    case Op::SetTensorA:
    case Op::SetTensorB:
      pending.setTensor(call.inputRole(), tensors[0], call.flag(Param::Transpose));
      break;
    case Op::SetScalarA:
    case Op::SetScalarB:
      pending.setScalar(call.inputRole(),
                        static_cast<uint64_t>(encode(object.signature.a.element, std::bit_cast<double>(call.word()))));
      break;
    case Op::SetTensorAWithCopy:
    case Op::SetTensorBWithCopy:
      pending.setTensorWithCopy(call.inputRole(), tensors[0], tensors[1], call.flag(Param::Transpose));
      break;
    case Op::SetBias:
      pending.setBias(tensors[0]);
      break;
    case Op::DisableBias:
      pending.disableBias();
      break;
    case Op::SetQuantScalar:
      pending.setQuantScalar(call.word());
      break;
    case Op::SetQuantVector:
      pending.setQuantVector(tensors[0]);
      break;
    case Op::SetHf32:
      pending.postHf32(call.hf32());
      break;
    case Op::SetSelfDefineData:
      pending.setSelfDefineData(call.word());
      break;
    case Op::SetUserDefInfo:
      pending.postUserDefInfo(call.word());
      break;
    case Op::SetWorkspace:
      client.setWorkspace(tensors[0].address);
      break;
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
      throw std::logic_error("the call belongs to no object");
  }
  return false;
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
