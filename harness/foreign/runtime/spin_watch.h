#pragma once

#include <array>
#include <span>

#include "harness/foreign/rewrite/contract.h"
#include "model/machine/core.h"

namespace kfcheck {

/// Blocks a core whose loop only another core can end.
///
/// Such a loop loads from global memory, changes nothing that others can see, and comes back to its top with all its
/// variables as they were. One that counts its turns is given many before it is taken for a spin too.
class SpinWatch {
 public:
  void noteGlobalLoad(Address address);
  /// A variable that is not on the stack gets a new value. A loop that changes it back, as a rollback does, still
  /// spins.
  void noteChange(std::span<const std::byte> variable, const std::byte* value);
  /// The core has done what no spin loop would.
  void noteProgress() {
    ++generation_;
    addressesSeen_ = 0;
  }
  /// From now on a counting loop is a spin as soon as it has gone round a few times with no new address.
  void cutCountsShort() { counts_ = Counts::Short; }

  void atTopOfLoop(Core& core, LoopState& loop, std::span<const std::byte> stack);

 private:
  enum class Counts : uint8_t {
    Long,
    /// A loop waits after a few turns, but goes on if nothing else can, since it may only have had a few to make.
    GuessedShort,
    Short,
  };

  uint64_t generation_ = 1;
  uint64_t globalLoads_ = 0;
  /// Equal whenever the variables off the stack are.
  uint64_t changes_ = 0;
  /// The latest that were loaded from since the last progress, as a ring. Only short counts need them.
  std::array<Address, 8> addresses_{};
  size_t addressesSeen_ = 0;
  /// The number of the last load whose address was not among them.
  uint64_t lastNewLoad_ = 0;
  Counts counts_ = Counts::Long;
  /// The loop that was last guessed to spin, and that nobody woke.
  const LoopState* doubted_ = nullptr;
};

}  // namespace kfcheck
