#include "harness/checks/invariants/liveness_check.h"

#include <fmt/core.h>

#include <algorithm>
#include "harness/checks/event_names.h"

namespace kfcheck {

DispatcherView dispatcherView(const Watched& watched) {
  DispatcherView view = watched.ring.dispatcher();
  const std::vector<ObjectDecl>& objects = watched.scenario.objects;
  if (std::none_of(objects.begin(), objects.end(),
                   [&](const ObjectDecl& object) { return watched.tensors.plan().takesTurns(object.signature); })) {
    view.outOfTurn.reset();
  }
  return view;
}

LivenessCheck::LivenessCheck(const Watched& watched, const Ledger& ledger, const StagingCheck& staging)
    : watched_(watched), ledger_(ledger), staging_(staging) {
  watched.cube.signals.ranAway.connect<&LivenessCheck::onRanAway>(this);
}

LivenessCheck::Wait LivenessCheck::waitOf(CoreId core) const {
  const Call* call = ledger_.current(core).call;
  const std::string where = call != nullptr ? "in " + call->print(watched_.scenario)
                                            : (phaseOf(core) == CorePhase::Quitting ? "to quit" : "at registration");
  if (const auto* event = std::get_if<Core::AwaitsEvent>(&watched_.machine.core(core).wait())) {
    const bool fromCube = call == nullptr || specOf(call->op).onObject();
    const char* outsideCalls = phaseOf(core) == CorePhase::Quitting ? "drain" : "start-up";
    return {call == nullptr ? outsideCalls : (fromCube ? "event" : "flag"),
            fmt::format("{} for {}, which {} will never send", where, name(event->id),
                        fromCube ? "the cube core" : name(sibling(core))),
            std::nullopt};
  }
  if (const std::optional<StagingCheck::Shortage> shortage = staging_.shortageOf(core)) {
    return {shortage->subject, fmt::format("{} for {}", where, shortage->explanation), shortage->quirk};
  }
  const std::vector<Core::PolledLine>& polled = watched_.machine.core(core).polled();
  if (!polled.empty() && watched_.machine.map().ssbuf.contains(polled.back().address) &&
      !watched_.regionsOf(core).ring.contains(polled.back().address)) {
    return {"record", where + " for its tiling mailbox to be free, or for its addresses in L1", std::nullopt};
  }
  return {"slot", fmt::format("{} for a free slot, with {} messages unserved", where, ledger_.queued(core).size()),
          std::nullopt};
}

std::string LivenessCheck::stateOfCube() const {
  const DispatcherView dispatcher = dispatcherView(watched_);
  const auto* event = std::get_if<Core::AwaitsEvent>(&watched_.cube.core.wait());
  if (event != nullptr && (dispatcher.started || isPairFlag(event->id) || watched_.scenario.isDualMaster())) {
    return fmt::format("waiting for {} from {}", name(event->id),
                       isPairFlag(event->id) ? name(vectorCoreOf(event->id)) : "every vector core");
  }
  if (watched_.scenario.isDualMaster()) {
    return "making the kernel's calls itself";
  }
  if (!dispatcher.started) {
    return watched_.machine.halted()
               ? "stopped at start-up"
               : fmt::format("waiting at start-up for event {} from every vector core", watched_.limits.startupEvent);
  }
  if (ledger_.isServing()) {
    return fmt::format("serving {}'s {}", name(ledger_.inHand()->sender()), ledger_.inHand()->kind());
  }
  const std::string quits = fmt::format("{} of {} quits seen", dispatcher.quits, watched_.limits.vectorCores);
  if (dispatcher.lockedBy) {
    return fmt::format("polling only {}'s queue, which holds the lock; {}", name(*dispatcher.lockedBy), quits);
  }
  if (dispatcher.outOfTurn) {
    return fmt::format("rolling back {}'s IterateAll until {} takes its turn; {}", name(*dispatcher.outOfTurn),
                       name(sibling(*dispatcher.outOfTurn)), quits);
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
LivenessCheck::Clue LivenessCheck::clueOf(CoreId core) const {
  if (phaseOf(core) < CorePhase::Registering || phaseOf(core) == CorePhase::Finished) {
    return Clue::NotBlocked;
  }
  if (watched_.ring.dispatcher().lockedBy == core) {
    return Clue::HoldsTheLock;
  }
  if (waitOf(core).subject == "flag") {
    return Clue::AwaitsSibling;
  }
  return ledger_.queued(core).empty() ? Clue::AwaitsIdleCube : Clue::HasUnservedMessages;
}

CoreId LivenessCheck::mostTelling() const {
  const CoreId core = clueOf(CoreId::Aiv1) > clueOf(CoreId::Aiv0) ? CoreId::Aiv1 : CoreId::Aiv0;
  return clueOf(core) == Clue::NotBlocked ? CoreId::Aic : core;
}

void LivenessCheck::reportStandstill() const {
  const DispatcherView dispatcher = dispatcherView(watched_);
  const CoreId core = mostTelling();
  if (const std::optional<CoreId> early = dispatcher.outOfTurn;
      early && !dispatcher.lockedBy &&
      (core == CoreId::Aic || !ledger_.queued(core).empty() || waitOf(core).subject == "flag")) {
    const std::deque<Posted>& queued = ledger_.queued(*early);
    watched_.findings.add(
        queued.empty() ? Place{early} : queued.front().place,
        {Check::LivenessLivelock, "rollback",
         fmt::format("The cube core rolls back {}'s IterateAll for ever, because {} never takes its ibShare turn.",
                     name(*early), name(sibling(*early)))});
  } else if (core == CoreId::Aic) {
    watched_.findings.add({Check::LivenessDeadlock, dispatcher.started ? "quit" : "start-up",
                           fmt::format("The cube core never finishes: it is {}.", stateOfCube())});
  } else {
    const Wait wait = waitOf(core);
    watched_.findings.add(core, {.check = Check::LivenessDeadlock,
                                 .subject = Subject(wait.subject),
                                 .message = fmt::format("{} waits {}.", name(core), wait.text),
                                 .quirk = wait.quirk});
  }
}

void LivenessCheck::reportEndlessRun() const {
  watched_.findings.add(CoreId::Aic,
                        {Check::LivenessLivelock, "steps",
                         fmt::format("The kernel goes on far beyond its work. The cube core is {}.", stateOfCube())});
}

void LivenessCheck::reportEndlessLoop(CoreId core, int line) const {
  watched_.findings.add(
      {core, line, watched_.findings.placeOf(core).call},
      {.check = Check::LivenessLivelock,
       .subject = "while",
       .message = fmt::format("{} never leaves its while loop, because each turn starts the run again.", name(core)),
       .blame = Blame::Caller});
}

void LivenessCheck::onRanAway(const Engine& /*engine*/) {
  watched_.reportHere(CoreId::Aic, {Check::LivenessLivelock, "engine",
                                    "The service keeps the engine computing far beyond what the caller asked for."});
}

}  // namespace kfcheck
