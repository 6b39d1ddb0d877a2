#include "harness/checks/invariants/liveness_check.h"

#include <fmt/core.h>

namespace kfcheck {

LivenessCheck::LivenessCheck(const Watched& watched, const Ledger& ledger, const StagingCheck& staging,
                             const Dispatcher::State& dispatcher)
    : watched_(watched), ledger_(ledger), staging_(staging), dispatcher_(dispatcher) {
  watched.cube.signals.ranAway.connect<&LivenessCheck::onRanAway>(this);
}

LivenessCheck::Wait LivenessCheck::waitOf(CoreId core) const {
  const Call* call = ledger_.current(core).call;
  const std::string where = call != nullptr ? "in " + call->print(watched_.scenario)
                                            : (phaseOf(core) == CorePhase::Quitting ? "to quit" : "at registration");
  if (const auto* event = std::get_if<Core::AwaitsEvent>(&watched_.machine.core(core).wait())) {
    const bool fromCube = call == nullptr || specOf(call->op).onObject();
    return {call == nullptr ? "start-up" : (fromCube ? "event" : "flag"),
            fmt::format("{} for event {}, which {} will never send", where, ordinal(event->id),
                        fromCube ? "the cube core" : name(sibling(core))),
            std::nullopt};
  }
  if (const std::optional<StagingCheck::Shortage> shortage = staging_.shortageOf(core)) {
    return {shortage->subject, fmt::format("{} for {}", where, shortage->explanation), shortage->quirk};
  }
  return {"slot", fmt::format("{} for a free slot, with {} messages unserved", where, ledger_.queued(core).size()),
          std::nullopt};
}

std::string LivenessCheck::stateOfCube() const {
  if (!dispatcher_.started) {
    return watched_.machine.halted()
               ? "stopped at start-up"
               : fmt::format("waiting at start-up for event {} from every vector core", watched_.limits.startupEvent);
  }
  if (ledger_.isServing()) {
    return fmt::format("serving {}'s {}", name(ledger_.inHand()->sender()), ledger_.inHand()->kind());
  }
  const std::string quits = fmt::format("{} of {} quits seen", dispatcher_.quits, watched_.limits.vectorCores);
  if (dispatcher_.lockedBy) {
    return fmt::format("polling only {}'s queue, which holds the lock; {}", name(*dispatcher_.lockedBy), quits);
  }
  if (dispatcher_.outOfTurn) {
    return fmt::format("rolling back {}'s IterateAll until {} takes its turn; {}", name(*dispatcher_.outOfTurn),
                       name(sibling(*dispatcher_.outOfTurn)), quits);
  }
  return "polling empty queues, " + quits;
}

std::string LivenessCheck::stateOf(CoreId core) const {
  switch (phaseOf(core)) {
    case CorePhase::NotLaunched:
      return "not launched";
    case CorePhase::Unregistered:
      return "returned before registration";
    case CorePhase::Finished:
      return "finished";
    default:
      break;
  }
  if (core == CoreId::Aic) {
    return stateOfCube();
  }
  if (watched_.machine.halted() || watched_.machine.core(core).canRun()) {
    const Call* call = ledger_.current(core).call;
    return call != nullptr ? "in " + call->print(watched_.scenario) : "starting or quitting";
  }
  return "waits " + waitOf(core).text;
}

// A core that waits for its sibling, or for a cube core that the sibling holds up, tells less than the sibling does.
CoreId LivenessCheck::mostTelling() const {
  CoreId best = CoreId::Aic;
  int bestRank = 0;
  for (const CoreId core : kVectorCores) {
    if (phaseOf(core) >= CorePhase::Registering && phaseOf(core) != CorePhase::Finished) {
      const int rank = dispatcher_.lockedBy == core
                           ? 4
                           : (waitOf(core).subject == "flag" ? 1 : (ledger_.queued(core).empty() ? 3 : 2));
      best = rank > bestRank ? core : best;
      bestRank = std::max(rank, bestRank);
    }
  }
  return best;
}

void LivenessCheck::reportStandstill() const {
  const CoreId core = mostTelling();
  if (const std::optional<CoreId> early = dispatcher_.outOfTurn;
      early && !dispatcher_.lockedBy &&
      (core == CoreId::Aic || !ledger_.queued(core).empty() || waitOf(core).subject == "flag")) {
    const std::deque<Posted>& queued = ledger_.queued(*early);
    watched_.findings.add(
        queued.empty() ? Place{early} : queued.front().place,
        {"liveness.livelock", "rollback",
         fmt::format("The cube core rolls back {}'s IterateAll for ever, because {} never takes its ibShare turn.",
                     name(*early), name(sibling(*early)))});
  } else if (core == CoreId::Aic) {
    watched_.findings.add({"liveness.deadlock", dispatcher_.started ? "quit" : "start-up",
                           fmt::format("The cube core never finishes: it is {}.", stateOfCube())});
  } else {
    const Wait wait = waitOf(core);
    watched_.findings.add(core, {.check = "liveness.deadlock",
                                 .subject = wait.subject,
                                 .message = fmt::format("{} waits {}.", name(core), wait.text),
                                 .quirk = wait.quirk});
  }
}

void LivenessCheck::reportEndlessRun() const {
  watched_.findings.add(CoreId::Aic,
                        {"liveness.livelock", "steps",
                         fmt::format("The kernel goes on far beyond its work. The cube core is {}.", stateOfCube())});
}

void LivenessCheck::reportEndlessLoop(CoreId core, int line) const {
  watched_.findings.add(
      {core, line, watched_.findings.placeOf(core).call},
      {.check = "liveness.livelock",
       .subject = "while",
       .message = fmt::format("{} never leaves its while loop, because each turn starts the run again.", name(core)),
       .blame = Blame::Caller});
}

void LivenessCheck::onRanAway(const Engine& /*engine*/) {
  watched_.reportHere(CoreId::Aic, {"liveness.livelock", "engine",
                                    "The service keeps the engine computing far beyond what the caller asked for."});
}

}  // namespace kfcheck
