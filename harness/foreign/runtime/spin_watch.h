#pragma once

#include <span>

#include "harness/foreign/rewrite/contract.h"
#include "model/machine/core.h"

namespace kfcheck {

/// Blocks a core whose loop only another core can end.
///
/// Such a loop loads from global memory, changes nothing that others can see, and comes back to its top with all its
/// variables as they were. One that counts its turns is given many before it is taken for a spin too.
class SpinWatch {
 public:
  void noteGlobalLoad() { ++globalLoads_; }
  /// A variable that is not on the stack has a new value.
  void noteChange() { ++changes_; }
  /// The core has done what no spin loop would.
  void noteProgress() { ++generation_; }

  void atTopOfLoop(Core& core, LoopState& loop, std::span<const std::byte> stack);

 private:
  uint64_t generation_ = 1;
  uint64_t globalLoads_ = 0;
  uint64_t changes_ = 0;
  /// Once one counting loop has gone on for so long, the others are not waited out.
  uint64_t countedTurns_ = 4096;
};

}  // namespace kfcheck
