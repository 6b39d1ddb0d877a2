// The other types that the device compiler declares, which only a release's own API needs.
#pragma once

#include <stdint.h>

#include <type_traits>

using half = __fp16;

namespace kfcheck::device {

/// Rounds to the nearest number with so many bits of fraction and at least this exponent, the tie to even.
constexpr double roundedToFormat(double value, int fractionBits, int lowestExponent) {
  const int exponent = static_cast<int>(__builtin_bit_cast(uint64_t, value) >> 52 & 0x7FF) - 1023;
  if (exponent > 127 || value == 0) {
    return value;
  }
  // In a sum with this number, the last place is the format's.
  const int lastPlace = (exponent < lowestExponent ? lowestExponent : exponent) - fractionBits;
  const double shifter = __builtin_bit_cast(double, static_cast<uint64_t>(lastPlace + 52 + 1023) << 52);
  return value < 0 ? -(shifter - value - shifter) : shifter + value - shifter;
}

}  // namespace kfcheck::device

struct bfloat16_t {
  bfloat16_t() = default;
  constexpr bfloat16_t(float value)
      : bits(static_cast<uint16_t>(
            __builtin_bit_cast(uint32_t, static_cast<float>(kfcheck::device::roundedToFormat(value, 7, -126))) >> 16)) {
  }
  constexpr operator float() const { return __builtin_bit_cast(float, uint32_t{bits} << 16); }

  uint16_t bits;
};

// Before version 15, clang converts halves by calling these, which the C compiler's library lacks or passes otherwise.
#if __clang_major__ < 15 && defined(__x86_64__)
extern "C" {
[[gnu::used]] inline float __gnu_h2f_ieee(uint16_t bits) {
  const uint32_t magnitude = (bits & 0x7FFFU) << 13;
  const float value = magnitude >= 0x0F800000U ? __builtin_bit_cast(float, magnitude | 0x7F800000U)
                                               : __builtin_bit_cast(float, magnitude) * 0x1p112F;
  return (bits & 0x8000U) != 0 ? -value : value;
}

[[gnu::used]] inline uint16_t __truncdfhf2(double value) {
  const double magnitude = __builtin_fabs(kfcheck::device::roundedToFormat(value, 10, -14));
  const uint32_t finite = __builtin_bit_cast(uint32_t, static_cast<float>(magnitude * 0x1p-112)) >> 13;
  const uint32_t special = __builtin_isnan(value) ? 0x7E00 : 0x7C00;
  return static_cast<uint16_t>((__builtin_signbit(value) ? 0x8000 : 0) | (magnitude < 0x1p16 ? finite : special));
}

[[gnu::used]] inline uint16_t __gnu_f2h_ieee(float value) { return __truncdfhf2(value); }
}
#endif

/// Rounds to odd. The other scalar conversions return integers, as the templates that stand for intrinsics do.
inline half conv_f322f16o(float value) {
  const half nearest = static_cast<half>(value);
  auto bits = __builtin_bit_cast(uint16_t, nearest);
  if (bits % 2 == 0 && __builtin_islessgreater(static_cast<float>(nearest), value)) {
    bits += __builtin_fabsf(nearest) < __builtin_fabsf(value) ? 1 : -1;
  }
  return __builtin_bit_cast(half, bits);
}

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
/// Code moves numbers of these types about. A conversion has no body, and so counts as not modelled.
#define KFCHECK_NUMBER(name) \
  struct name {              \
    name() = default;        \
    name(float value);       \
    operator float() const;  \
    uint8_t bits;            \
  };
KFCHECK_NUMBER(hifloat8_t)
KFCHECK_NUMBER(float8_e4m3_t)
KFCHECK_NUMBER(float8_e5m2_t)
KFCHECK_NUMBER(float8_e8m0_t)
KFCHECK_NUMBER(float4_e1m2x2_t)
KFCHECK_NUMBER(float4_e2m1x2_t)
KFCHECK_NUMBER(hifloat4x2_t)
KFCHECK_NUMBER(int4x2_t)
#undef KFCHECK_NUMBER

namespace kfcheck::device {

/// Besides 256 bytes of lanes, it has room for what harness/kernel/vector/register_call.cpp knows about them.
template <class Lane>
struct Register {
  Register() = default;
  Register(uint64_t resultOfBuiltin);

  uint64_t words[41] = {};
};

}  // namespace kfcheck::device

using vector_bool = kfcheck::device::Register<bool>;
using vector_u8 = kfcheck::device::Register<uint8_t>;
using vector_u16 = kfcheck::device::Register<uint16_t>;
using vector_u32 = kfcheck::device::Register<uint32_t>;
using vector_u64 = kfcheck::device::Register<uint64_t>;
using vector_s4x2 = kfcheck::device::Register<int4x2_t>;
using vector_s8 = kfcheck::device::Register<int8_t>;
using vector_s16 = kfcheck::device::Register<int16_t>;
using vector_s32 = kfcheck::device::Register<int32_t>;
using vector_s64 = kfcheck::device::Register<int64_t>;
using vector_f16 = kfcheck::device::Register<half>;
using vector_bf16 = kfcheck::device::Register<bfloat16_t>;
using vector_f32 = kfcheck::device::Register<float>;
using vector_hif8 = kfcheck::device::Register<hifloat8_t>;
using vector_f8e4m3 = kfcheck::device::Register<float8_e4m3_t>;
using vector_f8e5m2 = kfcheck::device::Register<float8_e5m2_t>;
using vector_f8e8m0 = kfcheck::device::Register<float8_e8m0_t>;
using vector_f4e1m2x2 = kfcheck::device::Register<float4_e1m2x2_t>;
using vector_f4e2m1x2 = kfcheck::device::Register<float4_e2m1x2_t>;

struct vector_align {};
struct vector_address {
  vector_address() = default;
  vector_address(uint64_t /*resultOfBuiltin*/) {}
};

enum class QuantMode_post { NoConv };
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
