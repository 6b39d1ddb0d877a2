// Where each vector core's regions lie in the system workspace.
#pragma once

#include "model/machine/chip.h"
#include "model/queue/identifiers.h"

namespace kfcheck {

constexpr uint32_t kDefaultRingSlots = 64;

/// The constants of a transport.
struct TransportLimits {
  TransportKind kind = TransportKind::Gm;
  uint32_t ringSlots = kDefaultRingSlots;
  /// The request ring is followed by a reverse ring, which is cleared and never used.
  uint32_t ringsPerCore = 2;
  /// Vector cores that the dispatcher serves (MIX_NUM).
  uint32_t vectorCores = 2;
  uint32_t maxBlocks = 0;
  uint32_t maxObjects = 8;
  uint32_t eventWindow = 0;
  uint32_t startupEvent = 0;
  uint64_t stagingBytes = 0;
  uint64_t releaseRecordBytes = kCacheLineBytes;
  uint64_t counterBytes = kCacheLineBytes;
  uint64_t workspaceBytes = 0;
  // These three are the SSBuffer transport's.
  uint64_t ssbufBytes = 0;
  uint32_t firstResultFlag = 0;
  uint32_t l1FreeFlag = 0;

  [[nodiscard]] constexpr uint64_t ringBytes() const { return ringSlots * kMessageBytes; }
  [[nodiscard]] constexpr uint64_t allRingsBytes() const { return ringsPerCore * ringBytes(); }
  /// The event that answers a vector core's requests on an object.
  [[nodiscard]] constexpr EventId answer(InstanceId object, CoreId core) const {
    return kind == TransportKind::Ssbuf ? pairFlag(firstResultFlag + ordinal(object), core) : resultEvent(object, core);
  }
};

/// A vector core of some block.
struct CoreOfBlock {
  uint32_t block = 0;
  CoreId core = CoreId::Aiv0;

  /// A block owns two indices even if it has one vector core.
  [[nodiscard]] constexpr uint64_t index() const { return uint64_t{block} * kMaxVectorCores + ordinal(core); }
};

/// Four arrays with an entry for each vector core, one after the other. All results are byte offsets.
class WorkspaceLayout {
 public:
  constexpr explicit WorkspaceLayout(const TransportLimits& limits) : limits_(limits) {}

  [[nodiscard]] constexpr uint64_t rings(CoreOfBlock coreOfBlock) const {
    return coreOfBlock.index() * limits_.allRingsBytes();
  }
  [[nodiscard]] constexpr uint64_t counter(CoreOfBlock coreOfBlock, InstanceId object) const {
    return rings(end()) + (coreOfBlock.index() * limits_.maxObjects + ordinal(object)) * limits_.counterBytes;
  }
  [[nodiscard]] constexpr uint64_t releaseWord(CoreOfBlock coreOfBlock) const {
    return counter(end(), {}) + coreOfBlock.index() * limits_.releaseRecordBytes;
  }
  [[nodiscard]] constexpr uint64_t staging(CoreOfBlock coreOfBlock) const {
    return releaseWord(end()) + coreOfBlock.index() * limits_.stagingBytes;
  }
  [[nodiscard]] constexpr uint64_t totalBytes() const { return staging(end()); }

 private:
  [[nodiscard]] constexpr CoreOfBlock end() const { return {.block = limits_.maxBlocks}; }

  TransportLimits limits_;
};

}  // namespace kfcheck
