// The mode in which copies and Fixpipe write to global memory.
#pragma once

#include <vector>

#include "harness/kernel/instruction/issuer.h"
#include "model/cube/atomics.h"

namespace kfcheck::kernel {

/// For an instruction that is being issued.
GlobalWrite globalWriteOf(const Issuer& core, const Instruction& call);
/// The same control register, but for plain writes.
uint64_t withoutAtomicMode(uint64_t control);

std::vector<Decoder> atomicModeDecoders();

}  // namespace kfcheck::kernel
