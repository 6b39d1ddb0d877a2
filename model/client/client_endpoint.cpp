#include "model/client/client_endpoint.h"

#include <algorithm>
#include "model/queue/event_counts.h"
#include "model/queue/ssbuf_transport.h"

namespace kfcheck {

ClientEndpoint::ClientEndpoint(Core& core, Transport& transport, ProtocolSignals& signals, ClientKind kind,
                               Dialect dialect)
    : core_(core),
      transport_(transport),
      signals_(signals),
      kind_(kind),
      dialect_(dialect),
      coreOfBlock_{core.machine().launch().block, core.id()},
      cursor_(RingCursor::at(transport.ring(core, coreOfBlock_))),
      staging_(core, {transport.stagingArea(core, coreOfBlock_), transport.limits().stagingBytes},
               transport.releaseWord(core, coreOfBlock_)) {}

void ClientEndpoint::startUp(bool sharesBothInputs) {
  if (usesSsbuf()) {
    ringsDoorbell_ = sharesBothInputs;
    core_.waitEvent(pairFlag(ssbuf::kStartupFlag, core_.id()));
    return;
  }
  const EventId ready = eventId(transport_.limits().startupEvent);
  if (core_.machine().chip().cubeClearsWorkspace) {
    core_.waitEvent(ready);
    return;
  }
  transport_.clearWorkspace(core_, core_.id());
  if (core_.machine().launch().ratio < transport_.limits().vectorCores) {
    // The cube core polls the ring of a core that was not launched, too.
    transport_.clearWorkspace(core_, sibling(core_.id()));
  }
  core_.notify(PipeId::Mte3, {ready, Audience::CubeCore});
}

void ClientEndpoint::quit() {
  Message message(transport_.wire());
  const Launch& launch = core_.machine().launch();
  if (usesSsbuf()) {
    message.set(Field::UserDataLow, launch.ratio);
    post(message, Function::Quit, {}, offsetof(ssbuf::Message, body));
    return;
  }
  quitThroughCache(message);
  if (drainsSiblingsEvents(launch)) {
    drainSiblingsEvents();
  }
}

void ClientEndpoint::quitThroughCache(Message& message) {
  message.set(Field::Head, head(Function::Quit, {}));
  const Address slot = takeSlot();
  signals_.account.posted(core_.id(), {slot, message, Function::Quit, {}});

  const auto store = [&](Field field) {
    const Range word = bytesOf(spanOf(transport_.wire(), field), slot);
    core_.store(word.begin, message.bytes().subspan(word.begin - slot, word.bytes));
    return word.begin;
  };
  // A free slot has 0 there, which stands for all the cores of the build.
  if (const Launch& launch = core_.machine().launch(); dialect_.countsCoresInQuit && launch.ratio < launch.mixNum) {
    message.set(Field::Mark, launch.ratio);
    store(Field::Mark);
  }
  core_.dcci(store(Field::Head));
}

void ClientEndpoint::drainSiblingsEvents() {
  core_.waitEvent(eventId(transport_.limits().startupEvent));
  const Address place = eventCountsOf(transport_, core_, core_.id());
  core_.dcci(place);
  const auto counts = core_.load<EventCounts>(place);
  for (size_t object = 0; object < counts.size(); ++object) {
    // The counter has wrapped as often as it could.
    for (uint32_t left = counts[object] & kMaxEventCount; left != 0; --left) {
      core_.waitEvent(resultEvent(static_cast<InstanceId>(object), sibling(core_.id())));
    }
  }
}

void ClientEndpoint::post(Message& message, Function function, InstanceId instance, uint64_t bytes) {
  message.set(Field::Head, head(function, instance));
  send({takeSlot(), message, function, instance}, bytes);
}

void ClientEndpoint::postRaw(const Message& message) { send({takeSlot(), message, std::nullopt, {}}, kMessageBytes); }

void ClientEndpoint::send(const Post& post, uint64_t bytes) {
  signals_.account.posted(core_.id(), post);
  if (usesSsbuf()) {
    // The cube core sees each store by itself, so the word with the valid bit goes last.
    storeWords(core_, post.slot + ssbuf::kWordBytes,
               post.message.bytes().subspan(ssbuf::kWordBytes, bytes - ssbuf::kWordBytes));
    core_.store(post.slot, post.message.bytes().first(ssbuf::kWordBytes));
    if (ringsDoorbell_) {
      core_.raiseFlag(PipeId::Mte2, pairFlag(ssbuf::kDoorbellFlag, core_.id()));
    }
    return;
  }
  Transfer transfer = Transfer::of(post.slot, post.message.bytes());
  transfer.isPost = true;
  lastPost_ = core_.issue(PipeId::Mte3, std::move(transfer));
}

Address ClientEndpoint::takeSlot() {
  signals_.account.allocating(core_.id());
  const Address slot = transport_.allocate(core_, cursor_);
  signals_.account.allocated(core_.id(), slot, cursor_);
  // Every post goes out through one scratch buffer in UB.
  core_.awaitLanded(PipeId::Mte3, lastPost_);
  return slot;
}

uint64_t ClientEndpoint::head(Function function, InstanceId instance) {
  return transport_.packHead(core_, codeOf(transport_.wire(), function), instance);
}

StagedBlock ClientEndpoint::reserve(uint64_t bytes, uint64_t alignment) {
  signals_.reserving(core_.id(), bytes);
  const StagedBlock block = shipped() ? shippedRing_.reserve(bytes) : intendedRing_.reserve(bytes, alignment);
  signals_.reserved(core_.id(), block);
  return block;
}

void ClientEndpoint::push(Address destination, std::span<const std::byte> data) {
  if (!data.empty()) {
    signals_.copying(core_.id(), {destination, data.size()}, Access::Store);
    core_.issue(PipeId::Mte3, Transfer::of(destination, data));
  }
  // A post to the SSBuffer does not go down that pipe.
  if (usesSsbuf()) {
    core_.drain(PipeId::Mte3);
  }
}

void ClientEndpoint::pull(Address destination, Range source) {
  core_.yield();
  signals_.copying(core_.id(), source, Access::Load);
  Machine& machine = core_.machine();
  if (machine.map().isGlobal(source)) {
    machine.memory().write(destination, machine.memory().read(source), {.core = core_.id(), .byDma = true});
  }
}

std::span<const std::byte> ClientEndpoint::contents(const Tensor& tensor) const {
  return core_.machine().memory().read(tensor.range());
}

void ClientEndpoint::write(Message& message, Field field, uint64_t value) {
  message.set(field, value);
  // A -1 stands for "none" or "keep", and is all ones at any width.
  if (value != ~uint64_t{0} && message.get(field) != value) {
    signals_.truncated(core_.id(), field, value);
  }
}

void ClientEndpoint::expect(bool condition, std::string_view assertion, std::optional<Quirk> quirk) const {
  if (!condition) {
    signals_.assertionFailed(core_.id(), assertion, quirk);
  }
}

}  // namespace kfcheck
