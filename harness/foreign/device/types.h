// The other types that the device compiler declares, which only a release's own API needs.
#pragma once

#include <stdint.h>

#include <type_traits>

using half = __fp16;

/// The KFC layer moves numbers of these types about. A conversion has no body, and so counts as not modelled.
#define KFCHECK_NUMBER(name, Bits) \
  struct name {                    \
    name() = default;              \
    name(float value);             \
    operator float() const;        \
    Bits bits;                     \
  };
KFCHECK_NUMBER(bfloat16_t, uint16_t)

enum pad_t { PAD_NONE, PAD_MODE1, PAD_MODE2, PAD_MODE3, PAD_MODE4, PAD_MODE5, PAD_MODE6, PAD_MODE7, PAD_MODE8 };
enum atomic_type_t { ATOMIC_NONE, ATOMIC_F32, ATOMIC_F16, ATOMIC_S16, ATOMIC_S32, ATOMIC_S8, ATOMIC_BF16 };
enum atomic_op_t { ATOMIC_SUM };
enum addr_cal_mode_t { inc, dec };
enum Order_t { VALUE_INDEX, INDEX_VALUE, ONLY_VALUE, ONLY_INDEX };
enum ub_addr8_t { VA0, VA1, VA2, VA3, VA4, VA5, VA6, VA7 };
enum vpart_t { L128, H128 };
enum mem_t { L1, L0A, L0B, L0C, UB, BT };
enum QuantMode_t {
  NoQuant,
  F322F16,
  VQF322HIF8_PRE,
  QF322HIF8_PRE,
  VQF322HIF8_PRE_HYBRID,
  QF322HIF8_PRE_HYBRID,
  VQS322BF16_PRE,
  QS322BF16_PRE,
  VREQ8,
  REQ8,
  VDEQF16,
  DEQF16,
  VQF322FP8_PRE,
  QF322FP8_PRE,
  VQF322F32_PRE,
  QF322F32_PRE,
  F322BF16,
  VQF162B8_PRE,
  QF162B8_PRE,
  VQF162S4_PRE,
  QF162S4_PRE,
  VREQ4,
  REQ4,
  VQF322B8_PRE,
  QF322B8_PRE,
  VQF322S4_PRE,
  QF322S4_PRE,
  VDEQS16,
  DEQS16,
  VQF162S16_PRE,
  QF162S16_PRE,
  VQF322F16_PRE,
  QF322F16_PRE,
  VQF322BF16_PRE,
  QF322BF16_PRE,
};

// Another way to spell the builtins.
#define __cce_scalar
#define __SIMT_DEVICE_FUNCTIONS_DECL__

inline void asc_prof_start() {}
inline void asc_prof_stop() {}

namespace bisheng::cce {
template <auto Pipe>
void mark_stamp(uint64_t /*index*/) {}
}  // namespace bisheng::cce

#if __CCE_AICORE__ == 310
KFCHECK_NUMBER(hifloat8_t, uint8_t)
KFCHECK_NUMBER(float8_e4m3_t, uint8_t)
KFCHECK_NUMBER(float8_e5m2_t, uint8_t)
KFCHECK_NUMBER(float8_e8m0_t, uint8_t)
KFCHECK_NUMBER(float4_e1m2x2_t, uint8_t)
KFCHECK_NUMBER(float4_e2m1x2_t, uint8_t)
KFCHECK_NUMBER(int4x2_t, uint8_t)

#define KFCHECK_REGISTER(name)      \
  struct name {                     \
    name() = default;               \
    name(uint64_t resultOfBuiltin); \
    uint8_t bytes[256];             \
  };
KFCHECK_REGISTER(vector_bool)
KFCHECK_REGISTER(vector_align)
KFCHECK_REGISTER(vector_address)
KFCHECK_REGISTER(vector_u8)
KFCHECK_REGISTER(vector_u16)
KFCHECK_REGISTER(vector_u32)
KFCHECK_REGISTER(vector_u64)
KFCHECK_REGISTER(vector_s4x2)
KFCHECK_REGISTER(vector_s8)
KFCHECK_REGISTER(vector_s16)
KFCHECK_REGISTER(vector_s32)
KFCHECK_REGISTER(vector_s64)
KFCHECK_REGISTER(vector_f16)
KFCHECK_REGISTER(vector_bf16)
KFCHECK_REGISTER(vector_f32)
KFCHECK_REGISTER(vector_hif8)
KFCHECK_REGISTER(vector_f8e4m3)
KFCHECK_REGISTER(vector_f8e5m2)
KFCHECK_REGISTER(vector_f8e8m0)
KFCHECK_REGISTER(vector_f4e1m2x2)
KFCHECK_REGISTER(vector_f4e2m1x2)
#undef KFCHECK_REGISTER

enum class Part { EVEN, ODD };
enum class Part_T { P0, P1, P2, P3 };
enum class HiloPart { Lower, Higher };
enum class Dist { DIST_NORM };
enum class DistVST { DIST_NORM_B8 };
enum class RoundingSaturation { RS_DISABLE_VALUE, RS_ENABLE_VALUE };
enum class Spr { SPR_AR_VALUE };
enum class Pat { ALL };
enum class Order { INC_ORDER_VALUE, DEC_ORDER_VALUE };
constexpr int POST_UPDATE = 1;
constexpr int LOWER = 0;
enum class ROUND { R, A, F, C, Z, O, H };
enum class Mode { UNKNOWN, MERGING, ZEROING, MERGING_SRC0 };
enum class Pos { LOWEST, HIGHEST };
enum class LD_L2CacheType { L2_CACHE_HINT_NORMAL_FV };
enum class ST_L2CacheType { L2_CACHE_HINT_NORMAL_FV };
#endif

#undef KFCHECK_NUMBER
