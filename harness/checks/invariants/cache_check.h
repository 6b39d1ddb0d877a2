#pragma once

#include "harness/checks/ledger.h"

namespace kfcheck {

/// No load hits a stale line, no write-back undoes another's write, and no line is left dirty.
class CacheCheck {
 public:
  CacheCheck(const Watched& watched, const Ledger& ledger);

  /// For a core that will run no more.
  void requireClean(Core& core) const;

 private:
  void onStaleLoad(Core& core, Range range, const CachedLine& line);
  void onWriteUndone(Core& core, const CachedLine& line);

  [[nodiscard]] bool isPoll(Address address) const;
  /// The offset in its slot of an address in a ring.
  [[nodiscard]] std::optional<uint64_t> offsetInSlot(Address address) const;
  [[nodiscard]] std::string describeLine(Address address) const;

  const Watched& watched_;
  const Ledger& ledger_;
};

}  // namespace kfcheck
