#pragma once

#include "model/machine/machine.h"

namespace kfcheck {

/// The simulated machine's memory: one sparse mapping for the process, of which a case pays for what it touches.
///
/// It lies at a fixed address, so that an address which a faulty target cuts short or mixes up is the same in every
/// run.
class Arena {
 public:
  static constexpr uint64_t kMiB = kKiB * kKiB;
  // The areas lie apart, so that running off the end of one reaches no other.
  static constexpr Range kAll{{0x2000'0000'0000}, 4096 * kMiB};
  static constexpr Range kL1{kAll.begin + 8 * kMiB, kMiB};
  static constexpr Range kWorkspace{kAll.begin + 64 * kMiB, 1024 * kMiB};
  static constexpr Range kGmTensors{kAll.begin + 1536 * kMiB, 1025 * kMiB};
  static constexpr Range kUbTensors{kAll.begin + 2816 * kMiB, 1025 * kMiB};

  /// The UB that header code on a core gets from its TPipe.
  static constexpr Address ubOf(CoreId core) { return kAll.begin + (16 + 4 * ordinal(core)) * kMiB; }

  static Memory& memory();
};

}  // namespace kfcheck
