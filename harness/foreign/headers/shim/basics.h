// What kfc_comm_gm.h expects of its neighbours. The build defines MAX_MSG_COUNT and KFCHECK_UB_BYTES.
#pragma once

#include "harness/foreign/device/assertion.h"
#include "harness/foreign/device/intrinsics.h"
#include "harness/foreign/device/keywords.h"
#include "harness/foreign/headers/shim/position.h"

#define GM_ADDR uint8_t*
#define ASCENDC_CPU_DEBUG 1
#define __ASCENDC_INCLUDE_INTERNAL_HEADERS__
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define ASCEND_IS_AIV (::kfcheck::hook::isVectorCore())
#define ASCEND_IS_AIC (!::kfcheck::hook::isVectorCore())
#define ASCENDC_ASSERT(condition, ...) ASSERT(condition)
#define ASCENDC_DEBUG_ASSERT(condition, ...) ASSERT(condition)
#define KERNEL_LOG(...)
#define TRACE_START(id)
#define TRACE_STOP(id)

namespace kfcheck::shim {

constexpr int kPipeCount = PIPE_FIX + 1;
constexpr uint8_t between(pipe_t from, pipe_t to) { return static_cast<uint8_t>(from * kPipeCount + to); }

}  // namespace kfcheck::shim

namespace AscendC {

constexpr uint32_t TOTAL_UB_SIZE = KFCHECK_UB_BYTES;
constexpr uint32_t TOTAL_L1_SIZE = 512 * 1024;
constexpr int32_t CACHE_LINE_SIZE = 64;
constexpr int32_t ONE_BLK_SIZE = 32;

constexpr bool PhyPosIsL1(TPosition position) {
  using enum TPosition;
  return position == A1 || position == B1 || position == C1 || position == SHM || position == TSCM;
}
constexpr bool PhyPosIsUB(TPosition position) {
  using enum TPosition;
  return position == VECIN || position == VECOUT || position == VECCALC || position == C2PIPE2LOCAL;
}
constexpr bool PhyPosIsGM(TPosition position) { return position == TPosition::GM; }

#define KFCHECK_BOTH_WAYS(one, other)                               \
  one##_##other = kfcheck::shim::between(PIPE_##one, PIPE_##other), \
  other##_##one = kfcheck::shim::between(PIPE_##other, PIPE_##one)
enum class HardEvent : uint8_t {
  KFCHECK_BOTH_WAYS(S, V),
  KFCHECK_BOTH_WAYS(S, MTE2),
  KFCHECK_BOTH_WAYS(S, MTE3),
  KFCHECK_BOTH_WAYS(S, FIX),
  KFCHECK_BOTH_WAYS(V, MTE2),
  KFCHECK_BOTH_WAYS(V, MTE3),
  KFCHECK_BOTH_WAYS(MTE2, MTE3),
  KFCHECK_BOTH_WAYS(MTE2, FIX),
  KFCHECK_BOTH_WAYS(MTE3, FIX),
  KFCHECK_BOTH_WAYS(M, FIX),
  KFCHECK_BOTH_WAYS(M, MTE1),
  KFCHECK_BOTH_WAYS(MTE1, MTE2),
};
#undef KFCHECK_BOTH_WAYS

template <HardEvent Event>
constexpr kfcheck::hook::Pipe kfcheckSource = kfcheck::device::pipeOf(static_cast<int>(Event) /
                                                                      kfcheck::shim::kPipeCount);
template <HardEvent Event>
constexpr kfcheck::hook::Pipe kfcheckWaiter = kfcheck::device::pipeOf(static_cast<int>(Event) %
                                                                      kfcheck::shim::kPipeCount);

template <HardEvent Event>
void SetFlag(int32_t id) {
  kfcheck::hook::setFlag(kfcheckSource<Event>, kfcheckWaiter<Event>, static_cast<uint32_t>(id));
}
template <HardEvent Event>
void WaitFlag(int32_t id) {
  kfcheck::hook::waitFlag(kfcheckSource<Event>, kfcheckWaiter<Event>, static_cast<uint32_t>(id));
}
template <pipe_t Pipe>
void PipeBarrier() {
  constexpr kfcheck::hook::Pipe kPipe = kfcheck::device::pipeOf(Pipe);
  kfcheck::hook::pipeBarrier(kPipe);
}
template <pipe_t Pipe>
void NotifyEvent(uint16_t id) {
  constexpr kfcheck::hook::Pipe kPipe = kfcheck::device::pipeOf(Pipe);
  kfcheck::hook::notify(kPipe, id);
}

template <uint8_t Mode, pipe_t Pipe>
void CrossCoreSetFlag(uint16_t id) {
  ffts_cross_core_sync(Pipe, uint64_t{Mode} << 4 | uint64_t{id} << 8);
}
inline void WaitEvent(uint16_t id) { kfcheck::hook::waitEvent(id); }
template <uint8_t Mode = 0, pipe_t Pipe = PIPE_S>
void CrossCoreWaitFlag(uint16_t id) {
  kfcheck::hook::waitEvent(id);
}

enum class MemDsbT { ALL, DDR, UB, SEQ };
template <MemDsbT Memory>
void DataSyncBarrier() {
  dsb(static_cast<mem_dsb_t>(Memory));
}
inline void SetAtomicNone() { set_atomic_none(); }
inline void SetAtomicNoneImpl() { set_atomic_none(); }
inline void Trap() { __builtin_trap(); }

constexpr uint32_t DivCeil(uint32_t value, uint32_t divisor) { return (value + divisor - 1) / divisor; }
constexpr uint32_t AlignUp(uint32_t value, uint32_t multiple) { return DivCeil(value, multiple) * multiple; }

inline int64_t GetSubBlockIdxImpl() { return kfcheck::hook::subBlockIndex(); }
inline int64_t GetTaskRationImpl() { return kfcheck::hook::launchedRatio(); }
/// On a vector core, its index among all that were launched.
inline int64_t GetBlockIdxImpl() {
  return kfcheck::hook::blockIndex() * kfcheck::hook::launchedRatio() + kfcheck::hook::subBlockIndex();
}

inline int64_t GetSubBlockIdx() { return GetSubBlockIdxImpl(); }
inline int64_t GetTaskRation() { return GetTaskRationImpl(); }
inline int64_t GetBlockIdx() { return GetBlockIdxImpl(); }

using TEventID = int8_t;

struct TPipe {
  /// Nothing else on this core uses a flag, so the first is always free.
  TEventID FetchEventID(HardEvent /*event*/) { return 0; }
  template <HardEvent Event>
  TEventID FetchEventID() {
    return 0;
  }
  uint8_t* GetBaseAddr(int position) {
    using kfcheck::hook::Buffer;
    const auto where = static_cast<TPosition>(position);
    return PhyPosIsL1(where) || PhyPosIsUB(where)
               ? kfcheck::hook::bufferBase(PhyPosIsL1(where) ? Buffer::L1 : Buffer::Ub)
               : nullptr;
  }
};

inline TPipe* GetTPipePtr() {
  static TPipe pipe;
  return &pipe;
}

}  // namespace AscendC
