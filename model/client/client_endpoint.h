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

/// What a kernel does if its objects share both A and B.
enum class BothShared : uint8_t {
  /// Only aiv0 posts, and one product is computed for both cores.
  OnePosts,
  /// Each core posts in its turn, as with one shared operand. The loose service header expects this.
  InTurns,
};

/// Where the KFC layers that kfcheck knows differ in what they offer a kernel.
struct Dialect {
  BothShared bothShared = BothShared::OnePosts;
  /// A QUIT tells how many vector cores were launched, so a build for two can run with one.
  bool countsCoresInQuit = false;
};

/// A vector core's end of its ring and its staging ring. All its objects share them.
class ClientEndpoint {
 public:
  ClientEndpoint(Core& core, Transport& transport, ProtocolSignals& signals, ClientKind kind, Dialect dialect);

  /// The vector core's part of registration. `sharesBothInputs` is said of all the kernel's objects.
  void startUp(bool sharesBothInputs);
  /// Sends QUIT. Nothing is awaited, so requests may still be queued when the core finishes.
  void quit();

  /// Writes the head word and sends the message to the next slot. A copy to GM is not awaited. The SSBuffer gets only
  /// the first `bytes`.
  void post(Message& message, Function function, InstanceId instance, uint64_t bytes = kMessageBytes);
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
  [[nodiscard]] CoreOfBlock coreOfBlock() const { return coreOfBlock_; }
  [[nodiscard]] Dialect dialect() const { return dialect_; }
  [[nodiscard]] bool usesSsbuf() const { return transport_.limits().kind == TransportKind::Ssbuf; }
  [[nodiscard]] bool shipped() const { return kind_ == ClientKind::Shipped; }
  [[nodiscard]] ProtocolSignals& signals() const { return signals_; }
  void expect(bool condition, std::string_view assertion, std::optional<Quirk> quirk = std::nullopt) const;
  void noteQuirk(Quirk quirk) const { signals_.quirk(core_.id(), quirk); }

 private:
  Address takeSlot();
  void send(const Post& post, uint64_t bytes);
  void quitThroughCache(Message& message);
  void drainSiblingsEvents();
  uint64_t head(Function function, InstanceId instance);

  Core& core_;
  Transport& transport_;
  ProtocolSignals& signals_;
  ClientKind kind_;
  Dialect dialect_;
  bool ringsDoorbell_ = false;
  CoreOfBlock coreOfBlock_;
  RingCursor cursor_;
  StagingArea staging_;
  ShippedStagingRing shippedRing_{staging_};
  IntendedStagingRing intendedRing_{staging_};
  Ticket lastPost_ = Ticket::None;
};

}  // namespace kfcheck
