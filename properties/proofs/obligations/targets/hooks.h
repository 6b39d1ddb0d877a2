// The hooks, for foreign code that is compiled into an obligation.
#pragma once

#include "properties/proofs/obligations/targets/observer.h"

namespace kfcheck::hook {

using obligations::Observer;
using obligations::Operand;

inline uint64_t addressOf(const volatile void* pointer) { return reinterpret_cast<uint64_t>(pointer); }
inline uint64_t widened(int32_t value) { return static_cast<uint32_t>(value); }

bool evaluatesAssertions() { return true; }
void notModelled(const char* /*what*/) { obligations::lemma(false, "the code executes only what kfcheck models"); }
bool isVectorCore() { return !KFCHECK_SERVICE_HEADER; }
void assertionFailed(const char* /*condition*/) { kfcheckAssert(false); }

int64_t blockIndex() { return static_cast<int64_t>(Observer::current->block); }
int64_t subBlockIndex() { return static_cast<int64_t>(Observer::current->subBlock); }
int64_t launchedRatio() { return KFCHECK_RATIO; }
uint8_t* bufferBase(Buffer buffer) { return buffer == Buffer::Ub ? Observer::current->unifiedBuffer : nullptr; }

void dcci(const volatile void* address) { Observer::current->refreshed(addressOf(address)); }
void dcciAll() { Observer::current->refreshedAll(); }
void notify(Pipe /*pipe*/, uint16_t id) { Observer::current->notified(id); }

void copyUbToGm(const volatile void* to, const volatile void* from, uint32_t bursts, uint32_t burstBytes,
                uint64_t toPitch, uint64_t fromPitch) {
  for (uint64_t burst = 0; burst < bursts; ++burst) {
    Observer::current->copied(addressOf(to) + burst * toPitch,
                              static_cast<const uint8_t*>(const_cast<const void*>(from)) + burst * fromPitch,
                              burstBytes);
  }
}

void setTensor(Input input, const View& view, bool /*transposed*/) {
  Observer::current->input(input == Input::A ? Operand::A : Operand::B, view);
}
void setScalar(Input input, uint64_t bits) {
  if (input == Input::A) {
    Observer::current->numbers(Observer::kScalarA, {bits});
  }
}
void setBias(const View& view) { Observer::current->input(Operand::Bias, view); }
bool iterate(bool /*partialSum*/) { return Observer::current->iterate(); }
void getTensorC(const View& view, uint8_t /*atomic*/, bool sequential) { Observer::current->output(view, sequential); }
void iterateBatch(const View& view, bool /*partialSum*/, uint8_t /*atomic*/, bool sequential, uint32_t strideA,
                  uint32_t strideB, uint32_t /*strideC*/) {
  Observer::current->numbers(Observer::kStrides, {strideA, strideB});
  Observer::current->output(view, sequential);
}

void setOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb, int32_t kc) {
  Observer::current->numbers(Observer::kOrgShape, {widened(m), widened(n), widened(ka), widened(kb), widened(kc)});
}
void setTail(int32_t m, int32_t n, int32_t k) {
  Observer::current->numbers(Observer::kTail, {widened(m), widened(n), widened(k)});
}
void setQuantScalar(uint64_t word) { Observer::current->numbers(Observer::kQuantScalar, {word}); }
void setQuantVector(const View& view) { Observer::current->numbers(Observer::kQuantVector, {view.address}); }
void setBatchCounts(int32_t a, int32_t b) { Observer::current->numbers(Observer::kCounts, {widened(a), widened(b)}); }
void setSelfDefineData(uint64_t value) { Observer::current->numbers(Observer::kOwnData, {value}); }
void setUserDefInfo(uint64_t value) { Observer::current->numbers(Observer::kUserInfo, {value}); }

// These carry no arithmetic. The search judges their order and effects.
void preload(const volatile void* /*address*/) {}
void setFlag(Pipe /*from*/, Pipe /*to*/, uint32_t /*id*/) {}
void waitFlag(Pipe /*from*/, Pipe /*to*/, uint32_t /*id*/) {}
void pipeBarrier(Pipe /*pipe*/) {}
void release(uint8_t /*subBlock*/, int32_t /*mark*/) {}
void instantiatedWith(const OperandTraits* /*operands*/, size_t /*count*/) {}
void init(const Tiling* /*tiling*/) {}
void reserveSharedCache(const Tiling* /*tiling*/) {}
void setSubBlock(uint8_t /*index*/) {}
void setHf32(bool /*enabled*/, int32_t /*mode*/) {}
void clearBias() {}
void end() {}
void waitEvent(uint16_t /*id*/) {}

}  // namespace kfcheck::hook
