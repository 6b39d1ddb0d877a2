#include "harness/kernel/launch/launch_memory.h"

#include <cstring>

#include "model/cube/fault.h"

namespace kfcheck::kernel {

LaunchMemory::Region& LaunchMemory::regionOf(Range range) {
  Allocation* allocation = global_.near(range.begin);
  if (allocation == nullptr) {
    refuse(CubeFault::Kind::Bounds, "GM",
           range.begin.value < 4 * kKiB ? "the address in global memory is null"
                                        : "the address lies in no allocation of the device");
  }
  if (allocation->isFreed) {
    refuse(CubeFault::Kind::Bounds, "GM", allocation->name, " has been freed");
  }
  if (!allocation->range.contains(range)) {
    refuse(CubeFault::Kind::Bounds, "GM", "byte ", static_cast<int64_t>(range.begin - allocation->range.begin),
           " is used of ", allocation->name, ", which has ", allocation->range.bytes, " bytes");
  }
  const auto [entry, isNew] =
      allocations_.try_emplace(allocation, Space::Gm, static_cast<int64_t>(allocation->range.bytes));
  Region& region = entry->second;
  if (isNew) {
    region.allocation = allocation;
    const std::span<std::byte> bytes = global_.bytesOf(allocation->range);
    region.earlier.assign(bytes.begin(), bytes.end());
    region.shared = &region.buffer.emplace(bytes);
    byBuffer_[region.shared] = &region;
  }
  return region;
}

LaunchMemory::Region& LaunchMemory::regionOf(Buffer& buffer) {
  Region*& region = byBuffer_[&buffer];
  if (region == nullptr) {
    region = &onChip_.emplace_back(buffer.space(), buffer.size());
    if (buffer.space() == Space::L1) {
      region->shared = &buffer;
      region->earlier.resize(static_cast<size_t>(buffer.size()));
    }
  }
  return *region;
}

void LaunchMemory::record(Region& region, const std::shared_ptr<MemoryUse>& use, int64_t offset, const Walk& walk,
                          const std::function<bool(const MemoryUse&)>& isExcused) {
  log_.work += static_cast<uint64_t>(walk.outer.count * walk.inner.count * walk.pieceBytes);
  if (region.shared != nullptr && use->use != Use::Read && !walk.empty()) {
    const Footprint written = walk.footprint();
    const std::byte* now = region.shared->open(0, {offset + written.begin, offset + written.end}).data(0);
    const auto bytes = static_cast<size_t>(walk.pieceBytes);
    // Nobody knows what L1 holds before its first write.
    use->changesBytes = region.allocation == nullptr && region.history.lastWriter(offset + walk.origin) == nullptr;
    for (int64_t piece = 0; piece < walk.outer.count * walk.inner.count; ++piece) {
      const int64_t at = offset + walk.at(piece / walk.inner.count, piece % walk.inner.count);
      use->changesBytes = use->changesBytes || std::memcmp(region.earlier.data() + at, now + at, bytes) != 0;
      std::memcpy(region.earlier.data() + at, now + at, bytes);
    }
    version_ += use->changesBytes && region.allocation != nullptr ? 1 : 0;
  }
  region.history.record(use, offset, walk, [&](const MemoryUse& earlier, int64_t at) {
    if (!isExcused || !isExcused(earlier)) {
      log_.reportRace(earlier, *use, region.space,
                      region.allocation != nullptr ? region.allocation->name : name(region.space), at);
    }
  });
}

const MemoryHistory* LaunchMemory::historyOfWrites(const Allocation& allocation) const {
  const auto found = allocations_.find(&allocation);
  return found != allocations_.end() && found->second.history.isWritten() ? &found->second.history : nullptr;
}

}  // namespace kfcheck::kernel
