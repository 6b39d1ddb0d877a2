#pragma once

#include <unordered_set>

#include "harness/kernel/launch/block.h"

namespace kfcheck::kernel {

class KernelCore;

/// What an address means to the scalar code of one core.
class ScalarMemory {
 public:
  explicit ScalarMemory(KernelCore& core);

  /// These throw CubeFault.
  const std::byte* load(Range range);
  void store(Range range, const std::byte* value);
  /// Past the cache, as chip 3510 can.
  void loadDirectly(Range range, std::byte* into);
  void storeDirectly(Range range, const std::byte* value);

  void dcci(Address address);
  void dcciAll();
  void preload(Address address) { cached_.preload(address); }
  /// Before a copy reads global memory: it does not see this core's cache.
  void requireWrittenBack(Address base, const Walk& walk, CodeSite site, const Clock& clock);

  void onStaleLoad(Range range, const CachedLine& line);
  void onWriteUndone(const CachedLine& line);
  void onWrittenBack(Address line, uint64_t bytes);

 private:
  /// Null if the range is not the core's own.
  std::byte* privateBytes(Range range, Use use);
  std::byte* unifiedBuffer(Range range, Use use);
  [[nodiscard]] std::optional<Range> inSsbuf(Range range) const;
  void noteLoad(Range range, bool isPoll);
  void record(LaunchMemory::Region& region, int64_t offset, uint64_t bytes, Use use, CodeSite site,
              const std::function<bool(const MemoryUse&)>& isExcused = nullptr);

  KernelCore& core_;
  Core& cached_;
  LaunchMemory& memory_;
  /// By id: the core's copy of each static variable.
  std::vector<std::vector<std::byte>> statics_;
  std::vector<std::byte> loaded_;
  bool wasStale_ = false;
  /// Code that invalidates a line expects another core to write it.
  std::unordered_set<uint64_t> polledLines_;
  bool pollsEveryLine_ = false;
  /// Since the last load.
  bool hasInvalidated_ = false;
  /// By line: the first store that has not been written back.
  std::map<Address, std::pair<Tick, CodeSite>> dirty_;
};

}  // namespace kfcheck::kernel
