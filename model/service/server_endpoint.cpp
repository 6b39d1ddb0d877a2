#include "model/service/server_endpoint.h"

namespace kfcheck {

ServerEndpoint::ServerEndpoint(Core& aic, Transport& transport, ProtocolSignals& signals, CoreId client)
    : aic_(aic),
      transport_(transport),
      signals_(signals),
      client_(client),
      cursor_(RingCursor::at(transport.ring(aic, {aic.machine().launch().block, client}))),
      releaseWord_(transport.releaseWord(aic, {aic.machine().launch().block, client})) {}

std::optional<Address> ServerEndpoint::receive() {
  const std::optional<Address> slot = transport_.receive(aic_, cursor_);
  if (slot) {
    signals_.account.received(client_, *slot);
  } else {
    signals_.account.foundEmpty(client_);
  }
  return slot;
}

void ServerEndpoint::free(Address slot) {
  transport_.free(aic_, slot);
  signals_.account.freed(client_, slot);
}

void ServerEndpoint::rollBack() {
  transport_.rollBack(aic_, cursor_);
  signals_.account.rolledBack(client_);
}

void ServerEndpoint::answer(InstanceId object, bool toBoth) {
  aic_.notify(PipeId::Fix, {transport_.limits().answer(object, client_), Audience::VectorCores});
  if (toBoth && usesSsbuf()) {
    aic_.raiseFlag(PipeId::Fix, transport_.limits().answer(object, sibling(client_)));
  } else if (!toBoth) {
    ++answersSent_[ordinal(object) % kCountedObjects];
  }
}

void ServerEndpoint::release(Mark mark) {
  signals_.account.released(client_, mark);
  std::array<Mark, kCopyBlockBytes / sizeof(Mark)> block{};
  block.fill(mark);
  if (aic_.machine().chip().releasesByDma) {
    aic_.issue(PipeId::Mte3, Transfer::of(releaseWord_, std::as_bytes(std::span(block))));
  } else {
    aic_.store(releaseWord_, std::as_bytes(std::span(block).first(1)));
    aic_.dcci(releaseWord_);
  }
}

}  // namespace kfcheck
