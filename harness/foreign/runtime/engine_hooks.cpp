// The hooks behind the engine's facade, on kfcheck's own engine.
#include <fmt/core.h>

#include "harness/foreign/runtime/accesses.h"
#include "harness/scenario/vocabulary.h"
#include "harness/sim/arena.h"
#include "model/service/dual_master.h"

namespace kfcheck::hook {
namespace {

Engine& engineOf(const Activation::Hook& call) {
  call->noteProgress();
  if (call->context.engine == nullptr) {
    call->halt({Check::MemoryWildAccess, "engine", "Code that is no service calls the engine."});
  }
  return *call->context.engine;
}

Engine& engineToSet(const Activation::Hook& call, Setting setting) {
  engineOf(call).noteSite(setting);
  return engineOf(call);
}

/// A local variable of foreign code starts as bytes of 0xAA, which doubling or halving turns into 0x55.
bool comesFromUnsetVariable(uint64_t length) {
  const uint64_t middle = length >> 32 & 0xFFFFFF;
  return middle == 0xAAAAAA || middle == 0x555555;
}

TensorView viewOf(const Activation::Hook& call, const View& view) {
  if (comesFromUnsetVariable(view.bytes)) {
    call->report({Check::MemoryUndefined, "length", "The engine gets a tensor whose length was never set."});
  }
  // With the SSBuffer, an input whose type says UB has been copied to L1.
  if (view.local && !view.inL1 && !call->context.core.machine().launch().usesSsbuf()) {
    call->report({Check::MemoryUndefined, "position", "The engine gets a local tensor whose position is not in L1."});
  } else if (view.local && call->context.shared.kind == ForeignCase::Kind::LooseHeaders &&
             view.hostAddress != call->context.core.machine().map().l1.begin.value + view.address) {
    call->report({Check::ArithOffset, "absAddr", "The host address of an L1 tensor is not that of its offset."});
  }
  return {view.local ? TensorView::Space::L1 : TensorView::Space::Gm, view.address, view.bytes};
}

TensorView outputOf(const Activation::Hook& call, const View& view) {
  if (!view.local || view.inL1 || !call->context.core.machine().launch().usesSsbuf()) {
    return viewOf(call, view);
  }
  requireBehindFlag(*call, Pipe::Fix, "the result for UB");
  return {TensorView::Space::Ub, Arena::kUbTensors.begin.value + view.address - kUbTensorsOffset, view.bytes};
}

Role roleOf(Input input) { return std::array{Role::A, Role::B, Role::ScaleA, Role::ScaleB}[ordinal(input)]; }

/// Engine work is bounded by its own allowance, so it renews the budget of the loop round it.
template <class Work>
void compute(const Activation::Hook& call, Work work) {
  Engine& engine = engineOf(call);
  const int64_t before = engine.cube().allowance;
  work(engine);
  if (engine.cube().allowance != before) {
    call->noteWork();
  }
}

}  // namespace

void instantiatedWith(const OperandTraits* operands, size_t count) {
  const Activation::Hook call;
  for (size_t i = 0; i < count; ++i) {
    const Role role = std::array{Role::A, Role::B, Role::C, Role::Bias}[i];
    const OperandType asked = engineOf(call).signature().operand(role);
    const OperandTraits got = operands[i];
    // The position is left out: an operand in UB reaches the engine through GM, and a service may say so.
    if (got.elementBytes != bytesOf(asked.element, 1) || got.format != ordinal(asked.format) ||
        got.layout != ordinal(asked.layout) || got.isTrans != asked.isTrans || got.ibShare != asked.ibShare) {
      call->report({Check::IterateSettingLost, Subject(fmt::format("the type of {}", spell(role))),
                    fmt::format("The {} is instantiated with another type for {} than the caller's.",
                                count == 2 ? "ibShare cache" : "engine", spell(role))});
    }
  }
}

void init(const Tiling* tiling) {
  const Activation::Hook call;
  engineToSet(call, Setting::Tiling).init(keepTiling(*call, tiling));
}

void initStatically() {
  const Activation::Hook call;
  engineToSet(call, Setting::Tiling).init(call->context.shared.staticTilings.at(&engineOf(call)));
}

uint64_t l1InputOffset(uint32_t index) {
  const Activation::Hook call;
  return engineOf(call).l1Inputs()[ordinal(kL1InputRoles.at(index))].begin.value;
}

void reserveSharedCache(const Tiling* tiling) {
  const Activation::Hook call;
  if (tiling != nullptr) {
    keepTiling(*call, tiling);
  }
  engineOf(call).reserveSharedCache();
}

void setSubBlock(uint8_t index) {
  const Activation::Hook call;
  engineOf(call).setSubBlock(index);
}

void setOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb, int32_t kc) {
  const Activation::Hook call;
  engineToSet(call, Setting::OrgShape).setOrgShape({m, n, ka, kb, kc});
}

void setTail(int32_t m, int32_t n, int32_t k) {
  const Activation::Hook call;
  engineToSet(call, Setting::Tail).setTail({m, n, k});
}

void setHf32(bool enabled, int32_t mode) {
  const Activation::Hook call;
  engineOf(call).setHf32(enabled, mode);
}

void setTensor(Input input, const View& view, bool transposed) {
  const Activation::Hook call;
  engineToSet(call, settingOf(roleOf(input))).setTensor(roleOf(input), viewOf(call, view), transposed);
}

void setQueueFlag(Input input, uint8_t flag) {
  const Activation::Hook call;
  engineOf(call).setQueueFlag(roleOf(input), flag);
}

void setScalar(Input input, uint64_t bits) {
  const Activation::Hook call;
  engineToSet(call, settingOf(roleOf(input))).setScalar(roleOf(input), bits);
}

void setBias(const View& view) {
  const Activation::Hook call;
  engineToSet(call, Setting::Bias).setBias(viewOf(call, view));
}

void clearBias() {
  const Activation::Hook call;
  engineToSet(call, Setting::Bias).clearBias();
}

void setQuantScalar(uint64_t word) {
  const Activation::Hook call;
  engineToSet(call, Setting::Quant).setQuantScalar(word);
}

void setQuantVector(const View& view) {
  const Activation::Hook call;
  engineToSet(call, Setting::Quant).setQuantVector(viewOf(call, view));
}

void setBatchCounts(int32_t a, int32_t b) {
  const Activation::Hook call;
  engineToSet(call, Setting::Batch).setBatchCounts({a, b});
}

void setSelfDefineData(uint64_t value) {
  const Activation::Hook call;
  engineToSet(call, Setting::SelfDefineData).setSelfDefineData(value);
}

void setUserDefInfo(uint64_t value) {
  const Activation::Hook call;
  engineOf(call).setUserDefInfo(value);
}

bool iterate(bool partialSum) {
  const Activation::Hook call;
  bool more = false;
  compute(call, [&](Engine& engine) { more = engine.iterate(partialSum); });
  return more;
}

void getTensorC(const View& view, uint8_t atomic, bool sequential) {
  const Activation::Hook call;
  call->own.pipes.awaitTurn(call->context.core, Pipe::Fix);
  engineOf(call).getTensorC(outputOf(call, view), {Atomic{atomic}, sequential});
}

void iterateAll(const View& view, uint8_t atomic, bool sequential) {
  const Activation::Hook call;
  compute(call, [&](Engine& engine) { computeAllTiles(engine, outputOf(call, view), {Atomic{atomic}, sequential}); });
}

void iterateBatch(const View& view, bool partialSum, uint8_t atomic, bool sequential, uint32_t strideA,
                  uint32_t strideB, uint32_t strideC) {
  const Activation::Hook call;
  const BatchOptions options{{Atomic{atomic}, sequential}, partialSum, {strideA, strideB, strideC}};
  compute(call, [&](Engine& engine) { engine.iterateBatch(outputOf(call, view), options); });
}

void end() {
  const Activation::Hook call;
  engineOf(call).end();
}

}  // namespace kfcheck::hook
