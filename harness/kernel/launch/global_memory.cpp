#include "harness/kernel/launch/global_memory.h"

#include <algorithm>

#include "harness/sim/arena.h"

namespace kfcheck::kernel {
namespace {

/// Between two allocations, so that running off the end of one reaches no other.
constexpr uint64_t kGuardBytes = 4 * Arena::kMiB;

}  // namespace

void Allocation::markWritten(Range part) {
  ByteWindow(nullptr, written.data())
      .mark(static_cast<int64_t>(part.begin - range.begin), static_cast<int64_t>(part.bytes), true);
}

GlobalMemory::GlobalMemory() : memory_(Arena::memory()), next_(extent().begin + kGuardBytes) {}

Range GlobalMemory::extent() { return Arena::kAll; }

Allocation* GlobalMemory::allocate(uint64_t bytes, std::string name) {
  // A program with hundreds of allocations gets narrower guards.
  const uint64_t guard = allocations_.size() < 128 ? kGuardBytes : 16 * kKiB;
  const Range range{next_, bytes};
  if (!extent().contains(range) || !extent().contains(range.end() + guard)) {
    return nullptr;
  }
  next_ = next_ + roundUp(bytes, 4 * kKiB) + guard;
  std::ranges::fill(memory_.backdoor(range), std::byte{0});
  Allocation& allocation = allocations_[range.begin];
  allocation = {range, std::move(name), std::vector<BlockMask>(ceilDiv(bytes, kCopyBlockBytes))};
  return &allocation;
}

Allocation* GlobalMemory::near(Address address) {
  if (allocations_.empty() || !extent().contains(address)) {
    return nullptr;
  }
  const auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) {
    return &after->second;
  }
  Allocation& before = std::prev(after)->second;
  const bool isNearerToNext = after != allocations_.end() && address > before.range.end() &&
                              after->first - address < address - before.range.end();
  return isNearerToNext ? &after->second : &before;
}

}  // namespace kfcheck::kernel
