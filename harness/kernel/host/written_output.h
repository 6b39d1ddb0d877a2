// What launches have left in an allocation. It is judged when the host copies it back, since a workspace may hold
// anything.
#pragma once

#include "harness/kernel/launch/global_memory.h"
#include "harness/kernel/races/memory_history.h"

namespace kfcheck::kernel {

/// The instruction that wrote some bytes last.
struct ByteWriter {
  CodeSite site = CodeSite::None;
  std::optional<DataType> type;

  bool operator==(const ByteWriter&) const = default;
};

struct WrittenOutput {
  enum class Cause : uint8_t { Schedule, Garbage };

  /// Bytes that another run of the same launch left with other values.
  struct Unstable {
    Range range;
    Cause cause = Cause::Schedule;
  };

  /// Of the byte at an offset, or else of the nearest before or after it.
  [[nodiscard]] ByteWriter writerNear(uint64_t offset) const;
  void addWriters(const MemoryHistory& history);

  /// By the offset from which each holds. One for each block of 32 bytes is close enough to name a line.
  std::map<uint64_t, ByteWriter> writers;
  std::vector<Unstable> unstable;
};

}  // namespace kfcheck::kernel
