#include "model/service/dispatcher.h"

#include <algorithm>
#include "model/queue/ssbuf_layout.h"
#include "model/service/scm_service.h"

namespace kfcheck {

void Dispatcher::run(std::span<const Registration> objects) {
  startUp();
  setUp(objects);
  state_.started = true;
  const auto sharesBoth = [](const Registration& object) { return object.signature.sharesBothInputs(); };
  const Launch& launch = aic_.machine().launch();
  if (launch.usesSsbuf() && std::all_of(objects.begin(), objects.end(), sharesBoth)) {
    answerDoorbell();
  } else {
    poll();
  }
  if (drainsSiblingsEvents(launch)) {
    publishEventCounts();
  }
}

// Only aiv0 has requests, so its ring is served to the end, and then aiv1's QUIT.
void Dispatcher::answerDoorbell() {
  while (state_.quits < endpoints_.size()) {
    ServerEndpoint& endpoint = endpoints_[state_.quits];
    aic_.waitEvent(pairFlag(ssbuf::kDoorbellFlag, endpoint.client()));
    if (const std::optional<Address> slot = endpoint.receive()) {
      serve(endpoint, *slot);
      endpoint.free(*slot);
    }
  }
}

void Dispatcher::publishEventCounts() {
  for (const ServerEndpoint& endpoint : endpoints_) {
    const Address place = eventCountsOf(transport_, aic_, sibling(endpoint.client()));
    aic_.store(place, std::as_bytes(std::span(endpoint.answersSent())));
    aic_.dcci(place);
  }
  aic_.notify(PipeId::Fix, {eventId(transport_.limits().startupEvent), Audience::VectorCores});
}

void Dispatcher::noteQuit(Address slot) {
  const Field launched = aic_.machine().launch().usesSsbuf() ? Field::UserDataLow : Field::Mark;
  const bool wasAlone = SlotReader(aic_, transport_.wire(), slot).get(launched) == 1;
  state_.quits = wasAlone ? transport_.limits().vectorCores : state_.quits + 1;
}

void Dispatcher::poll() {
  // A pass serves at most one message of each ring, unless one takes the lock. A ring that has quit is still polled.
  while (state_.quits < endpoints_.size()) {
    aic_.beginPoll();
    state_.outOfTurn.reset();
    state_.progressed = false;
    for (ServerEndpoint& endpoint : endpoints_) {
      serveRing(endpoint);
    }
    if (!state_.progressed) {
      aic_.awaitChange();
    }
  }
}

void Dispatcher::startUp() {
  if (aic_.machine().launch().usesSsbuf()) {
    for (const CoreId core : kVectorCores) {
      transport_.clearWorkspace(aic_, core);
    }
    for (const CoreId core : kVectorCores) {
      aic_.raiseFlag(PipeId::Mte2, pairFlag(ssbuf::kStartupFlag, core));
    }
    return;
  }
  const EventId ready = eventId(transport_.limits().startupEvent);
  if (!aic_.machine().chip().cubeClearsWorkspace) {
    aic_.waitEvent(ready);
    return;
  }
  for (const CoreId core : kVectorCores) {
    if (ordinal(core) < transport_.limits().vectorCores) {
      transport_.clearWorkspace(aic_, core);
    }
  }
  aic_.notify(PipeId::Mte3, {ready, Audience::VectorCores});
}

void Dispatcher::setUp(std::span<const Registration> objects) {
  objects_.resize(objects.size());
  for (size_t sub = 0; sub < transport_.limits().vectorCores; ++sub) {
    ServerEndpoint& endpoint = endpoints_.emplace_back(aic_, transport_, signals_, kVectorCores.at(sub));
    for (size_t n = 0; n < objects.size(); ++n) {
      Instances& instances = objects_[n];
      if (sub != 0 && instances[0]->isShared()) {
        instances[sub] = instances[0];
        continue;
      }
      Engine& engine = *engines_.emplace_back(std::make_unique<Engine>(cube_, objects[n].signature));
      instances[sub] = services_.emplace_back(factory_.create(engine)).get();
      instances[sub]->setUp(objects[n].tiling, endpoint, static_cast<InstanceId>(n));
    }
  }
}

/// The lock belongs to the ring: any message that does not renew it ends it.
void Dispatcher::serveRing(ServerEndpoint& endpoint) {
  for (;;) {
    const std::optional<Address> slot = endpoint.receive();
    if (!slot && !state_.lockedBy) {
      return;
    }
    if (!slot) {
      aic_.awaitChange();
      aic_.beginPoll();
      continue;
    }
    const std::optional<QueueLock> lock = serve(endpoint, *slot);
    if (!lock) {
      endpoint.rollBack();
      state_.outOfTurn = endpoint.client();
      state_.lockedBy.reset();
      return;
    }
    // The slot is freed last, so a client can see its event while the slot is still taken.
    endpoint.free(*slot);
    state_.progressed = true;
    state_.lockedBy = *lock == QueueLock::Held ? std::optional(endpoint.client()) : std::nullopt;
    if (!state_.lockedBy) {
      return;
    }
    aic_.beginPoll();
  }
}

/// Returns nothing if the message is out of turn.
std::optional<QueueLock> Dispatcher::serve(ServerEndpoint& endpoint, Address slot) {
  const WireFormat& wire = transport_.wire();
  const Head head = transport_.unpackHead(aic_, SlotReader(aic_, wire, slot).get(Field::Head));
  signals_.account.decoded(endpoint.client(), head);
  const uint32_t service = static_cast<uint32_t>(head.function) & wire.serviceMask;
  if (service == wire.matmulService) {
    return route(endpoint, slot, head);
  }
  if (service == wire.scmService) {
    signals_.serviceEntered(slot);
    serveScm(endpoint, slot, head.function);
    signals_.serviceLeft();
  } else if (head.function == codeOf(wire, Function::Quit)) {
    noteQuit(slot);
  } else {
    endpoint.refuse(Refusal::UnknownService);
    return state_.lockedBy ? QueueLock::Held : QueueLock::Released;
  }
  return QueueLock::Released;
}

std::optional<QueueLock> Dispatcher::route(ServerEndpoint& endpoint, Address slot, const Head& head) {
  for (const Instances& instances : objects_) {
    Service& service = *instances[ordinal(endpoint.client())];
    if (service.instance() != head.instance) {
      continue;
    }
    switch (service.takeTurn(head.function, turns_, endpoint.client())) {
      case Turn::RollBack:
        return std::nullopt;
      case Turn::Drop:
        return QueueLock::Released;
      case Turn::Serve: {
        signals_.serviceEntered(slot);
        const QueueLock lock = service.process(slot, head.function, endpoint);
        signals_.serviceLeft();
        return lock;
      }
    }
  }
  endpoint.refuse(Refusal::UnknownObject);
  return QueueLock::Released;
}

}  // namespace kfcheck
