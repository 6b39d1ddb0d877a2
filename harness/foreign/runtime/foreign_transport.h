#pragma once

#include "harness/foreign/device/tables.h"
#include "harness/foreign/runtime/activation.h"

namespace kfcheck {

/// A compiled queue header.
struct CompiledQueue {
  /// Throws BrokenTarget if no message could travel through it.
  CompiledQueue(const table::Queue& described, Chip chip);

  /// Faults that no case would show. They name no file.
  [[nodiscard]] std::vector<Finding> faultyDeclarations() const;

  table::Queue table{};
  TransportLimits limits;
};

/// The user's queue, in the place of the model's.
class ForeignTransport : public Transport {
 public:
  ForeignTransport(const CompiledQueue& queue, ForeignCase& shared)
      : queue_(queue), table_(queue.table), shared_(shared) {}

  [[nodiscard]] const WireFormat& wire() const override { return table_.wire; }
  [[nodiscard]] const TransportLimits& limits() const override { return queue_.limits; }

  uint64_t packHead(Core& core, FunctionCode function, InstanceId instance) override;
  Head unpackHead(Core& core, uint64_t word) override;

  Address ring(Core& core, CoreOfBlock coreOfBlock) override;
  Address stagingArea(Core& core, CoreOfBlock coreOfBlock) override {
    return region(core, coreOfBlock, table_.stagingArea);
  }
  Address releaseWord(Core& core, CoreOfBlock coreOfBlock) override {
    return region(core, coreOfBlock, table_.releaseWord);
  }
  std::optional<Address> counter(Core& core, CoreOfBlock coreOfBlock, InstanceId object) override;
  Range mailbox(Core& core, CoreOfBlock coreOfBlock) override;
  Range l1Record(Core& core, CoreOfBlock coreOfBlock, InstanceId object) override;

  // These are for a queue in GM. In the SSBuffer they are methods of the endpoints, which only a whole kernel runs.
  void clearWorkspace(Core& core, CoreId owner) override;

  Address allocate(Core& core, RingCursor& cursor) override;
  std::optional<Address> receive(Core& core, RingCursor& cursor) override;
  void free(Core& core, Address slot) override;
  void rollBack(Core& core, RingCursor& cursor) override;

 private:
  [[nodiscard]] Activation::Context context(Core& core, std::optional<CoreOfBlock> coreOfBlock = std::nullopt) const;
  Address region(Core& core, CoreOfBlock coreOfBlock, uint64_t (*find)(uint64_t, int));
  template <class Operation>
  Address moveCursor(Core& core, RingCursor& cursor, Operation operation);

  const CompiledQueue& queue_;
  const table::Queue& table_;
  ForeignCase& shared_;
};

}  // namespace kfcheck
