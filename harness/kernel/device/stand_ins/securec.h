// In place of the vendor's library of checked string functions.
#pragma once

#include <cstring>

using errno_t = int;
constexpr errno_t EOK = 0;

inline int memcpy_s(void* to, size_t room, const void* from, size_t bytes) {
  return bytes <= room ? (std::memcpy(to, from, bytes), EOK) : -1;
}

inline int memset_s(void* to, size_t room, int value, size_t bytes) {
  return bytes <= room ? (std::memset(to, value, bytes), EOK) : -1;
}
