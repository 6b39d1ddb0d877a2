// What an address means to foreign code, and what it may do there.
#pragma once

#include "harness/foreign/runtime/activation.h"

namespace kfcheck {

/// On a release, a pointer into UB is a small number. The scenario's UB tensors are numbered from here, past the real
/// UB.
constexpr uint64_t kUbTensorsOffset = 1024 * kKiB;

/// The part of UB that the protocol's code may use for itself.
Range scratchUb(const Activation& activation);
/// Where a pointer into UB leads in the machine's memory, if it is one.
std::optional<Range> resolveUb(const Activation& activation, Range pointed);

/// The machine's address for one that foreign code has. Only those of the SSBuffer differ.
Address machineAddress(const Machine& machine, Address address);

/// Reports work on a pipe that the last wait for another core does not hold up.
void requireBehindFlag(Activation& activation, hook::Pipe pipe, std::string_view work);

/// Reports a use of a core's own buffer that no flag has put after an earlier one.
void useBuffer(Activation& activation, hook::Pipe pipe, Range range, Access kind);

/// These two are called while foreign code is running. Neither is needed for its local variables.
const std::byte* loadElsewhere(Activation& activation, Range range, uint32_t traits);
void storeElsewhere(Activation& activation, Range range, const std::byte* value, uint32_t traits);

/// Reads a tiling that the engine is going to keep a pointer to.
Tiling keepTiling(Activation& activation, const Tiling* tiling);

}  // namespace kfcheck
