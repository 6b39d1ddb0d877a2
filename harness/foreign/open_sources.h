// Which kind of target a user's files make.
#pragma once

#include "harness/foreign/source_target.h"

namespace kfcheck {

/// Throws InputError.
std::unique_ptr<SourceTarget> openSources(HeaderFiles files, EngineKind engine = EngineKind::Own);
/// Another version of the same files, which is at `path`. Throws InputError.
std::unique_ptr<SourceTarget> openEarlierSources(const std::filesystem::path& path, const SourceTarget& now);

}  // namespace kfcheck
