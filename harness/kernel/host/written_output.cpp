#include "harness/kernel/host/written_output.h"

namespace kfcheck::kernel {

ByteWriter WrittenOutput::writerNear(uint64_t offset) const {
  const auto after = writers.upper_bound(offset);
  if (writers.empty()) {
    return {};
  }
  return (after == writers.begin() ? after : std::prev(after))->second;
}

void WrittenOutput::addWriters(const MemoryHistory& history) {
  const WrittenOutput earlier{writers};
  std::vector<std::pair<Footprint, ByteWriter>> runs;
  history.forEachWrittenBlock([&](size_t block, BlockMask /*bytes*/, const MemoryUse& use) {
    const int64_t offset = static_cast<int64_t>(block) * kBlockBytes;
    if (const ByteWriter writer{use.site, use.type};
        runs.empty() || runs.back().first.end != offset || runs.back().second != writer) {
      runs.emplace_back(Footprint{offset, offset}, writer);
    }
    runs.back().first.end += kBlockBytes;
  });
  for (const auto& [run, writer] : runs) {
    const auto begin = static_cast<uint64_t>(run.begin);
    const auto end = static_cast<uint64_t>(run.end);
    writers.erase(writers.lower_bound(begin), writers.lower_bound(end));
    writers[begin] = writer;
    if (!earlier.writers.empty()) {
      writers[end] = earlier.writerNear(end);
    }
  }
}

}  // namespace kfcheck::kernel
