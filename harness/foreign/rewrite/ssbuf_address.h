#pragma once

#include <cstdint>

namespace kfcheck {

/// The number that device/keywords.h gives the address space of `__ssbuf__`.
constexpr unsigned kSsbufAddressSpace = 1;

/// The runtime gets an access to byte N of the SSBuffer as one to kSsbufBase + N. No host maps these addresses.
constexpr uint64_t kSsbufBase = uint64_t{0xF0} << 48;

}  // namespace kfcheck
