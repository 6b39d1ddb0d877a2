#include "harness/kernel/host/written_output.h"

#include <bit>

namespace kfcheck::kernel {

ByteWriter WrittenOutput::writerNear(uint64_t offset) const {
  const auto after = writers.upper_bound(offset);
  if (writers.empty()) {
    return {};
  }
  return (after == writers.begin() ? after : std::prev(after))->second;
}

void WrittenOutput::addWriters(const MemoryHistory& history, uint64_t bytes) {
  std::map<uint64_t, ByteWriter> merged;
  for (uint64_t offset = 0; offset < bytes; offset += kCopyBlockBytes) {
    const auto at = static_cast<int64_t>(offset);
    const BlockMask written = history.writtenBytes(at);
    if (written == 0 && writers.empty()) {
      continue;
    }
    const SharedUse use = written != 0 ? history.lastWriter(at + std::countr_zero(written)) : nullptr;
    const ByteWriter writer = use != nullptr ? ByteWriter{use->site, use->type} : writerNear(offset);
    if (merged.empty() || merged.rbegin()->second != writer) {
      merged.emplace_hint(merged.end(), offset, writer);
    }
  }
  writers = std::move(merged);
}

}  // namespace kfcheck::kernel
