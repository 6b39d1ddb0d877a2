// What the vendor's build gives an operator's kernel, and what the `main` that kfcheck generates for one calls.
#pragma once

#include <cstdint>
#include <type_traits>

#pragma GCC visibility push(default)
namespace kfcheck::hook {

/// A parameter of the entry, before the workspace and the tiling: the bits of a number, or a new buffer's address.
uint64_t operatorParameter(int index);
uint8_t* operatorWorkspace();
/// Fills the tiling from its file, if there is one.
void startOperatorTiling(void* tiling, uint64_t bytes);
long double operatorTilingField(int index);
[[noreturn]] void refuseOperatorTilingField(int index);
/// Without a struct it is the file's bytes.
uint8_t* uploadOperatorTiling(const void* tiling, uint64_t bytes);
/// Runs the kernel that was called last, and copies its outputs back.
void launchOperator();

}  // namespace kfcheck::hook
#pragma GCC visibility pop

#ifdef KFCHECK_OPERATOR
namespace kfcheck::device {

/// It fits a parameter that is a pointer of any type.
struct AnyPointer {
  uint64_t address;

  template <class T>
  operator T*() const {
    return reinterpret_cast<T*>(address);
  }
};

template <class T>
T copyOf(const void* bytes) {
  T value;
  __builtin_memcpy(&value, bytes, sizeof value);
  return value;
}

/// It also fits a parameter that is the struct itself.
template <class Tiling>
struct TilingArgument : AnyPointer {
  operator Tiling() const { return copyOf<Tiling>(*this); }
};

template <class Field>
void setTilingField(Field& field, int index) {
  const long double value = hook::operatorTilingField(index);
  if constexpr (std::is_enum_v<Field>) {
    setTilingField(reinterpret_cast<std::underlying_type_t<Field>&>(field), index);
  } else {
    field = static_cast<Field>(value);
    if (std::is_integral_v<Field> && field != value) {
      hook::refuseOperatorTilingField(index);
    }
  }
}

}  // namespace kfcheck::device

// The generated kernel calls the entry, and says where it runs.
#pragma push_macro("__global__")
#undef __global__
#define __global__ inline
#undef KERNEL_TASK_TYPE_DEFAULT
#define KERNEL_TASK_TYPE_DEFAULT(type)

#define GET_TILING_DATA_WITH_STRUCT(Struct, name, tiling) \
  Struct name;                                            \
  __builtin_memcpy(&name, tiling, sizeof name);
#define GET_TILING_DATA(name, tiling) GET_TILING_DATA_WITH_STRUCT(KFCHECK_TILING_STRUCT, name, tiling)
#define GET_TILING_DATA_MEMBER(Struct, member, name, tiling)  \
  GET_TILING_DATA_WITH_STRUCT(decltype(Struct::member), name, \
                              (const uint8_t*)(tiling) + __builtin_offsetof(Struct, member))
#define GET_TILING_DATA_PTR_WITH_STRUCT(Struct, name, tiling) const Struct* name = (const Struct*)(tiling);
#endif
