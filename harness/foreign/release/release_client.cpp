#include "harness/foreign/release/release_client.h"

#include "harness/foreign/runtime/accesses.h"

namespace kfcheck {
namespace {

/// Where the result lies that the kernel may use once a call has returned.
std::optional<Position> awaitedBy(const Call& call, const CallTensors& tensors, const Scenario& scenario) {
  if (call.op == Op::WaitIterateAll) {
    return scenario.object(call.object).signature.c.position;
  }
  const bool namesResult = call.op == Op::IterateAll || call.op == Op::IterateBatch || call.op == Op::GetTensorC;
  return namesResult && call.sync() == Sync::Yes ? std::optional(tensors[0].position) : std::nullopt;
}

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

/// With the SSBuffer it is the run that copies an input, and the kernel that must order its vector work before it.
bool stagesInput(const Call& call, const CallTensors& tensors, const Scenario& scenario) {
  const bool setsInput = call.op == Op::SetTensorA || call.op == Op::SetTensorB || call.op == Op::SetBias;
  return setsInput && tensors[0].position == Position::Ub && !scenario.launch.usesSsbuf();
}

}  // namespace

ReleaseClient::ReleaseClient(const Watched& watched, const CompiledBuild& build, Transport& transport,
                             const Activation::Context& context, uint64_t dataSeed)
    : watched_(watched),
      kernel_(build.kernel(Side::Vector)),
      transport_(transport),
      context_(context),
      own_(context.shared.on(context.core.id())),
      arguments_(watched, own_.memory),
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

bool ReleaseClient::callObject(const Call& call, const CallTensors& tensors) {
  if (!clientMethodOf(call.op)) {
    postPayload(call);
    return false;
  }
  VectorObject& object = objects_[ordinal(call.object)];
  if (call.op == Op::SetLocalWorkspace) {
    object.localWorkspace = tensors[0].range();
  }
  own_.localWorkspace = object.localWorkspace;
  own_.pipes.forgetUsesOf(object.localWorkspace);
  const table::ClientCall arguments = arguments_.argumentsOf(call, tensors);
  own_.staging = stagedBy(call) ? std::optional(std::pair(call.object, *stagedBy(call))) : std::nullopt;
  own_.pipes.forgetOtherCore();
  if (stagesInput(call, tensors, watched_.scenario)) {
    own_.pipes.noteWorkOnTensor(hook::Pipe::Vector);
  }
  const uint64_t earlierFill = own_.pipes.lastWorkOnTensor(hook::Pipe::Mte2);
  Activation activation(contextOf(object));
  const bool more = activation.run([&] { return object.table->call(object.variable->bytes(), arguments); });
  const bool hasFilled = own_.pipes.lastWorkOnTensor(hook::Pipe::Mte2) != earlierFill && call.op != Op::AsyncGetTensorC;
  if ((hasFilled || call.op == Op::WaitGetTensorC) &&
      !own_.pipes.followsWorkOnTensor(hook::Pipe::Vector, hook::Pipe::Mte2)) {
    activation.report({Check::MemoryUnorderedCopy, "result in UB",
                       "The call returns while the vector unit may still overtake the copy of its result into UB."});
  }
  if (const std::optional<Position> result = awaitedBy(call, tensors, watched_.scenario); result == Position::Ub) {
    requireBehindFlag(activation, hook::Pipe::Vector, "the kernel's use of a result in UB");
  } else if (result == Position::Gm) {
    requireBehindFlag(activation, hook::Pipe::Mte2, "the kernel's copy of a result in GM");
  }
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
  Activation(context_).run([&, to = arguments_.argumentFor(destination), from = arguments_.argumentFor(source)] {
    kernel_.copyToTscm(to, from, 1, &copy, nullptr);
  });
}

void ReleaseClient::copyToTscm(const Tensor& destination, const Tensor& source, const NdToNzCopy& copy) {
  const auto elementBytes = static_cast<uint32_t>(bytesOf(source.type, 1));
  Activation(context_).run([&, to = arguments_.argumentFor(destination), from = arguments_.argumentFor(source)] {
    kernel_.copyToTscm(to, from, elementBytes, nullptr, &copy);
  });
}

void ReleaseClient::postRaw(Message message, FunctionCode function, InstanceId instance) {
  message.set(Field::Head, transport_.packHead(context_.core, function, instance));
  Activation(context_).run([&] { kernel_.post(message.bytes().data()); });
}

}  // namespace kfcheck
