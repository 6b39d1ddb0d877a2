#pragma once

#include "harness/checks/ledger.h"

namespace kfcheck {

/// Every access stays inside its message, tensor or block, and every value inside its field.
class MemoryCheck {
 public:
  MemoryCheck(const Watched& watched, const Ledger& ledger);

 private:
  void onScalarAccess(Core& core, Range range, Access kind);
  void onAccessing(const Engine& engine, Role role, TensorView view, Range range);
  void onCopying(CoreId core, Range range, Access kind);
  void onCopyingToL1(Range range, Access kind);
  void onBusError(Core& core, Range range);
  void onCubeFault(const CubeFault& fault);
  void onTruncated(CoreId core, Field field, uint64_t value);
  void onClientAssertion(CoreId core, std::string_view assertion, std::optional<Quirk> quirk);

  /// Whether the range lies in one tensor, or in a staging ring.
  [[nodiscard]] bool isAllocated(Range range) const;
  void requireAllocated(CoreId actor, Range range, Access kind, std::string_view what) const;

  const Watched& watched_;
  const Ledger& ledger_;
  bool engineLeftItsOperand_ = false;
};

}  // namespace kfcheck
