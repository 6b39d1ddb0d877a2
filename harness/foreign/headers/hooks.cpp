// The shim's hooks, on the simulated machine.
#include "harness/foreign/headers/shim/hooks.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/foreign/activation.h"

// Header code and the shim keep frame pointers, so the caller's caller can be read off the stack.
#define KFCHECK_HOOK const Activation::Hook call(callerOfCaller(__builtin_frame_address(0)))

namespace kfcheck::hook {
namespace {

__attribute__((no_sanitize("address"))) const void* callerOfCaller(const void* frame) {
  return (*static_cast<const void* const* const*>(frame))[1];
}

Address addressOf(const volatile void* pointer) { return {reinterpret_cast<uint64_t>(pointer)}; }

std::optional<PipeId> queueOf(Pipe pipe) {
  if (pipe == Pipe::Mte3 || pipe == Pipe::Fix) {
    return pipe == Pipe::Fix ? PipeId::Fix : PipeId::Mte3;
  }
  return std::nullopt;
}

Engine& engineOf(const Activation::Hook& call) {
  call->noteProgress();
  return *call->context.engine;
}

Engine& engineToSet(const Activation::Hook& call, Setting setting) {
  engineOf(call).noteSite(setting);
  return engineOf(call);
}

/// Header code is compiled so that a variable starts as bytes of 0xAA, which doubling or halving turns into 0x55.
bool comesFromUnsetVariable(uint64_t length) {
  const uint64_t middle = length >> 32 & 0xFFFFFF;
  return middle == 0xAAAAAA || middle == 0x555555;
}

TensorView viewOf(const Activation::Hook& call, const View& view) {
  if (comesFromUnsetVariable(view.bytes)) {
    call->report({"memory.undefined", "length", "The engine gets a tensor whose length was never set."});
  }
  if (view.local && !view.inL1) {
    call->report({"memory.undefined", "position", "The engine gets a local tensor whose position is not in L1."});
  } else if (view.local && view.hostAddress != call->context.core.machine().map().l1.begin.value + view.address) {
    call->report({"arith.offset", "absAddr", "The host address of an L1 tensor is not that of its offset."});
  }
  return {view.local ? TensorView::Space::L1 : TensorView::Space::Gm, view.address, view.bytes};
}

Setting settingOf(Input input) { return input == Input::A ? Setting::A : Setting::B; }
Role roleOf(Input input) { return input == Input::A ? Role::A : Role::B; }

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

void assertionFailed(const char* condition) {
  KFCHECK_HOOK;
  call->report({"crash.assertion", condition, fmt::format("The assertion {} fails.", condition)});
}

int64_t blockIndex() { return Activation::current->context.seat.block; }
int64_t subBlockIndex() { return static_cast<int64_t>(Activation::current->context.seat.core); }
int64_t launchedRatio() { return Activation::current->context.core.machine().launch().ratio; }
void watchCursor(const void* variable) { Activation::current->watchCursor(variable); }

uint8_t* bufferBase(Buffer buffer) {
  const Activation& activation = *Activation::current;
  const Range range = buffer == Buffer::Ub ? activation.ub() : activation.context.core.machine().map().l1;
  return reinterpret_cast<uint8_t*>(range.begin.value);
}

void dcci(const volatile void* address) {
  KFCHECK_HOOK;
  call->context.core.dcci(addressOf(address));
}

void dcciAll() {
  KFCHECK_HOOK;
  Core& core = call->context.core;
  while (!core.cache().lines().empty()) {
    core.dcci(core.cache().lines().back().address);
  }
}

void preload(const volatile void* address) {
  KFCHECK_HOOK;
  call->context.core.preload(addressOf(address));
}

void setFlag(Pipe from, Pipe to, uint32_t id) {
  KFCHECK_HOOK;
  call->flagsSet.emplace_back(from, to, id);
}

void waitFlag(Pipe from, Pipe to, uint32_t id) {
  KFCHECK_HOOK;
  const auto flag = std::find(call->flagsSet.begin(), call->flagsSet.end(), std::tuple(from, to, id));
  if (flag == call->flagsSet.end()) {
    call->halt({"liveness.deadlock", "WaitFlag",
                fmt::format("{} waits in WaitFlag for a flag that it has not set.", name(call->context.core.id()))});
  }
  call->flagsSet.erase(flag);
  if (from == Pipe::Scalar && to == Pipe::Mte3) {
    call->unorderedUbStores = false;
  } else if (const std::optional<PipeId> queue = queueOf(from)) {
    call->context.core.drain(*queue);
  }
}

// A barrier on one pipe orders that pipe's own work, which lands in order here anyway. Only PIPE_ALL holds the core.
void pipeBarrier(Pipe pipe) {
  KFCHECK_HOOK;
  if (pipe == Pipe::All) {
    call->unorderedUbStores = false;
    for (const PipeId queue : kPipes) {
      call->context.core.drain(queue);
    }
  }
}

void copyUbToGm(void* to, const void* from, uint32_t bursts, uint32_t burstBytes, uint64_t toPitch,
                uint64_t fromPitch) {
  KFCHECK_HOOK;
  call->noteProgress();
  if (bursts == 0 || burstBytes == 0) {
    return;
  }
  Core& core = call->context.core;
  if (!call->ub().contains(Range{addressOf(from), (bursts - 1) * fromPitch + burstBytes}) ||
      std::max(uint64_t{bursts} * burstBytes, toPitch) > core.machine().map().workspace.bytes) {
    call->halt(
        {"memory.out-of-bounds", "copy", "A copy to global memory reads outside UB, or is larger than the workspace."});
  }
  if (call->unorderedUbStores) {
    call->report(
        {"memory.unordered-copy", "UB", "A copy out of UB may start before the scalar stores to its source are done."});
  }
  Transfer transfer{.destination = addressOf(to), .rows = bursts, .pitch = toPitch};
  transfer.data.reserve(size_t{bursts} * burstBytes);
  for (uint64_t burst = 0; burst < bursts; ++burst) {
    const std::span<const std::byte> bytes =
        core.machine().memory().read({addressOf(from) + burst * fromPitch, burstBytes});
    transfer.data.insert(transfer.data.end(), bytes.begin(), bytes.end());
  }
  core.issue(PipeId::Mte3, std::move(transfer));
}

void notify(Pipe pipe, uint16_t id) {
  KFCHECK_HOOK;
  call->noteProgress();
  Core& core = call->context.core;
  core.notify(queueOf(pipe).value_or(PipeId::Mte2),
              {eventId(id), core.id() == CoreId::Aic ? Audience::VectorCores : Audience::CubeCore});
}

void release(uint8_t subBlock, int32_t mark) {
  KFCHECK_HOOK;
  call->noteProgress();
  const auto& endpoints = call->context.shared.endpoints;
  if (subBlock >= endpoints.size() || endpoints[subBlock] == nullptr) {
    call->halt({"memory.wild-access", "endpoint", "The service calls FreeUB on an endpoint that does not exist."});
  }
  endpoints[subBlock]->release(Mark{mark});
}

void instantiatedWith(const OperandTraits* operands, size_t count) {
  KFCHECK_HOOK;
  for (size_t i = 0; i < count; ++i) {
    const Role role = std::array{Role::A, Role::B, Role::C, Role::Bias}[i];
    const OperandType asked = engineOf(call).signature().operand(role);
    const OperandTraits got = operands[i];
    // The position is left out: an operand in UB reaches the engine through GM, and a service may say so.
    if (got.elementBytes != bytesOf(asked.element, 1) || got.format != ordinal(asked.format) ||
        got.layout != ordinal(asked.layout) || got.isTrans != asked.isTrans || got.ibShare != asked.ibShare) {
      call->report({"iterate.setting-lost", fmt::format("the type of {}", spell(role)),
                    fmt::format("The {} is instantiated with another type for {} than the caller's.",
                                count == 2 ? "ibShare cache" : "engine", spell(role))});
    }
  }
}

void init(const Tiling* tiling) {
  KFCHECK_HOOK;
  engineToSet(call, Setting::Tiling).init(call->keepTiling(tiling));
}

void reserveSharedCache(const Tiling* tiling) {
  KFCHECK_HOOK;
  call->keepTiling(tiling);
  engineOf(call).reserveSharedCache();
}

void setSubBlock(uint8_t index) {
  KFCHECK_HOOK;
  engineOf(call).setSubBlock(index);
}

void setOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb, int32_t kc) {
  KFCHECK_HOOK;
  engineToSet(call, Setting::OrgShape).setOrgShape({m, n, ka, kb, kc});
}

void setTail(int32_t m, int32_t n, int32_t k) {
  KFCHECK_HOOK;
  engineToSet(call, Setting::Tail).setTail({m, n, k});
}

void setHf32(bool enabled, int32_t mode) {
  KFCHECK_HOOK;
  engineOf(call).setHf32(enabled, mode);
}

void setTensor(Input input, const View& view, bool transposed) {
  KFCHECK_HOOK;
  engineToSet(call, settingOf(input)).setTensor(roleOf(input), viewOf(call, view), transposed);
}

void setScalar(Input input, uint64_t bits) {
  KFCHECK_HOOK;
  engineToSet(call, settingOf(input)).setScalar(roleOf(input), bits);
}

void setBias(const View& view) {
  KFCHECK_HOOK;
  engineToSet(call, Setting::Bias).setBias(viewOf(call, view));
}

void clearBias() {
  KFCHECK_HOOK;
  engineToSet(call, Setting::Bias).clearBias();
}

void setQuantScalar(uint64_t word) {
  KFCHECK_HOOK;
  engineToSet(call, Setting::Quant).setQuantScalar(word);
}

void setQuantVector(const View& view) {
  KFCHECK_HOOK;
  engineToSet(call, Setting::Quant).setQuantVector(viewOf(call, view));
}

void setBatchCounts(int32_t a, int32_t b) {
  KFCHECK_HOOK;
  engineToSet(call, Setting::Batch).setBatchCounts({a, b});
}

void setSelfDefineData(uint64_t value) {
  KFCHECK_HOOK;
  engineToSet(call, Setting::SelfDefineData).setSelfDefineData(value);
}

void setUserDefInfo(uint64_t value) {
  KFCHECK_HOOK;
  engineOf(call).setUserDefInfo(value);
}

bool iterate(bool partialSum) {
  KFCHECK_HOOK;
  bool more = false;
  compute(call, [&](Engine& engine) { more = engine.iterate(partialSum); });
  return more;
}

void getTensorC(const View& view, uint8_t atomic, bool sequential) {
  KFCHECK_HOOK;
  engineOf(call).getTensorC(viewOf(call, view), {Atomic{atomic}, sequential});
}

void iterateBatch(const View& view, bool partialSum, uint8_t atomic, bool sequential, uint32_t strideA,
                  uint32_t strideB, uint32_t strideC) {
  KFCHECK_HOOK;
  const BatchOptions options{{Atomic{atomic}, sequential}, partialSum, {strideA, strideB, strideC}};
  compute(call, [&](Engine& engine) { engine.iterateBatch(viewOf(call, view), options); });
}

void end() {
  KFCHECK_HOOK;
  engineOf(call).end();
}

}  // namespace kfcheck::hook
