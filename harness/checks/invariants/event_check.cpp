#include "harness/checks/invariants/event_check.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace kfcheck {

EventCheck::EventCheck(const Watched& watched, Ledger& ledger) : watched_(watched), ledger_(ledger) {
  MachineSignals& signals = watched.machine.signals();
  signals.notifyIssued.connect<&EventCheck::onNotify>(this);
  signals.eventRaised.connect<&EventCheck::onRaised>(this);
  signals.eventOverflowed.connect<&EventCheck::onOverflowed>(this);
  signals.eventConsumed.connect<&EventCheck::onConsumed>(this);
  ledger.done.connect<&EventCheck::onDone>(this);
  for (const CoreId core : kVectorCores) {
    forEachCall(watched.scenario.program(core), [&](const CallSyntax& call, int) {
      if (const Expr* id = call.op == Op::CrossCoreWaitFlag ? call.find(Param::Id) : nullptr;
          id != nullptr && id->isConstant()) {
        receivers_[ordinal(core)].awaitedFlags.set(ordinal(eventId(static_cast<uint64_t>(id->value))));
      }
    });
  }
}

// Each vector core also gets its sibling's events, and never consumes them. Those counters wrap in any long kernel.
bool EventCheck::waitsOn(CoreId core, EventId id) const {
  const bool ownResult = ordinal(id) % 2 == ordinal(core) && ordinal(id) / 2 < watched_.scenario.objects.size();
  return ownResult || receivers_[ordinal(core)].awaitedFlags[ordinal(id)];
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
  if (posted != nullptr) {
    requireOwed(*posted, pipe, notification.id);
  }
}

void EventCheck::requireOwed(const Posted& posted, PipeId pipe, EventId id) {
  const std::optional<int64_t> owed = eventsOwed(posted);
  ++sent_;
  if (!owed) {
    return;
  }
  const auto report = [&](const char* check, const std::string& fault) {
    watched_.reportHere(CoreId::Aic,
                        {check, posted.kind(),
                         fmt::format("For {}'s {}, the service {}.", name(posted.sender()), posted.kind(), fault)});
  };
  const EventId own = resultEvent(posted.instance, posted.sender());
  if (sent_ > *owed) {
    report("event.stray", fmt::format("sends more events than the {} that the caller waits for", *owed));
    return;
  }
  const Request& request = *posted.request;
  const bool standsForAll = request.answer == Request::Answer::AtEnd || sent_ == watched_.limits.eventWindow;
  const int64_t needed = standsForAll ? resultsOwed(request) : sent_;
  if (id != own) {
    report("event.stray", fmt::format("signals event {}, but the caller waits on {}", ordinal(id), ordinal(own)));
  } else if (ledger_.resultsIssued() < needed) {
    report("event.early", fmt::format("signals after {} of the {} results that the event stands for",
                                      ledger_.resultsIssued(), needed));
  } else if (pipe != PipeId::Fix && !watched_.cube.core.pipe(PipeId::Fix).empty()) {
    report("event.early", "signals on a pipe that does not wait for the results");
  }
}

void EventCheck::onDone(const Posted& posted) {
  const int64_t sent = std::exchange(sent_, 0);
  if (const std::optional<int64_t> owed = eventsOwed(posted); owed && sent < *owed) {
    watched_.findings.add(CoreId::Aic,
                          {"event.missing", posted.kind(),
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
  if (receiver.id() != CoreId::Aic && waitsOn(receiver.id(), id)) {
    std::erase_if(receivers_[ordinal(receiver.id())].counted, [&](const Origin& origin) { return origin.id == id; });
    watched_.findings.add(receiver.id(), {"event.overflow", "counter",
                                          fmt::format("{}'s counter of event {} passes 15, and 16 events vanish.",
                                                      name(receiver.id()), ordinal(id))});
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
  const bool isOwn =
      specOf(call->op).onObject() ? effect->await && effect->await->request == origin.request : !origin.fromService;
  if (!isOwn) {
    watched_.findings.add(core.id(),
                          {"event.wrong-wake", "wait",
                           fmt::format("{} is woken in {} by {}.", name(core.id()), call->print(watched_.scenario),
                                       origin.fromService ? fmt::format("an event for {}'s call on line {}",
                                                                        name(*origin.place.core), origin.place.line)
                                                          : "a flag with the same id")});
  }
}

void EventCheck::requireNoneLeft() const {
  for (const CoreId core : kVectorCores) {
    for (const Origin& origin : receivers_[ordinal(core)].counted) {
      watched_.findings.add(origin.place, {.check = "event.left-over",
                                           .subject = origin.fromService ? "result" : "flag",
                                           .message = fmt::format("The kernel ends with event {} still raised on {}.",
                                                                  ordinal(origin.id), name(core)),
                                           .blame = origin.fromService ? Blame::Implementation : Blame::Caller});
    }
  }
}

}  // namespace kfcheck
