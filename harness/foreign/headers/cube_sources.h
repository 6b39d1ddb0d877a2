// The translation units that wrap kernel_struct_mm.h and mem.h, and the functions that they export.
#pragma once

#include "harness/foreign/headers/loose_headers.h"
#include "harness/scenario/cube_forms.h"

namespace kfcheck {

/// Builds a struct in `room`, by one of its constructors or, for -1, by the default one and an assignment for each
/// bit of `written`. Returns null, or the name of the field that is missing, or "" for a missing constructor.
using BuildStruct = const char* (*)(int kind, int constructor, const int64_t* asked, uint32_t written, void* room,
                                    int64_t* built);
constexpr size_t kStructRoomBytes = 1024;
CompileCache::Unit structsUnit(const std::string& include, Chip chip);

/// mem.h has a branch for each of these.
enum class BufferBuild : uint8_t { CubeCore, VectorCore, HostSimulation };
constexpr std::array kBufferBuilds{BufferBuild::CubeCore, BufferBuild::VectorCore, BufferBuild::HostSimulation};

/// Positions are those of TPosition.
struct BufferView {
  int64_t position, address, bytes, elementBytes;
  /// What GetPosition says of the buffer.
  int64_t namedPosition;
};
/// `buffer` is the ordinal of a Space up to L0C. An `elementBytes` of 0 asks for GetBuffer's default type.
using GetBufferView = void (*)(int buffer, int elementBytes, uint32_t offset, BufferView* view);
CompileCache::Unit buffersUnit(const std::string& include, Chip chip, BufferBuild build);

}  // namespace kfcheck
