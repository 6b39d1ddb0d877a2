#include "model/machine/memory.h"

#include <algorithm>
#include <cstring>
#include <stdexcept>

namespace kfcheck {

Memory::Memory(std::span<std::byte> storage, std::span<LineState> lines)
    : storage_(storage), lines_(lines), range_{{reinterpret_cast<uint64_t>(storage.data())}, storage.size()} {}

void Memory::reset(uint64_t garbageSeed) {
  garbageSeed_ = scramble(garbageSeed);
  touchedLines_ = 0;
  observer_ = nullptr;
  if (++epoch_ == 0) {
    std::fill(lines_.begin(), lines_.end(), LineState{});
    epoch_ = 1;
  }
}

std::span<const std::byte> Memory::read(Range range) { return backdoor(range); }

std::span<std::byte> Memory::backdoor(Range range) {
  const std::span<std::byte> result = touchedBytes(range);
  touchLines(range);
  noteRead(range);
  return result;
}

void Memory::touchLines(Range range) {
  for (Address line = range.begin.line(); line < range.end(); line = line + kCacheLineBytes) {
    touch(line);
  }
}

std::span<std::byte> Memory::modify(Range range, Writer writer) {
  const std::span<std::byte> result = touchedBytes(range);
  if (watched_.overlaps(range)) {
    watched_ = {};
  }
  for (Address line = range.begin.line(); line < range.end(); line = line + kCacheLineBytes) {
    LineState& state = touch(line);
    state.version = LineVersion{static_cast<uint32_t>(state.version) + 1};
    state.writer = writer;
  }
  if (observer_ != nullptr) {
    observer_->onWrite(range);
  }
  return result;
}

void Memory::write(Address address, std::span<const std::byte> data, Writer writer) {
  const Range range{address, data.size()};
  // Nobody will see the garbage of a line that is overwritten whole, unless it is an observer.
  if (observer_ == nullptr && range_.contains(range)) {
    for (Address line = (address + (kCacheLineBytes - 1)).line(); line + kCacheLineBytes <= range.end();
         line = line + kCacheLineBytes) {
      claim(stateOf(line));
    }
  }
  std::copy(data.begin(), data.end(), modify(range, writer).begin());
}

bool Memory::claim(LineState& state) {
  if (state.epoch == epoch_) {
    return false;
  }
  state = {.epoch = epoch_, .version = {}, .writer = {}};
  ++touchedLines_;
  return true;
}

Memory::LineState& Memory::touch(Address line) {
  LineState& state = stateOf(line);
  if (claim(state)) {
    fillWithGarbage(line);
  }
  return state;
}

void Memory::fillWithGarbage(Address line) {
  const uint64_t offset = line - range_.begin;
  const uint64_t stride = scramble(garbageSeed_ ^ offset);
  std::array<uint64_t, kCacheLineBytes / sizeof(uint64_t)> words{};
  uint64_t word = 0;
  for (uint64_t& slot : words) {
    slot = word += stride;
  }
  std::memcpy(&storage_[offset], words.data(), kCacheLineBytes);
}

std::span<std::byte> Memory::touchedBytes(Range range) {
  if (!range_.contains(range)) {
    throw std::logic_error("an access outside the simulated memory was not refused");
  }
  return storage_.subspan(range.begin - range_.begin, range.bytes);
}

}  // namespace kfcheck
