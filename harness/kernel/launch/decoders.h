// The table of all intrinsics.
#pragma once

#include "harness/kernel/instruction/issuer.h"

namespace kfcheck::kernel {

/// Flags, barriers and mutexes.
std::vector<Decoder> flagDecoders();
/// Where the code runs, its cache, and arithmetic on words.
std::vector<Decoder> scalarDecoders();

std::vector<std::string> intrinsicNames();
/// Of a name that is listed, and that stays at its address.
const Decoder& decoderNamed(const char* name);

}  // namespace kfcheck::kernel
