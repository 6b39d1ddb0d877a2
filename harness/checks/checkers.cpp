#include "harness/checks/checkers.h"

#include <algorithm>

namespace kfcheck {

Checkers::Checkers(const Watched& watched, Reach& reach)
    : watched_(watched),
      ledger_(watched),
      calls_(watched, ledger_),
      queue_(watched, ledger_),
      cache_(watched, ledger_),
      clearing_(watched),
      staging_(watched, ledger_),
      ssbuf_(watched, ledger_),
      events_(watched, ledger_),
      iterate_(watched, ledger_),
      memory_(watched, ledger_),
      liveness_(watched, ledger_, staging_),
      reach_(watched, ledger_, reach) {
  if (!watched.scenario.postsRawMessages()) {
    results_.emplace(watched, oracle_.emplace(watched.tensors, watched.scenario.launch));
  }
}

void Checkers::onCall(CoreId core, const Call& call, const Effect& effect) {
  ledger_.enterCall(core, call, effect);
  reach_.onCall(call);
  if (oracle_) {
    oracle_->onCall(core, call, effect);
  }
}

void Checkers::onReturn(CoreId core, const Call& call, const Effect& effect) {
  if (oracle_) {
    oracle_->onReturn(core, call, effect);
  }
  calls_.onReturn(core, call, effect);
  ledger_.leaveCall(core);
}

void Checkers::finish(Ending ending) {
  if (ending == Ending::Abandoned) {
    return;
  }
  if (ending == Ending::Completed || ending == Ending::Standstill) {
    watched_.ring.settle();
    const DispatcherView dispatcher = dispatcherView(watched_);
    for (const CoreId core : kCores) {
      cache_.requireClean(watched_.machine.core(core));
    }
    // A raw QUIT sends the dispatcher away early.
    const bool polling = dispatcher.started && !ledger_.isServing() && oracle_ &&
                         !std::holds_alternative<Core::AwaitsEvent>(watched_.cube.core.wait());
    for (const CoreId core : kVectorCores) {
      if (polling && ordinal(core) < watched_.limits.vectorCores && dispatcher.lockedBy.value_or(core) == core &&
          dispatcher.outOfTurn != core) {
        queue_.neverServed(core);
      }
    }
  }
  if (ending == Ending::Completed && oracle_) {
    events_.requireNoneLeft();
  } else if (ending == Ending::Standstill) {
    liveness_.reportStandstill();
  } else if (ending == Ending::OutOfSteps) {
    liveness_.reportEndlessRun();
  }
  if (oracle_) {
    oracle_->finish(ending == Ending::Completed);
    results_->requireGuardsIntact();
    reach_.countResults(oracle_->resultsCompared(), oracle_->resultsNotFollowed());
  }
}

}  // namespace kfcheck
