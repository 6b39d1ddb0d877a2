#pragma once

#include <cstdint>
#include <span>

namespace kfcheck {

/// A count for each basic block of the code under test that has run. Fuzzers read and reset them.
std::span<uint8_t> headerBlockCounters();

}  // namespace kfcheck
