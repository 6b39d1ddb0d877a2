#pragma once

#include "model/machine/machine.h"
#include "model/queue/event_counts.h"
#include "model/queue/protocol_signals.h"

namespace kfcheck {

/// The cube core's end of one vector core's ring, and of its staging ring.
class ServerEndpoint {
 public:
  ServerEndpoint(Core& aic, Transport& transport, ProtocolSignals& signals, CoreId client);

  std::optional<Address> receive();
  void free(Address slot);
  void rollBack();
  /// FreeUB: overwrites the release word, and so frees everything that was reserved up to the mark.
  void release(Mark mark);
  /// The result event of an object, on the pipe that carries the results, so that they are in memory first.
  /// `toBoth` is for a result that both vector cores wait for.
  void answer(InstanceId object, bool toBoth);
  /// Of those that the sibling gets too and does not wait for.
  [[nodiscard]] const EventCounts& answersSent() const { return answersSent_; }
  [[nodiscard]] bool usesSsbuf() const { return transport_.limits().kind == TransportKind::Ssbuf; }
  void refuse(Refusal refusal) const { signals_.refused(client_, refusal); }

  [[nodiscard]] CoreId client() const { return client_; }
  [[nodiscard]] const RingCursor& cursor() const { return cursor_; }
  [[nodiscard]] Core& core() const { return aic_; }
  [[nodiscard]] Transport& transport() const { return transport_; }
  [[nodiscard]] ProtocolSignals& signals() const { return signals_; }

 private:
  Core& aic_;
  Transport& transport_;
  ProtocolSignals& signals_;
  CoreId client_;
  RingCursor cursor_;
  Address releaseWord_;
  EventCounts answersSent_{};
};

}  // namespace kfcheck
