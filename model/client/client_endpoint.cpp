#include "model/client/client_endpoint.h"

#include <algorithm>

namespace kfcheck {

ClientEndpoint::ClientEndpoint(Core& core, Transport& transport, ProtocolSignals& signals, ClientKind kind)
    : core_(core),
      transport_(transport),
      signals_(signals),
      kind_(kind),
      seat_{core.machine().launch().block, core.id()},
      cursor_(RingCursor::at(transport.ring(core, seat_))),
      staging_(core, {transport.stagingArea(core, seat_), transport.limits().stagingBytes},
               transport.releaseWord(core, seat_)) {}

void ClientEndpoint::startUp() {
  const EventId ready = eventId(transport_.limits().startupEvent);
  if (core_.machine().chip().cubeClearsWorkspace) {
    core_.waitEvent(ready);
    return;
  }
  transport_.clearWorkspace(core_, core_.id());
  core_.notify(PipeId::Mte3, {ready, Audience::CubeCore});
}

void ClientEndpoint::quit() {
  Message message(transport_.wire());
  message.set(Field::Head, head(Function::Quit, {}));
  const Address slot = takeSlot();
  signals_.account.posted(core_.id(), {slot, message, Function::Quit, {}});

  // Only the head word is written, and through the cache.
  const Range word = bytesOf(spanOf(transport_.wire(), Field::Head), slot);
  core_.store(word.begin, message.bytes().subspan(word.begin - slot, word.bytes));
  core_.dcci(word.begin);
}

void ClientEndpoint::post(Message& message, Function function, InstanceId instance) {
  message.set(Field::Head, head(function, instance));
  send({takeSlot(), message, function, instance});
}

void ClientEndpoint::postRaw(const Message& message) { send({takeSlot(), message, std::nullopt, {}}); }

void ClientEndpoint::send(const Post& post) {
  signals_.account.posted(core_.id(), post);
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
