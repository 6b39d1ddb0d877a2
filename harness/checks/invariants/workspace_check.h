#pragma once

#include "harness/checks/watched.h"

namespace kfcheck {

/// What is the same in every case of a build.
struct BuildFacts {
  /// By block.
  std::vector<BlockRegions> regions;
  HeadDecoder heads;
  std::vector<Finding> findings;
};

/// Asks the transport, on one core, for the regions of every block and for the head word of every message.
void inspectTransport(Transport& transport, Core& core, BuildFacts& buildFacts, Findings& findings);

/// Clearing zeroes a core's own rings and release word, and nothing else.
class ClearingCheck {
 public:
  explicit ClearingCheck(const Watched& watched);

 private:
  void requireOwn(Core& core, Range range);
  void onSignalled(Core& core);
  void requireNoneValid(Core& core, CoreId owner);
  void requireZero(Core& core, CoreId owner, Range range, const char* what);

  const Watched& watched_;
};

}  // namespace kfcheck
