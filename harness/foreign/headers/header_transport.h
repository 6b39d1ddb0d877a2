#pragma once

#include "harness/foreign/activation.h"
#include "harness/foreign/headers/shim/tables.h"
#include "harness/foreign/module.h"

namespace kfcheck {

/// A compiled queue header.
struct QueueModule {
  /// Throws BrokenTarget if no message could travel through it.
  QueueModule(const std::filesystem::path& path, Chip chip);

  Module module;
  table::Queue table{};
  TransportLimits limits;
};

/// The user's queue, in the place of the model's.
class HeaderTransport : public Transport {
 public:
  HeaderTransport(const QueueModule& queue, HeaderCase& shared) : queue_(queue), table_(queue.table), shared_(shared) {}

  [[nodiscard]] const WireFormat& wire() const override { return table_.wire; }
  [[nodiscard]] const TransportLimits& limits() const override { return queue_.limits; }

  uint64_t packHead(Core& core, FunctionCode function, InstanceId instance) override;
  Head unpackHead(Core& core, uint64_t word) override;

  Address ring(Core& core, Seat seat) override { return region(core, seat, table_.ring); }
  Address stagingArea(Core& core, Seat seat) override { return region(core, seat, table_.stagingArea); }
  Address releaseWord(Core& core, Seat seat) override { return region(core, seat, table_.releaseWord); }
  std::optional<Address> counter(Core& core, Seat seat, InstanceId object) override;
  void clearWorkspace(Core& core, CoreId owner) override;

  Address allocate(Core& core, RingCursor& cursor) override;
  std::optional<Address> receive(Core& core, RingCursor& cursor) override;
  void free(Core& core, Address slot) override;
  void rollBack(Core& core, RingCursor& cursor) override;

 private:
  [[nodiscard]] Activation::Context context(Core& core, std::optional<Seat> seat = std::nullopt) const;
  Address region(Core& core, Seat seat, uint64_t (*find)(uint64_t, int));
  template <class Operation>
  Address moveCursor(Core& core, RingCursor& cursor, Operation operation);

  const QueueModule& queue_;
  const table::Queue& table_;
  HeaderCase& shared_;
};

}  // namespace kfcheck
