#pragma once

#include <cstdint>
#include <span>

namespace kfcheck {

/// Counters come in whole groups of this many.
constexpr size_t kCounterGroup = 32;

/// A count for each basic block of the code under test that has run, so the span grows. Fuzzers read and reset them.
std::span<uint8_t> headerBlockCounters();

}  // namespace kfcheck
