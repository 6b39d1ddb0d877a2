#include "harness/sim/dual_master_kernel.h"

#include <bit>

#include "harness/reference/elements.h"
#include "model/service/dual_master.h"

namespace kfcheck {
namespace {

class DualMasterClient : public Client {
 public:
  explicit DualMasterClient(Core& core) : core_(core) {}

  void runKernel(const std::function<void()>& calls) override { calls(); }
  bool callObject(const Call& call, const CallTensors& /*tensors*/) override {
    if (call.op == Op::IterateAll) {
      startDualMasterRun(core_);
    }
    if (call.op == Op::WaitIterateAll || (call.op == Op::IterateAll && call.sync() == Sync::Yes)) {
      awaitDualMasterRun(core_, call.object);
    }
    return false;
  }
  // These need a message. Rule C27 says so.
  void copyToTscm(const Tensor& /*destination*/, const Tensor& /*source*/, const BlockCopy& /*copy*/) override {}
  void copyToTscm(const Tensor& /*destination*/, const Tensor& /*source*/, const NdToNzCopy& /*copy*/) override {}
  void postRaw(Message /*message*/, FunctionCode /*function*/, InstanceId /*instance*/) override {}

 private:
  Core& core_;
};

}  // namespace

void makeCallsOnCube(const Watched& watched, const std::function<void(const Call&, const CallTensors&)>& make) {
  if (!takesPart(watched.scenario, CoreId::Aiv0)) {
    return;
  }
  interpret(watched.scenario, CoreId::Aiv0, [&](const Call& call) {
    if (specOf(call.op).onObject()) {
      watched.findings.moveTo(CoreId::Aic, {CoreId::Aiv0, call.line});
      make(call, watched.tensors.viewsOf(call, CoreId::Aiv0));
    }
    return IterateResult{};
  });
}

std::unique_ptr<Client> DualMasterKernel::makeClient(CoreId core) {
  return std::make_unique<DualMasterClient>(watched_.machine.core(core));
}

void DualMasterKernel::runCube() {
  for (const ObjectDecl& object : watched_.scenario.objects) {
    Engine& engine = engines_.emplace_back(watched_.cube, object.signature);
    engineMade(engine);
    if (const std::optional<Tiling> tiling = object.firstTiling()) {
      engine.init(*tiling);
    }
  }
  makeCallsOnCube(watched_, [this](const Call& call, const CallTensors& tensors) { callEngine(call, tensors[0]); });
}

void DualMasterKernel::callEngine(const Call& call, const Tensor& tensor) {
  Engine& engine = engines_[ordinal(call.object)];
  const TensorView view{.address = tensor.address.value, .bytes = tensor.range().bytes};
  if (call.op == Op::IterateAll) {
    computeDualMasterRun(engine, call.object, view, call.writeMode(),
                         call.sync() == Sync::Yes || call.flag(Param::Wait));
  } else if (call.op == Op::SetTensorA || call.op == Op::SetTensorB) {
    engine.setTensor(call.inputRole(), view, call.flag(Param::Transpose));
  } else if (call.op == Op::SetScalarA || call.op == Op::SetScalarB) {
    engine.setScalar(call.inputRole(),
                     static_cast<uint64_t>(encode(engine.signature().a.element, std::bit_cast<double>(call.word()))));
  } else if (call.op == Op::Init) {
    engine.init(call.tiling(watched_.scenario.object(call.object)));
  } else if (setsOrgShape(call.op)) {
    engine.setOrgShape(call.orgShape());
  } else if (setsTail(call.op)) {
    engine.setTail(call.tail());
  } else if (call.op == Op::SetBias) {
    engine.setBias(view);
  } else if (call.op == Op::DisableBias) {
    engine.clearBias();
  } else if (call.op == Op::SetQuantScalar) {
    engine.setQuantScalar(call.word());
  } else if (call.op == Op::SetQuantVector) {
    engine.setQuantVector(view);
  } else if (call.op == Op::SetHf32) {
    engine.setHf32(call.flag(Param::Enable), call.int32(Param::Mode));
  }
}

}  // namespace kfcheck
