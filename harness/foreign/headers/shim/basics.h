// What kfc_comm_gm.h expects of its neighbours. The build defines MAX_MSG_COUNT and KFCHECK_UB_BYTES.
#pragma once

#include "harness/foreign/headers/shim/hooks.h"
#include "harness/foreign/headers/shim/position.h"

#define __aicore__
#define __gm__
#define __ubuf__
#define __cbuf__
#define __inout_pipe__(pipe)
#define GM_ADDR uint8_t*
#define ASCENDC_CPU_DEBUG 1
#define __ASCENDC_INCLUDE_INTERNAL_HEADERS__
#define likely(condition) __builtin_expect(!!(condition), 1)
#define unlikely(condition) __builtin_expect(!!(condition), 0)
#define ASSERT(...) ((__VA_ARGS__) ? (void)0 : ::kfcheck::shim::fail(#__VA_ARGS__))
#define ASCENDC_ASSERT(condition, ...) ASSERT(condition)
#define ASCENDC_DEBUG_ASSERT(condition, ...) ASSERT(condition)
#define KERNEL_LOG(...)
#define TRACE_START(id)
#define TRACE_STOP(id)

KFCHECK_SHIM_BEGIN

enum pipe_t { PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_ALL, PIPE_FIX };
enum event_t { EVENT_ID0, EVENT_ID1, EVENT_ID2, EVENT_ID3, EVENT_ID4, EVENT_ID5, EVENT_ID6, EVENT_ID7 };
enum cache_line_t { SINGLE_CACHE_LINE, ENTIRE_DATA_CACHE };
enum dcci_dst_t { CACHELINE_ALL, CACHELINE_UB, CACHELINE_OUT, CACHELINE_ATOMIC };

namespace kfcheck::shim {

inline void fail(const char* condition) { hook::assertionFailed(condition); }

constexpr hook::Pipe pipeOf(int pipe) {
  switch (pipe) {
    case PIPE_S:
      return hook::Pipe::Scalar;
    case PIPE_MTE2:
      return hook::Pipe::Mte2;
    case PIPE_MTE3:
      return hook::Pipe::Mte3;
    case PIPE_FIX:
      return hook::Pipe::Fix;
    case PIPE_ALL:
      return hook::Pipe::All;
    default:
      return hook::Pipe::Other;
  }
}

constexpr int kPipeCount = PIPE_FIX + 1;
constexpr uint8_t between(pipe_t from, pipe_t to) { return static_cast<uint8_t>(from * kPipeCount + to); }

}  // namespace kfcheck::shim

inline int64_t get_block_idx() { return kfcheck::hook::blockIndex(); }
inline int64_t get_subblockid() { return kfcheck::hook::subBlockIndex(); }

inline void dcci(const volatile void* address, int lines, int destination = CACHELINE_OUT) {
  // CACHELINE_UB acts on lines of UB alone.
  if (destination != CACHELINE_UB) {
    lines == ENTIRE_DATA_CACHE ? kfcheck::hook::dcciAll() : kfcheck::hook::dcci(address);
  }
}

inline void dc_preload(const volatile void* address, int64_t offset) {
  kfcheck::hook::preload(static_cast<const volatile uint8_t*>(address) + offset);
}

/// A build with __MSTX_DFX_REPORT__ tells the vendor's sanitizer of each receive.
inline void __mstx_dfx_report_stub(uint32_t /*kind*/, uint32_t /*bytes*/, void* /*record*/) {}
inline void pipe_barrier(pipe_t pipe) { kfcheck::hook::pipeBarrier(kfcheck::shim::pipeOf(pipe)); }

inline void copy_ubuf_to_gm_align_v2(void* to, const void* from, uint8_t /*stream*/, uint32_t bursts,
                                     uint32_t burstBytes, uint8_t /*l2Mode*/, uint64_t toPitch, uint32_t fromPitch) {
  kfcheck::hook::copyUbToGm(to, from, bursts, burstBytes, toPitch, fromPitch);
}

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
constexpr kfcheck::hook::Pipe kfcheckSource = kfcheck::shim::pipeOf(static_cast<int>(Event) /
                                                                    kfcheck::shim::kPipeCount);
template <HardEvent Event>
constexpr kfcheck::hook::Pipe kfcheckWaiter = kfcheck::shim::pipeOf(static_cast<int>(Event) %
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
  constexpr kfcheck::hook::Pipe kPipe = kfcheck::shim::pipeOf(Pipe);
  kfcheck::hook::pipeBarrier(kPipe);
}
template <pipe_t Pipe>
void NotifyEvent(uint16_t id) {
  constexpr kfcheck::hook::Pipe kPipe = kfcheck::shim::pipeOf(Pipe);
  kfcheck::hook::notify(kPipe, id);
}

inline int64_t GetSubBlockIdxImpl() { return kfcheck::hook::subBlockIndex(); }
inline int64_t GetTaskRationImpl() { return kfcheck::hook::launchedRatio(); }
/// On a vector core, its index among all that were launched.
inline int64_t GetBlockIdxImpl() {
  return kfcheck::hook::blockIndex() * kfcheck::hook::launchedRatio() + kfcheck::hook::subBlockIndex();
}

struct TPipe {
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

KFCHECK_SHIM_END
