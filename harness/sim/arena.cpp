#include "harness/sim/arena.h"

#include <sys/mman.h>

#include <array>

#include "harness/support/resource_error.h"

namespace kfcheck {
namespace {

/// The first is clear of AddressSanitizer's shadow on x86-64. The second is on aarch64, and fits in 39 bits.
constexpr std::array<uint64_t, 2> kPreferredPlaces{0x2000'0000'0000, 0x8'0000'0000};
constexpr uint64_t kArenaAlignment = uint64_t{1} << 32;

bool arenaIsReserved = false;

/// The kernel takes `wish` as a hint. Returns 0 if there is no room anywhere.
uint64_t reserveAddresses(uint64_t wish, uint64_t bytes) {
  void* mapping =
      mmap(reinterpret_cast<void*>(wish), bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return mapping == MAP_FAILED ? 0 : reinterpret_cast<uint64_t>(mapping);
}

void* makeUsable(uint64_t address, uint64_t bytes) {
  void* mapping = reinterpret_cast<void*>(address);
  if (address == 0 || mprotect(mapping, bytes, PROT_READ | PROT_WRITE) != 0) {
    throw ResourceError(
        "not enough address space for the simulated memory, of which little is ever used. Raise ulimit -v and "
        "ulimit -d to 8000000 or more, and do not set vm.overcommit_memory to 2");
  }
  // Cases touch a few lines here and there. Huge pages would make each of them cost megabytes.
  madvise(mapping, bytes, MADV_NOHUGEPAGE);
  return mapping;
}

}  // namespace

Address reserveArena(uint64_t bytes) noexcept {
  for (const uint64_t place : kPreferredPlaces) {
    const uint64_t given = reserveAddresses(place, bytes);
    if (given == place) {
      arenaIsReserved = true;
      return {place};
    }
    if (given != 0) {
      munmap(reinterpret_cast<void*>(given), bytes);
    }
  }
  const uint64_t anywhere = reserveAddresses(0, bytes + kArenaAlignment);
  arenaIsReserved = anywhere != 0;
  return {(anywhere / kArenaAlignment + 1) * kArenaAlignment};
}

Memory& Arena::memory() {
  constexpr size_t kLines = kBytes / kCacheLineBytes;
  constexpr size_t kStateBytes = kLines * sizeof(Memory::LineState);
  static Memory memory(
      {static_cast<std::byte*>(makeUsable(arenaIsReserved ? kAll.begin.value : 0, kBytes)), kBytes},
      {static_cast<Memory::LineState*>(makeUsable(reserveAddresses(0, kStateBytes), kStateBytes)), kLines});
  return memory;
}

}  // namespace kfcheck
