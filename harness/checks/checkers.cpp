#include "harness/checks/checkers.h"

#include <algorithm>

namespace kfcheck {
namespace {

bool startsWithAny(const Finding& finding, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return finding.check.starts_with(prefix); });
}

/// No message, however malformed, excuses these.
bool concernsTheRing(const Finding& finding) {
  return startsWithAny(finding, {"workspace.", "queue."}) &&
         !startsWithAny(finding, {"queue.refused", "queue.unknown-accepted", "queue.turn-order"});
}

}  // namespace

Checkers::Checkers(const Watched& watched, const Dispatcher::State& dispatcher, Reach& reach)
    : watched_(watched),
      dispatcher_(dispatcher),
      ledger_(watched),
      queue_(watched, ledger_),
      cache_(watched, ledger_),
      clearing_(watched),
      staging_(watched, ledger_),
      events_(watched, ledger_),
      iterate_(watched, ledger_),
      memory_(watched, ledger_),
      liveness_(watched, ledger_, staging_, dispatcher),
      reach_(watched, ledger_, reach) {
  if (!watched.scenario.postsRawMessages()) {
    results_.emplace(watched, oracle_.emplace(watched.tensors, watched.scenario.launch.chip));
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
  ledger_.leaveCall(core);
}

void Checkers::finish(Ending ending) {
  if (ending == Ending::Abandoned) {
    return;
  }
  if (ending == Ending::Completed || ending == Ending::Standstill) {
    for (const CoreId core : kCores) {
      cache_.requireClean(watched_.machine.core(core));
    }
    // A raw QUIT sends the dispatcher away early.
    const bool polling = dispatcher_.started && !ledger_.isServing() && oracle_;
    for (const CoreId core : kVectorCores) {
      if (polling && ordinal(core) < watched_.limits.vectorCores && dispatcher_.lockedBy.value_or(core) == core &&
          dispatcher_.outOfTurn != core) {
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
  }
}

void attribute(std::vector<Finding>& findings, const Scenario& scenario, std::span<const Quirk> quirks) {
  if (findings.empty()) {
    return;
  }
  // A race is noticed while the case runs, but it is a rule like the others.
  std::stable_partition(findings.begin(), findings.end(), [](const Finding& finding) { return finding.isRule(); });
  const bool raw = scenario.postsRawMessages();
  const Finding* first = nullptr;
  for (Finding& finding : findings) {
    if (raw && !concernsTheRing(finding)) {
      finding.severity = Severity::Warning;
    }
    // A broken rule explains what goes wrong in the protocol, but not a cache that is handled wrongly.
    const bool independent =
        finding.isRule() || (first != nullptr && first->isRule() && finding.check.starts_with("cache."));
    if (first != nullptr && !independent) {
      finding.cause = first->identity();
      finding.blame = first->blame;
      finding.quirk = finding.quirk ? finding.quirk : first->quirk;
    }
    if (!finding.quirk && !quirks.empty() && !independent && finding.blame == Blame::Implementation &&
        !finding.check.starts_with("cache.")) {
      finding.quirk = quirks.front();
    }
    if (finding.isError() &&
        (first == nullptr || (finding.isRule() && first->blame != Blame::Caller && finding.blame == Blame::Caller))) {
      first = &finding;
    }
  }
}

}  // namespace kfcheck
