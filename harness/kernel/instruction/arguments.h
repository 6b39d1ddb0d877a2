#pragma once

#include <array>
#include <cstdarg>
#include <cstring>

#include "harness/kernel/instruction/instruction.h"

namespace kfcheck::kernel {

/// Reads an argument where the calling code has it.
inline Argument argumentAt(std::byte* place, const ArgumentType& type) {
  uint64_t bits = 0;
  if (type.kind == ArgumentType::Kind::Object || type.bytes == 0) {
    return {type, bits, place};
  }
  std::memcpy(&bits, place, type.bytes);
  const bool isSigned =
      type.kind == ArgumentType::Kind::Number &&
      (type.element == Element::Int8 || type.element == Element::Int16 || type.element == Element::Int32);
  const uint32_t unused = 64 - 8 * type.bytes;
  return {type, isSigned ? static_cast<uint64_t>(static_cast<int64_t>(bits << unused) >> unused) : bits, place};
}

using ArgumentRoom = std::array<Argument, 48>;

/// Reads all arguments of an intrinsic into `room`. `bytesAt(address, size)` gives the bytes as the core sees them.
template <class BytesAt>
std::span<const Argument> readArguments(const ArgumentType* types, std::va_list places, ArgumentRoom& room,
                                        const BytesAt& bytesAt) {
  size_t count = 0;
  for (; types[count].kind != ArgumentType::Kind::End; ++count) {
    const std::byte* place = bytesAt(va_arg(places, const void*), types[count].bytes);
    room.at(count) = argumentAt(const_cast<std::byte*>(place), types[count]);
  }
  return std::span(room).first(count);
}

}  // namespace kfcheck::kernel
