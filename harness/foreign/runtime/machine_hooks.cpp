// The hooks behind the intrinsics, on the simulated machine.
#include <fmt/core.h>

#include <cstring>

#include <algorithm>
#include "harness/foreign/runtime/accesses.h"
#include "harness/sim/arena.h"
#include "harness/support/not_modelled.h"
#include "model/queue/ssbuf_layout.h"
#include "model/service/l1_copy.h"

namespace kfcheck::hook {
namespace {

Address addressOf(const volatile void* pointer) { return hostRange(pointer, 0).begin; }

/// Rows of equal length. A pitch runs from the start of one to the start of the next.
struct Bursts {
  uint64_t count, bytes, toPitch, fromPitch;

  [[nodiscard]] bool empty() const { return count == 0 || bytes == 0; }
  [[nodiscard]] Range read(Address from) const { return {from, (count - 1) * fromPitch + bytes}; }
  [[nodiscard]] Range written(Address to) const { return {to, (count - 1) * toPitch + bytes}; }
};

/// Where the protocol's own fills of L1 go. They take place before a kernel has put anything there, or above all that
/// it may use, whereas a scenario's TSCM tensors hold their data from the start.
Range scratchL1(const Activation& activation, uint64_t offset, uint64_t bytes) {
  if (!Range{{}, activation.context.core.machine().chip().l1Bytes}.contains({{offset}, bytes})) {
    activation.halt({Check::MemoryOutOfBounds, "L1", "A fill or a copy goes past the end of L1."});
  }
  return {Arena::ubOf(CoreId::Aic) + offset, bytes};
}

void beginWork(Activation& activation, Pipe pipe) {
  activation.noteProgress();
  activation.own.pipes.awaitTurn(activation.context.core, pipe);
}

EventId pairFlagOf(const Activation& activation, uint32_t id) {
  if (constexpr uint32_t kIds = kMaxVectorCores * kEventIdCount; id >= kIds) {
    activation.report({Check::EventStray, "no such flag",
                       fmt::format("A flag of mode 4 has id {}, and the last is {}.", id, kIds - 1)});
  }
  const Core& core = activation.context.core;
  return pairFlag(id, core.id() == CoreId::Aic ? kVectorCores[id / kEventIdCount % kMaxVectorCores] : core.id());
}

Transfer transferOf(Memory& memory, Address to, Range source, const Bursts& bursts) {
  Transfer transfer{.destination = to, .rows = bursts.count, .pitch = bursts.toPitch};
  transfer.data.resize(bursts.count * bursts.bytes);
  std::span<const std::byte> bytes;
  for (uint64_t burst = 0; burst < bursts.count; ++burst) {
    if (burst == 0 || bursts.fromPitch != 0) {
      bytes = memory.read({source.begin + burst * bursts.fromPitch, bursts.bytes});
    }
    std::memcpy(&transfer.data[burst * bursts.bytes], bytes.data(), bytes.size());
  }
  return transfer;
}

void copyOut(Activation& activation, Address to, Range source, const Bursts& bursts) {
  Core& core = activation.context.core;
  Machine& machine = core.machine();
  if (std::max(bursts.count * bursts.bytes, bursts.toPitch) >
      std::max(machine.map().workspace.bytes, machine.map().tensors.bytes)) {
    activation.halt({Check::MemoryOutOfBounds, "copy", "A copy to global memory is larger than the workspace."});
  }
  useBuffer(activation, Pipe::Mte3, source, Access::Load);
  Transfer transfer = transferOf(machine.memory(), to, source, bursts);
  if (const Watched* watched = activation.context.shared.watched; watched != nullptr && core.id() != CoreId::Aic) {
    if (Arena::kUbTensors.contains(source)) {
      watched->protocol.copying(core.id(), transfer.extent(), Access::Store);
    }
    transfer.isPost = activation.context.shared.kind == ForeignCase::Kind::Release && bursts.count == 1 &&
                      bursts.bytes == kMessageBytes && watched->regionsOf(core.id()).ring.contains(to);
  }
  core.issue(PipeId::Mte3, std::move(transfer));
}

template <class Copy>
void copyIntoL1(uint64_t to, const volatile void* from, const Copy& copy, uint32_t elementBytes) {
  const Activation::Hook call;
  beginWork(*call, Pipe::Mte2);
  requireBehindFlag(*call, Pipe::Mte2, "the copy from GM into L1");
  const Watched* watched = call->context.shared.watched;
  if (watched == nullptr ||
      L1Copy(call->context.core, watched->protocol, to, addressOf(from).value).run(copy, elementBytes)) {
    return;
  }
  if (watched->scenario.postsRawMessages()) {
    watched->protocol.refused(CoreId::Aiv0, Refusal::BadCopy);
  } else {
    call->report({Check::MemoryOutOfBounds, "copy", "A copy into L1 leaves global memory or L1."});
  }
}

}  // namespace

bool evaluatesAssertions() { return Activation::current != nullptr && Activation::current->context.shared.assertions; }

void assertionFailed(const char* condition) {
  Activation::Hook()->report({Check::CrashAssertion, condition, fmt::format("The assertion {} fails.", condition)});
}

void notModelled(const char* what) {
  const Activation::Hook call;
  throw NotModelled(fmt::format("The code under test executes {}, which kfcheck does not model.", what));
}

bool isVectorCore() { return Activation::current->context.core.id() != CoreId::Aic; }
int64_t blockIndex() { return Activation::current->context.coreOfBlock.block; }
int64_t subBlockIndex() { return static_cast<int64_t>(Activation::current->context.coreOfBlock.core); }
int64_t launchedRatio() { return Activation::current->context.core.machine().launch().ratio; }

uint8_t* bufferBase(Buffer buffer) {
  const Activation& activation = *Activation::current;
  const Range range = buffer == Buffer::Ub ? scratchUb(activation) : activation.context.core.machine().map().l1;
  return reinterpret_cast<uint8_t*>(range.begin.value);
}

void dcci(const volatile void* address) { Activation::Hook()->context.core.dcci(addressOf(address)); }

void dcciAll() {
  const Activation::Hook call;
  Core& core = call->context.core;
  while (!core.cache().lines().empty()) {
    core.dcci(core.cache().lines().back().address);
  }
}

void preload(const volatile void* address) { Activation::Hook()->context.core.preload(addressOf(address)); }

void setFlag(Pipe from, Pipe to, uint32_t id) {
  const Activation::Hook call;
  if (from >= Pipe::All || to >= Pipe::All || call->own.pipes.setFlag(call->context.core, from, to, id)) {
    return;
  }
  // The shim of loose headers gives every flag the same id.
  if (call->context.shared.kind == ForeignCase::Kind::Release) {
    call->report({Check::CubeFlag, "set twice",
                  fmt::format("{} sets a flag between two of its pipes again, with no WaitFlag since the last time.",
                              name(call->context.core.id()))});
  }
}

void waitFlag(Pipe from, Pipe to, uint32_t id) {
  const Activation::Hook call;
  if (!call->own.pipes.waitFlag(call->context.core, from, to, id)) {
    call->halt({Check::LivenessDeadlock, "WaitFlag",
                fmt::format("{} waits in WaitFlag for a flag that it has not set.", name(call->context.core.id()))});
  }
}

// A barrier on one pipe orders that pipe's own work, which lands in order here anyway. Only PIPE_ALL holds the core.
void pipeBarrier(Pipe pipe) {
  if (pipe == Pipe::All) {
    const Activation::Hook call;
    call->own.pipes.barrierOnAll(call->context.core);
  }
}

void notify(Pipe pipe, uint16_t id) {
  const Activation::Hook call;
  beginWork(*call, pipe < Pipe::All ? pipe : Pipe::Scalar);
  Core& core = call->context.core;
  core.notify(queueOf(pipe).value_or(PipeId::Mte2),
              {eventId(id), core.id() == CoreId::Aic ? Audience::VectorCores : Audience::CubeCore});
}

void waitEvent(uint16_t id) {
  const Activation::Hook call;
  call->noteProgress();
  call->context.core.waitEvent(eventId(id));
}

void raisePairFlag(Pipe pipe, uint32_t id) {
  const Activation::Hook call;
  beginWork(*call, pipe < Pipe::All ? pipe : Pipe::Scalar);
  // These pipes may run ahead of the engine's loads from L1.
  const bool overtakesLoads = pipe == Pipe::Scalar || pipe == Pipe::Mte2 || pipe == Pipe::Mte3;
  if (call->context.core.id() == CoreId::Aic && id % kEventIdCount == ssbuf::kL1FreeFlag && overtakesLoads) {
    call->report(
        {Check::MemoryUnorderedCopy, "L1 is free",
         "The cube core says that L1 may be overwritten on a pipe that does not wait for its loads from there."});
  }
  call->context.core.raiseFlag(queueOf(pipe).value_or(PipeId::Mte2), pairFlagOf(*call, id));
}

void awaitPairFlag(Pipe pipe, uint32_t id) {
  const Activation::Hook call;
  call->noteProgress();
  call->own.pipes.waitForOtherCore(pipe < Pipe::All ? pipe : Pipe::Scalar);
  call->context.core.waitEvent(pairFlagOf(*call, id));
}

void copyUbToL1(uint64_t to, const volatile void* from, const BlockCopy& copy) {
  const Activation::Hook call;
  beginWork(*call, Pipe::Mte3);
  const uint64_t bytes = copy.blockLen * kCopyBlockBytes;
  const Bursts bursts{copy.blockCount, bytes, bytes + copy.dstStride * kCopyBlockBytes,
                      bytes + copy.srcStride * kCopyBlockBytes};
  if (bursts.empty()) {
    return;
  }
  Core& core = call->context.core;
  const Range written = bursts.written(core.machine().map().l1.begin + to);
  const std::optional<Range> source = resolveUb(*call, bursts.read(addressOf(from)));
  if (!source || !core.machine().map().l1.contains(written)) {
    call->halt({Check::MemoryOutOfBounds, "copy", "A copy from UB into L1 leaves one of them."});
  }
  if (const Watched* watched = call->context.shared.watched;
      watched != nullptr && !core.machine().launch().usesSsbuf()) {
    watched->protocol.copyingToL1(written, Access::Store);
  }
  requireBehindFlag(*call, Pipe::Mte3, "the copy from UB into L1");
  useBuffer(*call, Pipe::Mte3, *source, Access::Load);
  core.issue(PipeId::Mte3, transferOf(core.machine().memory(), written.begin, *source, bursts));
}

void copyUbToGm(const volatile void* to, const volatile void* from, uint32_t count, uint32_t bytes, uint64_t toPitch,
                uint64_t fromPitch) {
  const Activation::Hook call;
  beginWork(*call, Pipe::Mte3);
  const Bursts bursts{count, bytes, toPitch, fromPitch};
  if (bursts.empty()) {
    return;
  }
  const std::optional<Range> source = resolveUb(*call, bursts.read(addressOf(from)));
  if (!source) {
    call->halt({Check::MemoryOutOfBounds, "copy", "A copy to global memory reads outside UB."});
  }
  if (Arena::kUbTensors.contains(*source) && !call->own.pipes.followsWorkOnTensor(Pipe::Mte3, Pipe::Vector)) {
    call->report({Check::MemoryUnorderedCopy, "input in UB",
                  "The copy of an input out of UB may start before the vector unit has filled it."});
  }
  copyOut(*call, addressOf(to), *source, bursts);
}

void copyGmToUb(const volatile void* to, const volatile void* from, uint32_t count, uint32_t bytes, uint64_t toPitch,
                uint64_t fromPitch) {
  const Activation::Hook call;
  beginWork(*call, Pipe::Mte2);
  const Bursts bursts{count, bytes, toPitch, fromPitch};
  if (bursts.empty()) {
    return;
  }
  Core& core = call->context.core;
  const std::optional<Range> destination = resolveUb(*call, bursts.written(addressOf(to)));
  if (!destination) {
    call->halt({Check::MemoryOutOfBounds, "copy", "A copy from global memory writes outside UB."});
  }
  core.yield();
  const Range source = bursts.read(addressOf(from));
  if (const Watched* watched = call->context.shared.watched) {
    watched->protocol.copying(core.id(), source, Access::Load);
  }
  requireBehindFlag(*call, Pipe::Mte2, "the copy from GM into UB");
  useBuffer(*call, Pipe::Mte2, *destination, Access::Store);
  if (Arena::kUbTensors.contains(*destination)) {
    call->own.pipes.noteWorkOnTensor(Pipe::Mte2);
  }
  Memory& memory = core.machine().memory();
  for (uint64_t burst = 0; burst < count && core.machine().map().isGlobal(source); ++burst) {
    memory.write(destination->begin + burst * toPitch, memory.read({source.begin + burst * fromPitch, bytes}),
                 {.core = core.id(), .byDma = true});
  }
}

void fillL1(uint64_t offset, uint64_t bytes, uint32_t word) {
  const Activation::Hook call;
  beginWork(*call, Pipe::Mte2);
  const Range range = scratchL1(*call, offset, bytes);
  useBuffer(*call, Pipe::Mte2, range, Access::Store);
  const std::span<std::byte> filled = call->context.core.machine().memory().backdoor(range);
  for (uint64_t done = 0; done < bytes; done += sizeof word) {
    std::memcpy(&filled[done], &word, sizeof word);
  }
}

void copyL1ToGm(const volatile void* to, uint64_t from, uint32_t count, uint32_t bytes, uint64_t toPitch,
                uint64_t fromPitch) {
  const Activation::Hook call;
  beginWork(*call, Pipe::Mte3);
  if (const Bursts bursts{count, bytes, toPitch, fromPitch}; !bursts.empty()) {
    copyOut(*call, addressOf(to), scratchL1(*call, from, bursts.read({}).bytes), bursts);
  }
}

void copyGmToL1(uint64_t to, const volatile void* from, const BlockCopy& copy) { copyIntoL1(to, from, copy, 1); }

void copyGmToL1(uint64_t to, const volatile void* from, const NdToNzCopy& copy, uint32_t elementBytes) {
  copyIntoL1(to, from, copy, elementBytes);
}

void release(uint8_t subBlock, int32_t mark) {
  const Activation::Hook call;
  call->noteProgress();
  const auto& endpoints = call->context.shared.endpoints;
  if (subBlock >= endpoints.size() || endpoints[subBlock] == nullptr) {
    call->halt({Check::MemoryWildAccess, "endpoint", "The service calls FreeUB on an endpoint that does not exist."});
  }
  endpoints[subBlock]->release(Mark{mark});
}

uint64_t callObject(const table::ObjectCall& objectCall) { return Activation::Hook()->own.callObject(objectCall); }

void runCalls() { Activation::Hook()->own.runCalls(); }

}  // namespace kfcheck::hook
