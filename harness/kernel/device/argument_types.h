// How compiled device code describes the arguments of an intrinsic. Both it and kfcheck include this.
#pragma once

#include <cstdint>

namespace kfcheck::kernel {

/// Of a number, of what a pointer points to, or of a register's lanes.
enum class Element : uint8_t {
  Other,
  Int8,
  Uint8,
  Int16,
  Uint16,
  Int32,
  Uint32,
  Int64,
  Uint64,
  Half,
  Bfloat16,
  Float,
  Double,
  Int4,
  Fp8E4m3,
  Fp8E5m2,
  Hifloat8,
  Fp8E8m0,
  Fp4E2m1,
  Fp4E1m2,
};

struct ArgumentType {
  /// Booleans and enumerators are numbers. `End` closes a list of types.
  enum class Kind : uint8_t { End, Number, Pointer, Object };
  /// The modes of register instructions are objects whose type is all that they say.
  enum class Tag : uint8_t { None, Merging, Part, Rounding, Saturation, Other };

  Kind kind;
  Element element;
  uint32_t bytes;
  Tag tag = Tag::None;
  uint8_t tagValue = 0;
};

}  // namespace kfcheck::kernel

#pragma GCC visibility push(default)
namespace kfcheck::hook {

/// Any intrinsic. The address of each argument follows the types.
uint64_t execute(const char* name, const kernel::ArgumentType* types, ...);
/// The same in a release's KFC layer or engine, on the core of a scenario that is running.
uint64_t executeInScenario(const char* name, const kernel::ArgumentType* types, ...);

}  // namespace kfcheck::hook
#pragma GCC visibility pop

#if defined(KFCHECK_RELEASE_ENGINE) || defined(KFCHECK_VECTOR_UNIT)
#define KFCHECK_EXECUTE kfcheck::hook::executeInScenario
#else
#define KFCHECK_EXECUTE kfcheck::hook::execute
#endif
