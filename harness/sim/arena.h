#pragma once

#include "model/machine/machine.h"

namespace kfcheck {

/// Reserves `bytes` of addresses from a multiple of 4 GiB, at the same place in every run where the address space
/// allows. If there is no room, Arena::memory() says so.
Address reserveArena(uint64_t bytes) noexcept;

/// The simulated machine's memory: one sparse mapping for the process, of which a case pays for what it touches.
///
/// Its place is settled when the program starts. An address which a faulty target cuts short or mixes up is the same
/// in every run on one kind of host, and its low 32 bits are the same on all.
class Arena {
 public:
  static constexpr uint64_t kMiB = kKiB * kKiB;
  static constexpr uint64_t kBytes = 4096 * kMiB;
  // The areas lie apart, so that running off the end of one reaches no other.
  static inline const Range kAll{reserveArena(kBytes), kBytes};
  static inline const Range kSsbuf{kAll.begin + 4 * kMiB, kSsbufBytes};
  static inline const Range kL1{kAll.begin + 8 * kMiB, kMiB};
  static inline const Range kWorkspace{kAll.begin + 64 * kMiB, 1024 * kMiB};
  static inline const Range kGmTensors{kAll.begin + 1536 * kMiB, 1025 * kMiB};
  static inline const Range kUbTensors{kAll.begin + 2816 * kMiB, 1025 * kMiB};

  /// The UB that header code on a core gets from its TPipe.
  static Address ubOf(CoreId core) { return kAll.begin + (16 + 4 * ordinal(core)) * kMiB; }

  /// Throws ResourceError.
  static Memory& memory();
};

}  // namespace kfcheck
