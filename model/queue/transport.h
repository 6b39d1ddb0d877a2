#pragma once

#include "model/queue/message.h"
#include "model/queue/ring.h"
#include "model/queue/workspace_layout.h"

namespace kfcheck {

struct Head {
  FunctionCode function{};
  InstanceId instance{};
  bool valid = false;
};

/// What a queue header provides. Each operation runs on the core that it is given.
class Transport {
 public:
  virtual ~Transport() = default;

  [[nodiscard]] virtual const WireFormat& wire() const = 0;
  [[nodiscard]] virtual const TransportLimits& limits() const = 0;

  virtual uint64_t packHead(Core& core, FunctionCode function, InstanceId instance) = 0;
  virtual Head unpackHead(Core& core, uint64_t word) = 0;

  virtual Address ring(Core& core, CoreOfBlock coreOfBlock) = 0;
  virtual Address stagingArea(Core& core, CoreOfBlock coreOfBlock) = 0;
  virtual Address releaseWord(Core& core, CoreOfBlock coreOfBlock) = 0;
  virtual std::optional<Address> counter(Core& core, CoreOfBlock coreOfBlock, InstanceId object) = 0;
  /// The SSBuffer transport has these in place of the last three. Each begins with a word that says if it is valid.
  virtual Range mailbox(Core& /*core*/, CoreOfBlock /*coreOfBlock*/) { return {}; }
  virtual Range l1Record(Core& /*core*/, CoreOfBlock /*coreOfBlock*/, InstanceId /*object*/) { return {}; }

  /// Zeroes the rings and the release record of one vector core of this block, and waits until that is done.
  virtual void clearWorkspace(Core& core, CoreId owner) = 0;

  /// The sender's next slot. Spins until the receiver has freed it.
  virtual Address allocate(Core& core, RingCursor& cursor) = 0;
  /// The receiver's next slot, if a message is in it.
  virtual std::optional<Address> receive(Core& core, RingCursor& cursor) = 0;
  virtual void free(Core& core, Address slot) = 0;
  /// Undoes the last receive.
  virtual void rollBack(Core& core, RingCursor& cursor) = 0;
};

}  // namespace kfcheck
