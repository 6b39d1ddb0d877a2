#pragma once

#include "harness/kernel/launch/global_memory.h"
#include "harness/kernel/launch/launch_log.h"

namespace kfcheck::kernel {

/// The memories during one run of a launch, with who has used each byte.
class LaunchMemory {
 public:
  struct Region {
    Region(Space given, int64_t bytes) : space(given), history(bytes) {}

    Space space;
    MemoryHistory history;
    /// For one of global memory.
    Allocation* allocation = nullptr;
    std::optional<Buffer> buffer;
    /// For global memory and L1, to which two cores may bring the same bytes.
    Buffer* shared = nullptr;
    /// Its contents before the write that is being recorded.
    std::vector<std::byte> earlier;
  };

  LaunchMemory(GlobalMemory& global, LaunchLog& log) : global_(global), log_(log) {}

  /// The allocation that holds the start of a range, and all of it. Throws CubeFault.
  Region& regionOf(Range range);
  Region& regionOf(Buffer& buffer);
  /// `isExcused` may accept an earlier use that no flag orders before this one.
  void record(Region& region, const std::shared_ptr<MemoryUse>& use, int64_t offset, const Walk& walk,
              const std::function<bool(const MemoryUse&)>& isExcused = nullptr);

  /// Null unless the launch has written to it.
  [[nodiscard]] const MemoryHistory* historyOfWrites(const Allocation& allocation) const;
  [[nodiscard]] GlobalMemory& global() const { return global_; }
  /// Counts the changes to global memory.
  [[nodiscard]] uint64_t version() const { return version_; }

 private:
  GlobalMemory& global_;
  LaunchLog& log_;
  std::map<const Allocation*, Region> allocations_;
  std::unordered_map<const Buffer*, Region*> byBuffer_;
  std::deque<Region> onChip_;
  uint64_t version_ = 0;
};

}  // namespace kfcheck::kernel
