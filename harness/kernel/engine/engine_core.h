#pragma once

#include "harness/foreign/release/engine_hardware.h"

namespace kfcheck {

/// The headers of kernel/device/ that are compiled with an engine.
std::span<const EmbeddedFile> engineSupportFiles();

namespace kernel {

/// The decoders of copies and of cube instructions, on the machine of a scenario.
const EngineHardware& engineHardware();

}  // namespace kernel
}  // namespace kfcheck
