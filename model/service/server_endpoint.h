#pragma once

#include "model/machine/machine.h"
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
};

}  // namespace kfcheck
