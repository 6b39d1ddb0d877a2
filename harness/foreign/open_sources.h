// Which kind of target a user's files make.
#pragma once

#include "harness/foreign/release/release_hardware.h"
#include "harness/foreign/source_target.h"

namespace kfcheck {

/// Throws InputError.
std::unique_ptr<SourceTarget> openSources(HeaderFiles files, ReleaseHardware hardware);
/// Another version of the same files, which is at `path`. Throws InputError.
std::unique_ptr<SourceTarget> openEarlierSources(const std::filesystem::path& path, const SourceTarget& now,
                                                 ReleaseHardware hardware);

}  // namespace kfcheck
