#pragma once

#include "harness/checks/invariants/cache_check.h"
#include "harness/checks/invariants/call_check.h"
#include "harness/checks/invariants/event_check.h"
#include "harness/checks/invariants/iterate_check.h"
#include "harness/checks/invariants/liveness_check.h"
#include "harness/checks/invariants/memory_check.h"
#include "harness/checks/invariants/queue_check.h"
#include "harness/checks/invariants/result_check.h"
#include "harness/checks/invariants/ssbuf_check.h"
#include "harness/checks/invariants/workspace_check.h"
#include "harness/checks/reach.h"

namespace kfcheck {

enum class Ending : uint8_t {
  Completed,
  /// No core can go on.
  Standstill,
  /// A crash stopped the kernel.
  Halted,
  OutOfSteps,
  /// The chooser had seen enough.
  Abandoned,
};

/// Everything that watches one case.
class Checkers {
 public:
  Checkers(const Watched& watched, Reach& reach);

  /// Before and after the client executes a call.
  void onCall(CoreId core, const Call& call, const Effect& effect);
  void onReturn(CoreId core, const Call& call, const Effect& effect);
  void watch(const Engine& engine) { iterate_.watch(engine); }
  /// While the cores still stand where they stopped.
  void finish(Ending ending);

  [[nodiscard]] const Ledger& ledger() const { return ledger_; }
  LivenessCheck& liveness() { return liveness_; }

 private:
  const Watched& watched_;
  Ledger ledger_;
  CallCheck calls_;
  QueueCheck queue_;
  CacheCheck cache_;
  ClearingCheck clearing_;
  StagingCheck staging_;
  SsbufCheck ssbuf_;
  EventCheck events_;
  IterateCheck iterate_;
  MemoryCheck memory_;
  LivenessCheck liveness_;
  ReachCounter reach_;
  /// Absent if raw messages are posted, since nobody can say what those ask for.
  std::optional<Oracle> oracle_;
  std::optional<ResultCheck> results_;
};

}  // namespace kfcheck
