#include "harness/foreign/release/release_kernel.h"

#include "harness/foreign/release/release_client.h"
#include "harness/foreign/runtime/accesses.h"
#include "harness/sim/dual_master_kernel.h"

namespace kfcheck {

ReleaseKernel::ReleaseKernel(const Watched& watched, const CompiledBuild& build, ReleaseHardware hardware,
                             Transport& transport, ForeignCase& shared, const RunSettings& settings)
    : watched_(watched),
      build_(build),
      transport_(transport),
      shared_(shared),
      dataSeed_(settings.dataSeed),
      vectorUnit_(hardware.vectorUnit.attachTo(watched)),
      cubeUnit_(hardware.cubeUnit != nullptr ? hardware.cubeUnit->attachTo(watched) : nullptr) {
  if (watched.scenario.postsRawMessages()) {
    guard_.emplace(watched, settings);
  }
}

std::unique_ptr<Client> ReleaseKernel::makeClient(CoreId core) {
  return std::make_unique<ReleaseClient>(watched_, build_, transport_,
                                         Activation::Context::on(shared_, watched_.machine.core(core)), dataSeed_);
}

void ReleaseKernel::runCube() {
  placeObjects();
  for (size_t index = 0; index < objects_.size(); ++index) {
    construct(objects_[index], watched_.scenario.objects[index]);
  }
  ForeignCore& own = shared_.on(CoreId::Aic);
  own.callObject = [this](const table::ObjectCall& call) { return callService(call); };
  own.runCalls = [this] {
    if (watched_.scenario.isDualMaster()) {
      makeCallsItself();
      return;
    }
    // A registration that does not return on the cube core would run the vector cores' program there.
    watched_.reportHere(CoreId::Aic, {Check::QueueInterface, "registration",
                                      "The cube core goes on past the registration, into the kernel's own code."});
  };
  const table::KernelArguments arguments = kernelArguments(watched_, own.memory);
  Activation(Activation::Context::on(shared_, watched_.cube.core)).run([&] {
    build_.kernel(Side::Cube).run(arguments);
  });
}

void ReleaseKernel::makeCallsItself() {
  CallArguments arguments(watched_, shared_.on(CoreId::Aic).memory);
  makeCallsOnCube(watched_, [&](const Call& call, const CallTensors& tensors) {
    const CubeObject& object = objects_[ordinal(call.object)];
    Activation::Context context = Activation::Context::on(shared_, watched_.cube.core);
    context.engine = object.engines.front();
    context.object = object.variable;
    const table::ClientCall given = arguments.argumentsOf(call, tensors);
    Activation(context).run([&] { object.table->call(object.self, given); });
  });
}

void ReleaseKernel::placeObjects() {
  PrivateMemory& memory = shared_.on(CoreId::Aic).memory;
  uint64_t bytes = 0;
  for (const ObjectDecl& declared : watched_.scenario.objects) {
    const table::Object& table = build_.object(declared.signature, Side::Cube);
    objects_.push_back({.table = &table, .engines = std::vector<Engine*>(table.services)});
    bytes += roundUp<uint64_t>(table.bytes, kCacheLineBytes);
  }
  // A release's engines keep their ibShare cache in one of the objects, and copy members that they have not set.
  Variable* common = cubeUnit_ ? &memory.allocate(Variable::Kind::Client, bytes) : nullptr;
  uint64_t offset = 0;
  for (CubeObject& object : objects_) {
    object.variable = common != nullptr ? common : &memory.allocate(Variable::Kind::Service, object.table->bytes);
    object.self = object.variable->bytes() + (common != nullptr ? offset : 0);
    offset += roundUp<uint64_t>(object.table->bytes, kCacheLineBytes);
  }
}

void ReleaseKernel::construct(CubeObject& object, const ObjectDecl& declared) {
  for (size_t service = 0; service < object.engines.size() && !cubeUnit_; ++service) {
    object.engines[service] = &engines_.emplace_back(watched_.cube, declared.signature);
    engineMade(engines_.back());
    if (declared.signature.config.isStatic) {
      shared_.staticTilings[&engines_.back()] = *declared.firstTiling();
    }
  }
  Activation::Context context = Activation::Context::on(shared_, watched_.cube.core);
  context.engine = object.engines.front();
  context.object = object.variable;
  Activation(context).run([&] { object.table->construct(object.self); });
}

uint64_t ReleaseKernel::callService(const table::ObjectCall& call) {
  Activation::Context context = Activation::Context::on(shared_, watched_.cube.core);
  if (call.object >= objects_.size() || call.service >= objects_[call.object].engines.size()) {
    Activation(context).halt(
        {Check::MemoryOutOfBounds, "service", "The dispatcher calls a service that the object does not have."});
  }
  const CubeObject& object = objects_[call.object];
  context.engine = object.engines[call.service];
  context.object = object.variable;
  if (call.method == table::ObjectCall::Method::Process) {
    return process(context, object, call);
  }
  return Activation(context).run([&] { return object.table->perform(object.self, call); });
}

uint64_t ReleaseKernel::process(const Activation::Context& context, const CubeObject& object,
                                const table::ObjectCall& call) {
  const Address slot = machineAddress(watched_.machine, hostRange(call.message, 0).begin);
  watched_.protocol.serviceEntered(slot);
  if (context.engine != nullptr) {
    forgetSettingSites(*context.engine);
  }
  uint64_t movesOn = 1;
  const auto serve = [&] {
    movesOn = Activation(context).run([&] { return object.table->perform(object.self, call); });
  };
  if (!guard_) {
    serve();
  } else if (!guard_->serve(*context.engine, slot, FunctionCode{call.function}, serve)) {
    watched_.protocol.refused(CoreId::Aiv0, Refusal::BadAddress);
  }
  watched_.protocol.serviceLeft();
  shared_.on(CoreId::Aic).pipes.forgetOtherCore();
  return movesOn;
}

}  // namespace kfcheck
