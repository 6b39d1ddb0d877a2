// How header code is made to tell of its loads, stores, branches and undefined arithmetic.
//
// It is compiled as for ThreadSanitizer, UBSan and SanitizerCoverage, and linked without their runtimes. The linker
// renames their entry points to kfcheck's own, so kfcheck may itself be built with any sanitizer.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "model/machine/units.h"

namespace kfcheck {

std::vector<std::string> instrumentationFlags();

struct BlockTable {
  std::span<uint32_t> guards;
  /// Two words for each guard: the block's address, and flags.
  const uintptr_t* blocks = nullptr;
};

/// The table that a module announced when it was loaded.
BlockTable blockTableIn(Range image);

/// A count for each basic block of header code that has run. Fuzzers read and reset them.
std::span<uint8_t> headerBlockCounters();

}  // namespace kfcheck
