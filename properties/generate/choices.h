#pragma once

#include <algorithm>
#include <initializer_list>
#include <optional>
#include <span>

#include "model/machine/units.h"

namespace kfcheck {

/// The decisions of a generator, from a seed or from a fuzzer's bytes. A 0 always means the plainest choice, and bytes
/// that have run out are 0, so a shorter input is a simpler case.
class Choices {
 public:
  explicit Choices(uint64_t seed) : state_(scramble(seed)) {}
  explicit Choices(std::span<const uint8_t> bytes) : bytes_(bytes) {}

  /// From 0 to `bound` - 1.
  int64_t below(int64_t bound) {
    uint64_t value = 0;
    for (auto rest = static_cast<uint64_t>(bound - 1); rest != 0; rest >>= 8) {
      value = value << 8 | nextByte();
    }
    return static_cast<int64_t>(value % static_cast<uint64_t>(bound));
  }
  int64_t between(int64_t least, int64_t most) { return least + below(std::max<int64_t>(1, most - least + 1)); }
  bool oneIn(int64_t odds) { return below(odds) == odds - 1; }
  /// Each of its bytes is likely to be set, so that a field which is cut short shows.
  uint64_t word() { return scramble(nextByte()); }

  template <class Value>
  Value pick(std::initializer_list<Value> values) {
    return values.begin()[below(std::ssize(values))];
  }
  /// At a boundary, or one to either side of it.
  int64_t around(int64_t boundary) { return std::max<int64_t>(1, boundary + pick({0, 1, -1})); }

 private:
  uint8_t nextByte() {
    if (state_) {
      return static_cast<uint8_t>(scramble(++*state_) >> 56);
    }
    const uint8_t byte = bytes_.empty() ? 0 : bytes_.front();
    bytes_ = bytes_.subspan(bytes_.empty() ? 0 : 1);
    return byte;
  }

  std::optional<uint64_t> state_;
  std::span<const uint8_t> bytes_;
};

}  // namespace kfcheck
