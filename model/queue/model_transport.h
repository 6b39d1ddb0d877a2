#pragma once

#include "model/machine/chip.h"
#include "model/queue/transport.h"

namespace kfcheck {

/// The queue as it is meant to work.
class ModelTransport : public Transport {
 public:
  ModelTransport(Chip chip, uint32_t mixNum, uint32_t ringSlots);

  [[nodiscard]] const WireFormat& wire() const override { return modelWireFormat(); }
  [[nodiscard]] const TransportLimits& limits() const override { return limits_; }

  uint64_t packHead(Core& core, FunctionCode function, InstanceId instance) override;
  Head unpackHead(Core& core, uint64_t word) override;

  Address ring(Core& core, CoreOfBlock coreOfBlock) override;
  Address stagingArea(Core& core, CoreOfBlock coreOfBlock) override;
  Address releaseWord(Core& core, CoreOfBlock coreOfBlock) override;
  std::optional<Address> counter(Core& core, CoreOfBlock coreOfBlock, InstanceId object) override;
  void clearWorkspace(Core& core, CoreId owner) override;

  Address allocate(Core& core, RingCursor& cursor) override;
  std::optional<Address> receive(Core& core, RingCursor& cursor) override;
  void free(Core& core, Address slot) override;
  void rollBack(Core& core, RingCursor& cursor) override;

 protected:
  explicit ModelTransport(const TransportLimits& limits) : limits_(limits) {}

 private:
  TransportLimits limits_;
};

}  // namespace kfcheck
