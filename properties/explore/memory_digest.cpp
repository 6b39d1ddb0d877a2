#include "properties/explore/memory_digest.h"

namespace kfcheck {

void MemoryDigest::beginRun(Memory& memory) {
  memory_ = &memory;
  pages_.resize(memory.range().bytes / kCacheLineBytes / kLinesPerPage + 1);
  ++run_;
  unsettled_.clear();
  whole_ = {};
}

MemoryDigest::Line& MemoryDigest::entry(Address line) {
  const uint64_t index = (line - memory_->range().begin) / kCacheLineBytes;
  std::unique_ptr<Page>& page = pages_.at(index / kLinesPerPage);
  if (!page) {
    page = std::make_unique<Page>();
  }
  return (*page)[index % kLinesPerPage];
}

Digest MemoryDigest::ofLine(Address line) {
  const Line& known = entry(line);
  return known.run == run_ ? known.digest : Digest();
}

void MemoryDigest::settle() {
  for (const Range range : unsettled_) {
    for (Address line = range.begin.line(); line < range.end(); line = line + kCacheLineBytes) {
      whole_.exclude(ofLine(line));
      const Digest now = Digest::ofBytes(memory_->touchedBytes({line, kCacheLineBytes})).add(line);
      entry(line) = {run_, now};
      whole_.include(now);
    }
  }
  unsettled_.clear();
}

Digest MemoryDigest::of(Range range) {
  Digest digest = Digest::of(range);
  for (Address at = range.begin; at < range.end(); at = at.line() + kCacheLineBytes) {
    // The rest of a line may belong to a neighbour, whose timing must not count.
    const Range part{at, std::min(at.line() + kCacheLineBytes, range.end()) - at};
    if (part.bytes == kCacheLineBytes) {
      digest.include(ofLine(at));
    } else {
      memory_->touchLines(part);
      digest.include(Digest::ofBytes(memory_->touchedBytes(part)).add(at));
    }
  }
  return digest;
}

}  // namespace kfcheck
