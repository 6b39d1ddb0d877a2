#include "harness/sim/arena.h"

#include <sys/mman.h>

#include <system_error>

namespace kfcheck {
namespace {

void* reserveAddresses(Address where, uint64_t bytes) {
  const int placement = where == Address{} ? 0 : MAP_FIXED_NOREPLACE;
  void* mapping = mmap(reinterpret_cast<void*>(where.value), bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | placement, -1, 0);
  if (mapping == MAP_FAILED) {
    throw std::system_error(errno, std::generic_category(), "cannot reserve addresses for the simulated memory");
  }
  // Cases touch a few lines here and there. Huge pages would make each of them cost megabytes.
  madvise(mapping, bytes, MADV_NOHUGEPAGE);
  return mapping;
}

}  // namespace

Memory& Arena::memory() {
  constexpr size_t kLines = kAll.bytes / kCacheLineBytes;
  static Memory memory(
      {static_cast<std::byte*>(reserveAddresses(kAll.begin, kAll.bytes)), kAll.bytes},
      {static_cast<Memory::LineState*>(reserveAddresses({}, kLines * sizeof(Memory::LineState))), kLines});
  return memory;
}

}  // namespace kfcheck
