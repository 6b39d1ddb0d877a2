// Which kind of target a user's files make.
#pragma once

#include "harness/foreign/release/engine_hardware.h"
#include "harness/foreign/source_target.h"

namespace kfcheck {

/// With `hardware`, a release computes with its own engine. Throws InputError.
std::unique_ptr<SourceTarget> openSources(HeaderFiles files, const EngineHardware* hardware = nullptr);
/// Another version of the same files, which is at `path`. Throws InputError.
std::unique_ptr<SourceTarget> openEarlierSources(const std::filesystem::path& path, const SourceTarget& now,
                                                 const EngineHardware* hardware = nullptr);

}  // namespace kfcheck
