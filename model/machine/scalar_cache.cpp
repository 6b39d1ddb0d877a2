#include "model/machine/scalar_cache.h"

#include <algorithm>

namespace kfcheck {

namespace {

/// A core mostly holds a line or two. Only those beyond this many are worth an entry in the index.
constexpr size_t kScannedLines = 8;

}  // namespace

CachedLine* ScalarCache::find(Address line) {
  if (!lines_.empty() && lines_.back().address == line) {
    return &lines_.back();
  }
  for (CachedLine& cached : std::span(lines_).first(std::min(lines_.size(), kScannedLines))) {
    if (cached.address == line) {
      return &cached;
    }
  }
  if (indexOf_.empty()) {
    return nullptr;
  }
  const auto found = indexOf_.find(line.value);
  return found == indexOf_.end() ? nullptr : &lines_[found->second];
}

CachedLine& ScalarCache::fetch(Address line) {
  if (CachedLine* cached = find(line)) {
    return *cached;
  }
  const std::span<const std::byte> current = memory_.touchedBytes({line, kCacheLineBytes});
  if (lines_.size() >= kScannedLines) {
    indexOf_.emplace(line.value, lines_.size());
  }
  CachedLine& filled = lines_.emplace_back(CachedLine{.address = line, .version = memory_.version(line)});
  std::copy(current.begin(), current.end(), filled.bytes.begin());
  return filled;
}

bool ScalarCache::wouldUndoWrite(const CachedLine& line) const {
  if (line.dirtyBytes == 0 || !isStale(line)) {
    return false;
  }
  const std::span<const std::byte> current = memory_.touchedBytes({line.address, kCacheLineBytes});
  for (size_t i = 0; i < kCacheLineBytes; ++i) {
    if ((line.dirtyBytes >> i & 1) == 0 && line.bytes[i] != current[i]) {
      return true;
    }
  }
  return false;
}

void ScalarCache::cleanAndInvalidate(const CachedLine& line) {
  if (line.dirtyBytes != 0) {
    memory_.write(line.address, line.bytes, {.core = owner_, .byDma = false});
  }
  const auto index = static_cast<size_t>(&line - lines_.data());
  if (lines_.size() > kScannedLines) {
    indexOf_.erase(line.address.value);
    indexOf_.erase(lines_.back().address.value);
    if (index >= kScannedLines && index + 1 != lines_.size()) {
      indexOf_.emplace(lines_.back().address.value, index);
    }
  }
  lines_[index] = lines_.back();
  lines_.pop_back();
}

}  // namespace kfcheck
