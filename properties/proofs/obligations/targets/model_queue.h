// The model's queue. ModelTransport makes the same calls, on a simulated core.
#pragma once

#include "model/machine/chip.h"
#include "model/queue/ring.h"
#include "model/queue/wire_structs.h"
#include "model/queue/workspace_layout.h"
#include "properties/proofs/obligations/targets/observer.h"

namespace kfcheck::obligations::queue {

using Message = wire::Message;
using FunctionId = wire::FunctionId;
using Cursor = RingCursor;

constexpr TransportLimits kLimits{.ringSlots = MAX_MSG_COUNT,
                                  .vectorCores = KFCHECK_RATIO,
                                  .maxBlocks = kAscend3510.maxBlocks,
                                  .stagingBytes = kAscend3510.stagingBytes};
constexpr WorkspaceLayout kLayout(kLimits);

constexpr uint64_t kSlots = kLimits.ringSlots;
constexpr uint64_t kRingsPerCore = kLimits.ringsPerCore;
constexpr uint64_t kCoresPerBlock = kLimits.vectorCores;
constexpr uint64_t kBlocks = kLimits.maxBlocks;
constexpr uint64_t kObjects = kLimits.maxObjects;
constexpr uint64_t kEventWindow = wire::kEventWindow;
constexpr uint64_t kStartupEvent = wire::kStartupEvent;
constexpr uint64_t kStagingBytes = kLimits.stagingBytes;
constexpr uint64_t kReleaseRecordBytes = kLimits.releaseRecordBytes;
constexpr uint64_t kCounterBytes = kLimits.counterBytes;
constexpr uint64_t kWorkspaceBytes = kLayout.totalBytes();

struct Head {
  uint32_t function;
  uint32_t instance;
  bool valid;
};

inline uint64_t packHead(uint32_t function, uint16_t instance) {
  return wire::packHead(static_cast<uint16_t>(function), static_cast<uint8_t>(instance));
}
inline Head unpackHead(uint64_t word) {
  const auto head = static_cast<uint32_t>(word);
  return {wire::functionOf(head), wire::instanceOf(head), wire::isValid(head)};
}

inline CoreOfBlock coreOfBlockFor(int subBlock) {
  return {static_cast<uint32_t>(Observer::current->block), static_cast<CoreId>(subBlock)};
}
inline uint64_t ring(uint64_t workspace, int subBlock) { return workspace + kLayout.rings(coreOfBlockFor(subBlock)); }
inline uint64_t stagingArea(uint64_t workspace, int subBlock) {
  return workspace + kLayout.staging(coreOfBlockFor(subBlock));
}
inline uint64_t releaseWord(uint64_t workspace, int subBlock) {
  return workspace + kLayout.releaseWord(coreOfBlockFor(subBlock));
}
inline uint64_t counter(uint64_t workspace, uint32_t coreOfBlock, uint32_t object) {
  return workspace + kLayout.counter(coreOfBlockFor(static_cast<int>(coreOfBlock % kMaxVectorCores)),
                                     static_cast<InstanceId>(object));
}
inline void clearWorkspace(uint64_t workspace) {
  const auto subBlock = static_cast<int>(Observer::current->subBlock);
  Observer::current->copied(ring(workspace, subBlock), nullptr, kLimits.allRingsBytes());
  Observer::current->copied(releaseWord(workspace, subBlock), nullptr, kLimits.releaseRecordBytes);
}

inline Cursor cursorAt(uint64_t start) { return Cursor::at({start}); }

inline bool holdsMessage(Address slot) {
  Observer::current->refreshed(slot.value);
  return wire::isValid(reinterpret_cast<const Message*>(slot.value)->head);
}
inline uint64_t take(Cursor& cursor) {
  const Address slot = cursor.slot;
  advance(cursor, kLimits.ringSlots);
  return slot.value;
}
inline uint64_t allocate(Cursor& cursor) {
  while (holdsMessage(cursor.slot)) {
  }
  return take(cursor);
}
inline uint64_t receive(Cursor& cursor) { return holdsMessage(cursor.slot) ? take(cursor) : 0; }
inline void rollBack(Cursor& cursor) { retreat(cursor, kLimits.ringSlots); }

}  // namespace kfcheck::obligations::queue
