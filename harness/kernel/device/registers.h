// What the compiler provides for the register code of chip 3510. Its register types are in types.h.
#pragma once

#include <type_traits>

#include "harness/kernel/device/intrinsic.h"

enum class Post { NO_POST_UPDATE_VALUE, POST_UPDATE_VALUE };
enum class StoreMode { NOSTORED, STORED };
enum class Bin { N0, N1 };
enum MemoryBarrier_t {
  VV_ALL,
  VST_VLD,
  VLD_VST,
  VST_VST,
  VS_ALL,
  VST_LD,
  VLD_ST,
  VST_ST,
  SV_ALL,
  ST_VLD,
  LD_VST,
  ST_VST
};

#define KFCHECK_MODE(name, Type, value) inline constexpr std::integral_constant<Type, static_cast<Type>(value)> name{};
KFCHECK_MODE(HIGHER, HiloPart, 1)
KFCHECK_MODE(INC_ORDER, Order, 0)
KFCHECK_MODE(DEC_ORDER, Order, 1)
KFCHECK_MODE(MODE_UNKNOWN, Mode, 0)
KFCHECK_MODE(MODE_MERGING, Mode, 1)
KFCHECK_MODE(MODE_ZEROING, Mode, 2)
KFCHECK_MODE(NORM, Dist, 0)
KFCHECK_MODE(NORM_B8, DistVST, 0)
KFCHECK_MODE(NORM_B16, DistVST, 1)
KFCHECK_MODE(NORM_B32, DistVST, 2)
KFCHECK_MODE(PART_EVEN, Part, 0)
KFCHECK_MODE(PART_ODD, Part, 1)
KFCHECK_MODE(PAT_ALL, Pat, 0)
KFCHECK_MODE(PAT_ALLF, Pat, 15)
KFCHECK_MODE(POS_LOWEST, Pos, 0)
KFCHECK_MODE(POS_HIGHEST, Pos, 1)
KFCHECK_MODE(ROUND_R, ROUND, 0)
KFCHECK_MODE(ROUND_A, ROUND, 1)
KFCHECK_MODE(ROUND_F, ROUND, 2)
KFCHECK_MODE(ROUND_C, ROUND, 3)
KFCHECK_MODE(ROUND_Z, ROUND, 4)
KFCHECK_MODE(ROUND_O, ROUND, 5)
KFCHECK_MODE(RS_DISABLE, RoundingSaturation, 0)
KFCHECK_MODE(RS_ENABLE, RoundingSaturation, 1)
#undef KFCHECK_MODE
inline constexpr Spr SPR_AR_VALUE = Spr::SPR_AR_VALUE;

/// The API also calls it in constant expressions.
constexpr int32_t get_repeat_ceiling(int32_t count, int32_t perRepeat) { return (count + perRepeat - 1) / perRepeat; }

namespace kfcheck::device {

template <class Enum>
inline constexpr ArgumentType::Tag kTagOf = ArgumentType::Tag::Other;
template <>
inline constexpr ArgumentType::Tag kTagOf<Mode> = ArgumentType::Tag::Merging;
template <>
inline constexpr ArgumentType::Tag kTagOf<Part> = ArgumentType::Tag::Part;
template <>
inline constexpr ArgumentType::Tag kTagOf<Part_T> = ArgumentType::Tag::Part;
template <>
inline constexpr ArgumentType::Tag kTagOf<ROUND> = ArgumentType::Tag::Rounding;
template <>
inline constexpr ArgumentType::Tag kTagOf<RoundingSaturation> = ArgumentType::Tag::Saturation;

template <class Enum, Enum Value>
inline constexpr ArgumentType kTypeOf<std::integral_constant<Enum, Value>>{
    ArgumentType::Kind::Object, Element::Other, 0, kTagOf<Enum>, static_cast<uint8_t>(Value)};

template <class Lane>
inline constexpr ArgumentType kTypeOf<Register<Lane>>{
    ArgumentType::Kind::Object, std::is_same_v<Lane, bool> ? Element::Uint8 : kElementOf<Lane>, sizeof(Register<Lane>)};

/// The API's RegTensor, which begins with a register. Releases differ in its namespace.
template <class Lane, class Trait, const Trait& Registers, template <class, const Trait&> class Tensor>
inline constexpr ArgumentType kTypeOf<Tensor<Lane, Registers>> = kTypeOf<typename Tensor<Lane, Registers>::RegType>;

template <class... T>
vector_bool makePredicate(const char* name, const T&... arguments) {
  vector_bool predicate;
  KFCHECK_EXECUTE(name, kTypesOf<vector_bool, T...>, &predicate, __builtin_addressof(arguments)...);
  return predicate;
}

}  // namespace kfcheck::device

// These return a predicate, and so are preferred to the templates that stand for all other intrinsics.
#define KFCHECK_PREDICATES(width)                                        \
  template <class Pattern>                                               \
  vector_bool pset_##width(const Pattern& pattern) {                     \
    return kfcheck::device::makePredicate("pset_" #width, pattern);      \
  }                                                                      \
  template <class Update>                                                \
  vector_bool plt_##width(uint32_t& count, const Update& update) {       \
    return kfcheck::device::makePredicate("plt_" #width, count, update); \
  }                                                                      \
  inline vector_bool movp_##width() { return kfcheck::device::makePredicate("movp_" #width); }
KFCHECK_PREDICATES(b8)
KFCHECK_PREDICATES(b16)
KFCHECK_PREDICATES(b32)
#undef KFCHECK_PREDICATES
