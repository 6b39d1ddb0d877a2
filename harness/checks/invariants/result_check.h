#pragma once

#include "harness/checks/watched.h"
#include "harness/reference/oracle.h"

namespace kfcheck {

/// Every output equals the reference, and nothing else is written. It also tells of races, which break rule C20.
class ResultCheck {
 public:
  ResultCheck(const Watched& watched, Oracle& oracle);

  void requireGuardsIntact() const;

 private:
  void onDiffers(const Discrepancy& discrepancy);
  void onRaced(const Race& race);
  [[nodiscard]] std::string nameOf(size_t instance) const;

  const Watched& watched_;
  /// By instance. A wrong tensor is usually wrong in many places.
  std::vector<bool> reported_;
};

}  // namespace kfcheck
