#include "fuzz/campaign/feature_set.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "fuzz/fuzzers/state_feedback.h"
#include "harness/foreign/instrumentation.h"

namespace kfcheck {

void FeatureSet::clearCounters() {
  for (const std::span<uint8_t> counters : {headerBlockCounters(), StateFeedback::counters()}) {
    std::memset(counters.data(), 0, counters.size());
  }
}

bool FeatureSet::absorbCounters() {
  const size_t before = size_;
  absorb(headerBlockCounters(), blocks_);
  absorb(StateFeedback::counters(), states_);
  return size_ != before;
}

// Nearly all counters are 0, and nearly all the others are in a range that has been seen, so it looks at whole words.
void FeatureSet::absorb(std::span<uint8_t> counters, std::vector<uint8_t>& seen) {
  static_assert(kCounterGroup % sizeof(uint64_t) == 0);
  seen.resize(counters.size());
  uint8_t* const counts = counters.data();
  uint8_t* const ranges = seen.data();
  const size_t size = counters.size();
  for (size_t group = 0; group < size; group += kCounterGroup) {
    uint64_t any = 0;
    uint64_t unseen = 0;
#pragma clang loop unroll(full)
    for (size_t offset = 0; offset < kCounterGroup; offset += sizeof(uint64_t)) {
      uint64_t word = 0;
      uint64_t known = 0;
      std::memcpy(&word, counts + group + offset, sizeof word);
      std::memcpy(&known, ranges + group + offset, sizeof known);
      any |= word;
      unseen |= word & ~known;
    }
    for (size_t index = group; unseen != 0 && index < group + kCounterGroup; ++index) {
      // The range is the highest bit of the count.
      if (const auto fresh = static_cast<uint8_t>(counts[index] & ~ranges[index]); fresh > (counts[index] ^ fresh)) {
        ranges[index] |= std::bit_floor(fresh);
        ++size_;
      }
    }
    if (any != 0) {
      std::memset(counts + group, 0, kCounterGroup);
    }
  }
}

}  // namespace kfcheck
