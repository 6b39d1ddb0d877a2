#pragma once

#define GM_ADDR uint8_t*

namespace AscendC {

#ifdef __MIX_CORE_AIC_RATION__
constexpr int MIX_NUM = __MIX_CORE_AIC_RATION__;
#else
constexpr int MIX_NUM = 2;
#endif
constexpr uint32_t TOTAL_UB_SIZE = (__NPU_ARCH__ == 2201 ? 192 : 248) * 1024;
constexpr uint64_t RESERVED_WORKSPACE = 32 * 1024 * 1024;

/// One pipe waits for all that another has been given so far.
inline void Order(pipe_t earlier, pipe_t later) {
  set_flag(earlier, later, EVENT_ID0);
  wait_flag(earlier, later, EVENT_ID0);
}

inline void Refresh(const void* line) { dcci(line, SINGLE_CACHE_LINE, CACHELINE_OUT); }
inline void NotifyEvent(pipe_t pipe, uint64_t id) { ffts_cross_core_sync(pipe, 0x21 | id << 8); }
inline void WaitEvent(int64_t id) { wait_flag_dev(id); }

}  // namespace AscendC
