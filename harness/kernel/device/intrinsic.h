// Every intrinsic is a template that hands its name and its arguments to kfcheck, which decodes them.
#pragma once

#include <type_traits>

#include "harness/kernel/device/argument_types.h"

template <int Bits, bool IsSigned>
struct integer_sub_type;

namespace kfcheck::device {

using kernel::ArgumentType;
using kernel::Element;

template <class T>
constexpr Element integerElement() {
  constexpr int kWidth = sizeof(T) == 8 ? 3 : sizeof(T) / 2;
  return static_cast<Element>(static_cast<int>(Element::Int8) + 2 * kWidth + (std::is_signed_v<T> ? 0 : 1));
}

template <class T>
constexpr Element plainElement() {
  if constexpr (std::is_enum_v<T>) {
    return integerElement<std::underlying_type_t<T>>();
  } else if constexpr (std::is_integral_v<T>) {
    return integerElement<T>();
  } else {
    return Element::Other;
  }
}

template <class T>
inline constexpr Element kElementOf = plainElement<T>();

#define KFCHECK_ELEMENT(element, ...) \
  template <>                         \
  inline constexpr Element kElementOf<__VA_ARGS__> = Element::element;
KFCHECK_ELEMENT(Half, half)
KFCHECK_ELEMENT(Bfloat16, bfloat16_t)
KFCHECK_ELEMENT(Float, float)
KFCHECK_ELEMENT(Double, double)
KFCHECK_ELEMENT(Int4, integer_sub_type<4, true>)
#if __CCE_AICORE__ == 310
KFCHECK_ELEMENT(Int4, int4x2_t)
KFCHECK_ELEMENT(Fp8E4m3, float8_e4m3_t)
KFCHECK_ELEMENT(Fp8E5m2, float8_e5m2_t)
KFCHECK_ELEMENT(Hifloat8, hifloat8_t)
KFCHECK_ELEMENT(Fp8E8m0, float8_e8m0_t)
KFCHECK_ELEMENT(Fp4E2m1, float4_e2m1x2_t)
KFCHECK_ELEMENT(Fp4E1m2, float4_e1m2x2_t)
#endif
#undef KFCHECK_ELEMENT

template <class T>
inline constexpr ArgumentType kTypeOf{
    kElementOf<T> == Element::Other ? ArgumentType::Kind::Object : ArgumentType::Kind::Number, kElementOf<T>,
    sizeof(T)};
template <class T>
inline constexpr ArgumentType kTypeOf<T*>{ArgumentType::Kind::Pointer, kElementOf<std::remove_cv_t<T>>, sizeof(T*)};
template <class T>
inline constexpr ArgumentType kTypeOf<__ssbuf__ T> = kTypeOf<std::remove_cv_t<T>>;
template <>
inline constexpr ArgumentType kTypeOf<decltype(nullptr)>{ArgumentType::Kind::Pointer, Element::Other, 0};

template <class... T>
inline constexpr ArgumentType kTypesOf[] = {kTypeOf<std::remove_cv_t<T>>..., {}};

}  // namespace kfcheck::device

#define KFCHECK_INTRINSIC(name)                                                                        \
  template <class... T>                                                                                \
  uint64_t name(const T&... arguments) {                                                               \
    return KFCHECK_EXECUTE(#name, kfcheck::device::kTypesOf<T...>, __builtin_addressof(arguments)...); \
  }
