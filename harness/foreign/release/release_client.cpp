#include "harness/foreign/release/release_client.h"

#include <algorithm>
#include <bit>

#include "harness/foreign/runtime/accesses.h"
#include "harness/reference/elements.h"
#include "harness/sim/arena.h"

namespace kfcheck {
namespace {

using ClientMethod = table::ClientCall::Method;

/// The operand whose bytes a call puts into the staging ring, if it reserves any.
std::optional<Role> stagedBy(const Call& call) {
  if (call.op == Op::SetTensorA || call.op == Op::SetTensorB) {
    return call.inputRole();
  }
  if (call.op == Op::Init) {
    return std::nullopt;
  }
  return call.op == Op::SetBias ? Role::Bias : Role::C;
}

}  // namespace

std::optional<ClientMethod> clientMethodOf(Op op) {
#define KFCHECK_SAME_NAME(name) std::pair(Op::name, ClientMethod::name)
  static constexpr std::array kMethods{KFCHECK_SAME_NAME(Init),
                                       KFCHECK_SAME_NAME(SetOrgShapeMnk),
                                       KFCHECK_SAME_NAME(SetOrgShape),
                                       KFCHECK_SAME_NAME(SetSingleShape),
                                       KFCHECK_SAME_NAME(SetTail),
                                       KFCHECK_SAME_NAME(SetTensorA),
                                       KFCHECK_SAME_NAME(SetTensorB),
                                       KFCHECK_SAME_NAME(SetScalarA),
                                       KFCHECK_SAME_NAME(SetScalarB),
                                       KFCHECK_SAME_NAME(SetTensorAWithCopy),
                                       KFCHECK_SAME_NAME(SetTensorBWithCopy),
                                       KFCHECK_SAME_NAME(SetBias),
                                       KFCHECK_SAME_NAME(DisableBias),
                                       KFCHECK_SAME_NAME(SetQuantScalar),
                                       KFCHECK_SAME_NAME(SetQuantVector),
                                       KFCHECK_SAME_NAME(SetHf32),
                                       KFCHECK_SAME_NAME(SetSelfDefineData),
                                       KFCHECK_SAME_NAME(SetUserDefInfo),
                                       KFCHECK_SAME_NAME(SetWorkspace),
                                       KFCHECK_SAME_NAME(SetLocalWorkspace),
                                       KFCHECK_SAME_NAME(Iterate),
                                       KFCHECK_SAME_NAME(IterateAll),
                                       KFCHECK_SAME_NAME(WaitIterateAll),
                                       KFCHECK_SAME_NAME(GetTensorC),
                                       KFCHECK_SAME_NAME(GetTensorCAndCopy),
                                       KFCHECK_SAME_NAME(GetTensorCInWorkspace),
                                       KFCHECK_SAME_NAME(AsyncGetTensorC),
                                       KFCHECK_SAME_NAME(WaitGetTensorC),
                                       KFCHECK_SAME_NAME(End),
                                       KFCHECK_SAME_NAME(IterateBatch),
                                       KFCHECK_SAME_NAME(IterateNBatch),
                                       KFCHECK_SAME_NAME(WaitIterateBatch),
                                       KFCHECK_SAME_NAME(GetBatchTensorC),
                                       KFCHECK_SAME_NAME(GetBatchTensorCInWorkspace)};
#undef KFCHECK_SAME_NAME
  const auto* found =
      std::find_if(kMethods.begin(), kMethods.end(), [&](const auto& entry) { return entry.first == op; });
  return found != kMethods.end() ? std::optional(found->second) : std::nullopt;
}

ReleaseClient::ReleaseClient(const Watched& watched, const CompiledBuild& build, Transport& transport,
                             const Activation::Context& context, uint64_t dataSeed)
    : watched_(watched),
      kernel_(build.kernel(Side::Vector)),
      transport_(transport),
      context_(context),
      own_(context.shared.on(context.core.id())),
      garbage_(scramble(dataSeed, ordinal(context.core.id()))) {
  for (const ObjectDecl& declared : watched.scenario.objects) {
    const table::Object& table = build.object(declared.signature, Side::Vector);
    const VectorObject& object =
        objects_.emplace_back(VectorObject{&table, &own_.memory.allocate(Variable::Kind::Client, table.bytes)});
    Activation(contextOf(object)).run([&] { table.construct(object.variable->bytes()); });
  }
}

Activation::Context ReleaseClient::contextOf(const VectorObject& object) const {
  Activation::Context context = context_;
  context.object = object.variable;
  return context;
}

void ReleaseClient::runKernel(const std::function<void()>& calls) {
  own_.runCalls = calls;
  own_.callObject = [this](const table::ObjectCall& call) {
    const VectorObject& object = objects_.at(call.object);
    return Activation(contextOf(object)).run([&] { return object.table->perform(object.variable->bytes(), call); });
  };
  const table::KernelArguments arguments = kernelArguments(watched_, own_.memory);
  Activation(context_).run([&] { kernel_.run(arguments); });
}

table::TensorArgument ReleaseClient::argumentFor(const Tensor& tensor) const {
  using Memory = table::TensorArgument::Memory;
  table::TensorArgument argument{Memory::Gm, wireAddress(watched_.machine, tensor),
                                 static_cast<uint64_t>(tensor.elements), static_cast<uint32_t>(tensor.range().bytes)};
  if (tensor.position == Position::Ub) {
    argument.memory = Memory::Ub;
    argument.address = kUbTensorsOffset + (tensor.address - Arena::kUbTensors.begin);
    // TPipe hands out whole blocks.
    argument.bytes = roundUp<uint32_t>(argument.bytes, kCopyBlockBytes);
  } else if (tensor.position == Position::Tscm) {
    argument.memory = Memory::L1;
  }
  return argument;
}

table::ClientCall ReleaseClient::argumentsOf(const Call& call, const CallTensors& tensors) {
  const ObjectDecl& declared = watched_.scenario.object(call.object);
  table::ClientCall arguments{.method = *clientMethodOf(call.op),
                              .tensors = {argumentFor(tensors[0]), argumentFor(tensors[1])},
                              .word = call.word(),
                              .m = call.int32(Param::M),
                              .n = call.int32(Param::N),
                              .k = call.int32(Param::K),
                              .kb = call.int32(Param::Kb),
                              .kc = call.int32(Param::Kc),
                              .mode = call.int32(Param::Mode),
                              .loops = call.uint32(Param::BatchLoop),
                              .batchA = call.uint32(Param::BatchA),
                              .batchB = call.uint32(Param::BatchB),
                              .strideA = call.uint32(Param::StrideA),
                              .strideB = call.uint32(Param::StrideB),
                              .strideC = call.uint32(Param::StrideC),
                              .height = call.uint32(Param::Rows),
                              .width = call.uint32(Param::Length),
                              .sourceGap = call.uint32(Param::SourceStride),
                              .destinationGap = call.uint32(Param::DestinationStride),
                              .atomic = static_cast<uint8_t>(call[Param::Atomic]),
                              .sync = call.flag(Param::Sync),
                              .wait = call.flag(Param::Wait),
                              .sequential = call.flag(Param::Sequential),
                              .partialSum = call.flag(Param::PartialSum),
                              .fake = call.flag(Param::Fake),
                              .transpose = call.flag(Param::Transpose),
                              .enable = call.flag(Param::Enable),
                              .pad = call.flag(Param::Pad)};
  if (call.op == Op::SetScalarA || call.op == Op::SetScalarB) {
    arguments.word = static_cast<uint64_t>(encode(declared.signature.a.element, std::bit_cast<double>(call.word())));
  } else if (call.op == Op::Init) {
    Tiling*& tiling = objects_[ordinal(call.object)].lastInit;
    tiling = tiling != nullptr ? tiling : own_.memory.lend({});
    *tiling = call.tiling(declared);
    arguments.tiling = tiling;
  }
  return arguments;
}

bool ReleaseClient::callObject(const Call& call, const CallTensors& tensors) {
  if (!clientMethodOf(call.op)) {
    postPayload(call);
    return false;
  }
  const VectorObject& object = objects_[ordinal(call.object)];
  const table::ClientCall arguments = argumentsOf(call, tensors);
  own_.staging = stagedBy(call) ? std::optional(std::pair(call.object, *stagedBy(call))) : std::nullopt;
  const bool more =
      Activation(contextOf(object)).run([&] { return object.table->call(object.variable->bytes(), arguments); });
  own_.staging.reset();
  return more;
}

// No release has a client for the convolution messages in its KFC layer, so they go through the endpoint alone.
void ReleaseClient::postPayload(const Call& call) {
  const auto function = static_cast<Function>(ordinal(Function::ConvIterate) + call.uint32(Param::Id));
  const auto payload =
      static_cast<Payload>(ordinal(Payload::ConvForward) + ordinal(call.op) - ordinal(Op::Conv3DForward));
  if (const FunctionCode code = codeOf(watched_.wire, function); code != FunctionCode::Absent) {
    Message message(watched_.wire);
    message.setMark(Mark::None);
    for (std::byte& byte : message.payload(payload)) {
      byte = static_cast<std::byte>(scramble(garbage_++));
    }
    postRaw(message, code, call.object);
  }
}

void ReleaseClient::copyToTscm(const Tensor& destination, const Tensor& source, const BlockCopy& copy) {
  Activation(context_).run([&, to = argumentFor(destination), from = argumentFor(source)] {
    kernel_.copyToTscm(to, from, 1, &copy, nullptr);
  });
}

void ReleaseClient::copyToTscm(const Tensor& destination, const Tensor& source, const NdToNzCopy& copy) {
  const auto elementBytes = static_cast<uint32_t>(bytesOf(source.type, 1));
  Activation(context_).run([&, to = argumentFor(destination), from = argumentFor(source)] {
    kernel_.copyToTscm(to, from, elementBytes, nullptr, &copy);
  });
}

void ReleaseClient::postRaw(Message message, FunctionCode function, InstanceId instance) {
  message.set(Field::Head, transport_.packHead(context_.core, function, instance));
  Activation(context_).run([&] { kernel_.post(message.bytes().data()); });
}

}  // namespace kfcheck
