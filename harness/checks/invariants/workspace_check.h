#pragma once

#include "harness/checks/watched.h"

namespace kfcheck {

/// What is the same in every case of a build.
struct Survey {
  /// By block.
  std::vector<std::array<SeatRegions, kMaxVectorCores>> regions;
  std::vector<Finding> findings;
};

/// Asks the transport, on one core, for the regions of every block and for the head word of every message.
void surveyTransport(Transport& transport, Core& core, Survey& survey, Findings& findings);

/// Clearing zeroes a core's own rings and release word, and nothing else.
class ClearingCheck {
 public:
  explicit ClearingCheck(const Watched& watched);

 private:
  void onClearing(Core& core, CoreId owner);
  void onCleared(Core& core, CoreId owner);
  void onTransfer(Core& core, PipeId pipe, const Transfer& transfer);
  void onScalarAccess(Core& core, Range range, Access kind);
  void requireOwn(Core& core, Range range);

  const Watched& watched_;
  /// By actor: the core whose regions it is clearing.
  std::array<std::optional<CoreId>, kCoreCount> owners_;
};

}  // namespace kfcheck
