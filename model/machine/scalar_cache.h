#pragma once

#include <unordered_map>
#include <vector>

#include "model/machine/memory.h"

namespace kfcheck {

struct CachedLine {
  Address address;
  std::array<std::byte, kCacheLineBytes> bytes{};
  /// Memory's version when the line was filled.
  LineVersion version{};
  /// One bit for each byte that this core stored.
  uint64_t dirtyBytes = 0;
  CodeSite lastStore = CodeSite::None;
  bool loadedSinceFill = false;
};

/// A core's private write-back data cache. Nothing keeps it coherent with other cores, or with its own core's DMA.
class ScalarCache {
 public:
  ScalarCache(Memory& memory, CoreId owner) : memory_(memory), owner_(owner) {}

  CachedLine* find(Address line);
  /// The cached copy, however old, or else a new one.
  CachedLine& fetch(Address line);
  [[nodiscard]] bool isStale(const CachedLine& line) const { return memory_.version(line.address) != line.version; }
  /// Whether writing the line back would put old values over someone else's write.
  [[nodiscard]] bool wouldUndoWrite(const CachedLine& line) const;
  /// Writes the whole line back if any of it is dirty, then drops it.
  void cleanAndInvalidate(const CachedLine& line);

  [[nodiscard]] const std::vector<CachedLine>& lines() const { return lines_; }

 private:
  Memory& memory_;
  CoreId owner_;
  std::vector<CachedLine> lines_;
  std::unordered_map<uint64_t, size_t> indexOf_;
};

}  // namespace kfcheck
