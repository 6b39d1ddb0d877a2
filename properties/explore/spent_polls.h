#pragma once

#include "properties/explore/digest.h"

namespace kfcheck {

/// Each poll leaves a copy of a slot's first line in the cube core's cache. A correct receiver drops it before it looks
/// again, so states need not differ by it. This says which copies are spent, and notices a receiver that uses one.
class SpentPolls {
 public:
  explicit SpentPolls(const Watched& watched);

  /// For a line of the cube core's cache.
  [[nodiscard]] bool isSpent(const CachedLine& line) const { return line.dirtyBytes == 0 && isSpent(line.address); }
  /// Whether the cube core has used such a line without a dcci, be it cached or not.
  [[nodiscard]] bool wereUsed() const { return used_; }

 private:
  void onOperating(Core& core, Operation operation, Range range);
  void onFoundEmpty(CoreId /*ring*/) { refreshed_.clear(); }
  void onFreed(CoreId /*ring*/, Address /*slot*/) { refreshed_.clear(); }
  [[nodiscard]] bool isSpent(Address line) const;

  const Watched& watched_;
  /// The lines that have had a dcci in this visit to a ring.
  std::vector<Address> refreshed_;
  bool used_ = false;
};

}  // namespace kfcheck
