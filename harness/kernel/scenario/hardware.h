// The decoders of kernels, on the machine of a scenario.
#pragma once

#include "harness/foreign/release/release_hardware.h"
#include "harness/sim/target.h"

namespace kfcheck {

/// The headers of kernel/device/ that are compiled with a release.
std::span<const EmbeddedFile> hardwareSupportFiles();

namespace kernel {

ReleaseHardware releaseHardware(EngineKind engine = EngineKind::Own);

}  // namespace kernel
}  // namespace kfcheck
