#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace kfcheck {

/// What inputs have reached: each counter of a block or of a protocol state, in eight ranges of its value.
class FeatureSet {
 public:
  static void clearCounters();
  /// After an input. Returns whether it reached anything new, and clears the counters for the next.
  bool absorbCounters();
  [[nodiscard]] size_t size() const { return size_; }

 private:
  void absorb(std::span<uint8_t> counters, std::vector<uint8_t>& seen);

  /// For each counter, a bit for each range.
  std::vector<uint8_t> blocks_;
  std::vector<uint8_t> states_;
  size_t size_ = 0;
};

}  // namespace kfcheck
