#pragma once

#include "model/machine/machine.h"
#include "model/queue/protocol_signals.h"

namespace kfcheck {

/// The shipped client has the quirks of docs/protocol.md. The intended one does what the documentation says.
enum class ClientKind : uint8_t { Shipped, Intended };

/// Consecutive elements of a kernel's tensor.
struct Tensor {
  Position position = Position::Gm;
  ElementType type = ElementType::Half;
  Address address;
  int64_t elements = 0;

  [[nodiscard]] constexpr Range range() const { return {address, bytesOf(type, elements)}; }
};

/// The address of a tensor as a message carries it.
inline uint64_t wireAddress(const Machine& machine, const Tensor& tensor) {
  return tensor.position == Position::Tscm ? tensor.address - machine.map().l1.begin : tensor.address.value;
}

/// A vector core's end of its ring and its staging ring. All its objects share them.
class ClientEndpoint {
 public:
  ClientEndpoint(Core& core, Transport& transport, ProtocolSignals& signals, ClientKind kind);

  /// The vector core's part of registration.
  void startUp();
  /// Sends QUIT. Nothing is awaited, so requests may still be queued when the core finishes.
  void quit();

  /// Writes the head word and queues the message for the next slot. Does not wait for it to land.
  void post(Message& message, Function function, InstanceId instance);
  /// Posts bytes as they are.
  void postRaw(const Message& message);

  /// Room in the staging ring. Spins until there is some.
  StagedBlock reserve(uint64_t bytes, uint64_t alignment = kCopyBlockBytes);
  /// Queues a copy to GM. It lands before any later post.
  void push(Address destination, std::span<const std::byte> data);
  /// Copies from GM into UB.
  void pull(Address destination, Range source);
  [[nodiscard]] std::span<const std::byte> contents(const Tensor& tensor) const;

  /// Sets a field, and tells if the value does not fit.
  void write(Message& message, Field field, uint64_t value);
  [[nodiscard]] uint64_t wireAddress(const Tensor& tensor) const {
    return kfcheck::wireAddress(core_.machine(), tensor);
  }

  [[nodiscard]] Core& core() const { return core_; }
  [[nodiscard]] Transport& transport() const { return transport_; }
  [[nodiscard]] bool shipped() const { return kind_ == ClientKind::Shipped; }
  [[nodiscard]] ProtocolSignals& signals() const { return signals_; }
  void expect(bool condition, std::string_view assertion, std::optional<Quirk> quirk = std::nullopt) const;
  void noteQuirk(Quirk quirk) const { signals_.quirk(core_.id(), quirk); }

 private:
  Address takeSlot();
  void send(const Post& post);
  uint64_t head(Function function, InstanceId instance);

  Core& core_;
  Transport& transport_;
  ProtocolSignals& signals_;
  ClientKind kind_;
  Seat seat_;
  RingCursor cursor_;
  StagingArea staging_;
  ShippedStagingRing shippedRing_{staging_};
  IntendedStagingRing intendedRing_{staging_};
  Ticket lastPost_ = Ticket::None;
};

}  // namespace kfcheck
