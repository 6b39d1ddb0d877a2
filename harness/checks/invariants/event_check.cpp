#include "harness/checks/invariants/event_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>
#include "harness/checks/event_names.h"

namespace kfcheck {

namespace {

/// Whether the event of one request is what the caller of another waits for.
bool answers(const RequestPtr& served, const RequestPtr& awaited) {
  return served == awaited || (served && served->jointRun && served->jointRun == awaited->jointRun);
}

}  // namespace

EventCheck::EventCheck(const Watched& watched, Ledger& ledger) : watched_(watched), ledger_(ledger) {
  MachineSignals& signals = watched.machine.signals();
  signals.notifyIssued.connect<&EventCheck::onNotify>(this);
  signals.eventRaised.connect<&EventCheck::onRaised>(this);
  signals.eventOverflowed.connect<&EventCheck::onOverflowed>(this);
  signals.eventConsumed.connect<&EventCheck::onConsumed>(this);
  ledger.done.connect<&EventCheck::onDone>(this);
  // On the GM transport each vector core also gets its sibling's events, and never consumes them. Those counters wrap
  // in any long kernel.
  for (const CoreId core : kVectorCores) {
    for (size_t object = 0; object < watched.scenario.objects.size() && !watched.scenario.isDualMaster(); ++object) {
      receivers_[ordinal(core)].awaited.set(ordinal(answerFor(static_cast<InstanceId>(object), core)));
    }
    forEachCall(watched.scenario.program(core), [&](const CallSyntax& call, int) {
      if (const Expr* id = call.op == Op::CrossCoreWaitFlag ? call.find(Param::Id) : nullptr;
          id != nullptr && id->isConstant()) {
        receivers_[ordinal(core)].awaited.set(ordinal(eventId(static_cast<uint64_t>(id->value))));
      }
    });
  }
}

EventId EventCheck::answerFor(InstanceId object, CoreId core) const {
  const bool sharesEvent = !watched_.machine.launch().usesSsbuf() &&
                           watched_.tensors.plan().runsJointly(watched_.scenario.object(object).signature);
  return watched_.limits.answer(object, sharesEvent ? CoreId::Aiv0 : core);
}

bool EventCheck::answersEachCore(const Posted& posted) const {
  return posted.request && posted.request->jointRun && watched_.machine.launch().usesSsbuf();
}

bool EventCheck::isHandshake(CoreId core, EventId id) const {
  const Scenario& scenario = watched_.scenario;
  if (core != CoreId::Aic && waitsOn(core, id)) {
    return false;
  }
  if (isPairFlag(id)) {
    return true;
  }
  if (core == CoreId::Aic) {
    return id == kBothReadyEvent && (scenario.isDualMaster() || scenario.sharesBothInputs());
  }
  return scenario.isDualMaster() && ordinal(id) < scenario.objects.size();
}

std::optional<int64_t> EventCheck::eventsOwed(const Posted& posted) const {
  if (!posted.request) {
    const bool isRequest =
        !posted.function || (posted.function >= Function::Iterate && posted.function <= Function::IterateNBatch);
    return isRequest ? std::nullopt : std::optional(0);
  }
  if (posted.request->answer == Request::Answer::AfterEachResult) {
    return std::min<int64_t>(posted.request->results, watched_.limits.eventWindow);
  }
  return posted.request->answer == Request::Answer::AtEnd ? 1 : 0;
}

void EventCheck::onNotify(Core& core, PipeId pipe, Notification notification) {
  if (core.id() != CoreId::Aic) {
    return;
  }
  const Posted* posted = ledger_.isServing() ? ledger_.inHand() : nullptr;
  for (const CoreId receiver : kVectorCores) {
    if (watched_.machine.launch().launches(receiver) && waitsOn(receiver, notification.id)) {
      receivers_[ordinal(receiver)].inFlight[ordinal(pipe)].push_back(
          posted != nullptr ? Origin{posted->request, posted->place, true, notification.id}
                            : Origin{.id = notification.id});
    }
  }
  const bool freesL1 = isPairFlag(notification.id) && numberOf(notification.id) == watched_.limits.l1FreeFlag;
  // After the last QUIT, a super-kernel tells the vector cores to drain their counters.
  const bool endsKernel =
      posted != nullptr && posted->function == Function::Quit && watched_.machine.launch().superKernel;
  if (posted != nullptr && !freesL1 && !endsKernel) {
    requireOwed(*posted, pipe, notification.id);
  }
}

void EventCheck::requireOwed(const Posted& posted, PipeId pipe, EventId id) {
  const std::optional<int64_t> owed = eventsOwed(posted);
  const CoreId caller = answersEachCore(posted) && isPairFlag(id) ? vectorCoreOf(id) : posted.sender();
  const int64_t sent = ++sent_[ordinal(caller)];
  if (!owed) {
    return;
  }
  const auto report = [&](Check check, const std::string& fault) {
    watched_.reportHere(CoreId::Aic,
                        {check, Subject(posted.kind()),
                         fmt::format("For {}'s {}, the service {}.", name(posted.sender()), posted.kind(), fault)});
  };
  if (sent > *owed) {
    report(Check::EventStray, fmt::format("sends more events than the {} that the caller waits for", *owed));
    return;
  }
  const Request& request = *posted.request;
  const bool standsForAll = request.answer == Request::Answer::AtEnd || sent == watched_.limits.eventWindow;
  const int64_t needed = standsForAll ? resultsOwed(request) : sent;
  if (const EventId own = answerFor(posted.instance, caller); id != own) {
    const bool sameNumber = numberOf(id) == numberOf(own);
    report(Check::EventStray, sameNumber
                                  ? fmt::format("sends {} to another core", name(id))
                                  : fmt::format("signals {}, but the caller waits on {}", name(id), numberOf(own)));
  } else if (request.jointRun && !watched_.machine.launch().usesSsbuf() &&
             ledger_.jointRuns(CoreId::Aiv1) <= *request.jointRun) {
    report(Check::EventEarly, "computes before aiv1 has come to the same call");
  } else if (watched_.hasOwnEngine && ledger_.resultsIssued() < needed) {
    report(Check::EventEarly, fmt::format("signals after {} of the {} results that the event stands for",
                                          ledger_.resultsIssued(), needed));
  } else if (pipe != PipeId::Fix && !watched_.cube.core.pipe(PipeId::Fix).empty()) {
    report(Check::EventEarly, "signals on a pipe that does not wait for the results");
  }
}

void EventCheck::onDone(const Posted& posted) {
  const auto byCore = std::exchange(sent_, {});
  const int64_t sent = answersEachCore(posted) ? std::min(byCore[0], byCore[1]) : byCore[ordinal(posted.sender())];
  if (const std::optional<int64_t> owed = eventsOwed(posted); owed && sent < *owed) {
    watched_.findings.add(CoreId::Aic,
                          {Check::EventMissing, Subject(posted.kind()),
                           fmt::format("For {}'s {}, the service sends {} of the {} events that the caller waits for.",
                                       name(posted.sender()), posted.kind(), sent, *owed)});
  }
}

void EventCheck::onRaised(Core& receiver, EventId id, CoreId sender, PipeId pipe) {
  if (receiver.id() == CoreId::Aic || !waitsOn(receiver.id(), id)) {
    return;
  }
  Receiver& own = receivers_[ordinal(receiver.id())];
  std::vector<Origin>& inFlight = own.inFlight[ordinal(pipe)];
  if (sender != CoreId::Aic) {
    own.counted.push_back({.id = id});
    return;
  }
  own.counted.push_back(std::move(inFlight.front()));
  inFlight.erase(inFlight.begin());
}

void EventCheck::onOverflowed(Core& receiver, EventId id) {
  const bool isAwaited = receiver.id() != CoreId::Aic && waitsOn(receiver.id(), id);
  if (isAwaited) {
    std::erase_if(receivers_[ordinal(receiver.id())].counted, [&](const Origin& origin) { return origin.id == id; });
  }
  if (isAwaited || isHandshake(receiver.id(), id)) {
    watched_.findings.add(receiver.id(), {Check::EventOverflow, "counter",
                                          fmt::format("{}'s counter of {} passes 15, and 16 events vanish.",
                                                      name(receiver.id()), name(id))});
  }
}

void EventCheck::onConsumed(Core& core, EventId id) {
  if (core.id() == CoreId::Aic) {
    return;
  }
  std::vector<Origin>& counted = receivers_[ordinal(core.id())].counted;
  const auto oldest =
      std::find_if(counted.begin(), counted.end(), [&](const Origin& origin) { return origin.id == id; });
  if (oldest == counted.end()) {
    return;
  }
  const Origin origin = std::move(*oldest);
  counted.erase(oldest);
  const auto [call, effect] = ledger_.current(core.id());
  if (call == nullptr || (origin.fromService && !origin.request)) {
    return;
  }
  const bool isOwn = specOf(call->op).onObject() ? effect->await && answers(origin.request, effect->await->request)
                                                 : !origin.fromService;
  if (!isOwn) {
    watched_.findings.add(core.id(),
                          {Check::EventWrongWake, "wait",
                           fmt::format("{} is woken in {} by {}.", name(core.id()), call->print(watched_.scenario),
                                       origin.fromService ? fmt::format("an event for {}'s call on line {}",
                                                                        name(*origin.place.core), origin.place.line)
                                                          : "a flag with the same id")});
  }
}

void EventCheck::requireNoHandshakeLeft() const {
  const bool isFused = watched_.machine.launch().superKernel;
  for (const CoreId core : kCores) {
    for (size_t counter = 0; counter < kEventCounterCount; ++counter) {
      const auto id = static_cast<EventId>(counter);
      const bool ofSibling =
          core != CoreId::Aic && !waitsOn(core, id) && counter < kMaxVectorCores * watched_.scenario.objects.size();
      const bool harmsNextKernel = isFused && (ofSibling || counter == watched_.limits.startupEvent);
      if (const uint8_t count = watched_.machine.core(core).events().count(id);
          count != 0 && (isHandshake(core, id) || harmsNextKernel)) {
        watched_.findings.add(
            {.check = Check::EventLeftOver,
             .subject = harmsNextKernel ? "super-kernel" : "handshake",
             .message = fmt::format("The kernel ends with {}'s counter of {} at {}{}.", name(core), name(id), count,
                                    isFused ? ", which the next kernel of the super-kernel inherits" : "")});
      }
    }
  }
}

void EventCheck::requireNoneLeft() const {
  requireNoHandshakeLeft();
  for (const CoreId core : kVectorCores) {
    for (const Origin& origin : receivers_[ordinal(core)].counted) {
      watched_.findings.add(origin.place, {.check = Check::EventLeftOver,
                                           .subject = origin.fromService ? "result" : "flag",
                                           .message = fmt::format("The kernel ends with {} still raised on {}.",
                                                                  name(origin.id), name(core)),
                                           .blame = origin.fromService ? Blame::Implementation : Blame::Caller});
    }
  }
}

}  // namespace kfcheck
