// What a monitor must know of a target before it can read the target's memory.
#pragma once

#include <vector>

#include "model/queue/transport.h"

namespace kfcheck {

/// Where the target puts one vector core's parts of the workspace.
struct CoreRegions {
  /// The request ring, and that with the reverse ring.
  Range ring;
  Range rings;
  Range releaseRecord;
  Range staging;
  /// The SSBuffer transport has these in place of the last two.
  Range mailbox;
  std::vector<Range> l1Records;
};

/// Empty for a core that the build does not serve.
using BlockRegions = std::array<CoreRegions, kMaxVectorCores>;

/// Whether a range meets a ring or a release record.
bool touchesProtocolWords(const BlockRegions& regions, Range range);

/// Reads head words without calling the target. A bit that changes nothing of what the target reads is ignored.
class HeadDecoder {
 public:
  HeadDecoder() = default;
  /// Asks the target's own functions, on one core.
  HeadDecoder(Transport& transport, Core& core);

  [[nodiscard]] bool isValid(uint64_t word) const { return ((word ^ anyMessage_) & validBits_) == 0 && word != 0; }
  [[nodiscard]] std::optional<Function> function(uint64_t word) const;
  [[nodiscard]] std::optional<InstanceId> instance(uint64_t word) const;

 private:
  uint64_t anyMessage_ = 0;
  uint64_t validBits_ = 0;
  uint64_t functionBits_ = 0;
  uint64_t instanceBits_ = 0;
  /// A head word for each function that the target has, and for each object.
  std::vector<std::pair<Function, uint64_t>> functions_;
  std::vector<uint64_t> instances_;
};

}  // namespace kfcheck
