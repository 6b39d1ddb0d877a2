// What the two ends of the protocol tell an observer. A CoreId names the vector core whose ring is meant.
#pragma once

#include "model/machine/signal.h"
#include "model/matmul/signature.h"
#include "model/queue/staging_ring.h"
#include "model/queue/transport.h"

namespace kfcheck {

/// A way in which the shipped client differs from its documentation. The value is its number in docs/protocol.md.
enum class Quirk : uint8_t {
  ScalarBInAddressA = 1,
  SettersShareMessage = 2,
  WrapNeverFindsRoom = 4,
  ReleaseWordAmbiguous = 5,
  MarkStartsAtZero = 6,
  InitNotReleased = 7,
  SyncInputsNotReleased = 8,
  StateNotInitialised = 9,
  ScalarDoesNotStartRun = 10,
  TailsNotMerged = 11,
  CopyReservesTooLittle = 13,
  LocalResultMishandled = 14,
};

/// Why the model's dispatcher or service declined a message. The slot is freed all the same.
enum class Refusal : uint8_t {
  UnknownService,
  UnknownFunction,
  UnknownObject,
  DisabledByConfiguration,
  WrongLayout,
  FakeWithoutSharing,
  NoTiling,
  BadAddress,
  BadBatch,
  BadCopy,
};

struct Post {
  Address slot;
  const Message& message;
  std::optional<Function> function;
  InstanceId instance{};
};

/// The little that a protocol tells about itself, because memory cannot show it. Every target raises these.
struct ProtocolSignals {
  // The client.
  Signal<CoreId, uint64_t> reserving;
  Signal<CoreId, const StagedBlock&> reserved;
  /// An operand of an object's next request lies in the staging ring.
  Signal<CoreId, InstanceId, Role, Range> staged;
  /// The client copies between its UB and these bytes.
  Signal<CoreId, Range, Access> copying;
  Signal<CoreId, Field, uint64_t> truncated;
  /// The vendor's client would assert this in a debug build. On the device it goes on, and so does ours.
  Signal<CoreId, std::string_view, std::optional<Quirk>> assertionFailed;
  Signal<CoreId, Quirk> quirk;

  // The cube core.
  /// A service is called for the message in this slot, and has returned.
  Signal<Address> serviceEntered;
  Signal<> serviceLeft;
  Signal<CoreId, Refusal> refused;
  /// The SCM service touches these bytes of GM (a load) or L1 (a store).
  Signal<Range, Access> copyingToL1;

  /// What the model's endpoints and dispatcher say that they do. No check may rest on it, since a release says nothing.
  struct Account {
    Signal<CoreId> allocating;
    /// With the cursor as the allocation left it.
    Signal<CoreId, Address, const RingCursor&> allocated;
    Signal<CoreId, const Post&> posted;
    Signal<CoreId, Address> received;
    Signal<CoreId> foundEmpty;
    Signal<CoreId, const Head&> decoded;
    Signal<CoreId> rolledBack;
    Signal<CoreId, Address> freed;
    Signal<CoreId, Mark> released;
  } account;
};

}  // namespace kfcheck
