// In place of the vendor's macros for tiling structs on the host. Here such a struct has the layout of the device's.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>
#include <string>
#include <vector>

#define BEGIN_TILING_DATA_DEF(name)                     \
  class name {                                          \
   public:                                              \
    size_t GetDataSize() const { return sizeof *this; } \
    void SaveToBuffer(void* buffer, size_t room) const { std::memcpy(buffer, this, std::min(room, sizeof *this)); }

#define TILING_DATA_FIELD_DEF(type, name)          \
  void set_##name(type value) { name##_ = value; } \
  type get_##name() const { return name##_; }      \
  type name##_ = 0;

#define TILING_DATA_FIELD_DEF_ARR(type, count, name)                           \
  void set_##name(const type* values) { std::copy_n(values, count, name##_); } \
  type* get_##name() { return name##_; }                                       \
  type name##_[count] = {};

#define TILING_DATA_FIELD_DEF_STRUCT(type, name) type name;
#define END_TILING_DATA_DEF \
  }                         \
  ;
#define REGISTER_TILING_DATA_CLASS(...)
