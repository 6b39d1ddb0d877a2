#pragma once

#include "model/machine/machine.h"
#include "model/queue/protocol_signals.h"
#include "model/queue/scm_messages.h"

namespace kfcheck {

/// A copy from GM into L1 on the cube core. Later reads of L1 wait for it, so it is modelled as done on return.
class L1Copy {
 public:
  L1Copy(Core& aic, ProtocolSignals& signals, uint64_t l1Offset, uint64_t source)
      : aic_(aic), signals_(signals), machine_(aic.machine()), to_(machine_.map().l1.begin + l1Offset), from_{source} {}

  /// Both return false, and copy nothing, if a parameter is too large or the copy leaves either memory.
  bool run(const BlockCopy& copy, uint32_t elementBytes);
  bool run(const NdToNzCopy& copy, uint32_t elementBytes);

 private:
  bool begin(uint64_t sourceBytes, uint64_t destinationBytes);
  /// Fills what the source does not cover with zeros.
  void move(uint64_t fromOffset, uint64_t fromBytes, uint64_t toOffset, uint64_t toBytes);

  Core& aic_;
  ProtocolSignals& signals_;
  Machine& machine_;
  Address to_;
  Address from_;
};

}  // namespace kfcheck
