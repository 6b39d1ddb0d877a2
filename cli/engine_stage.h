#pragma once

#include "cli/search.h"

namespace kfcheck {

/// Whether a file of the release's engine differs from the old code's.
bool changesEngine(Search& search);

/// Runs some of a search's scenarios on the release's own engine, where kfcheck's stands in for the rest of the search.
/// They are a few, unless the change is to the engine. Returns the summary of the stage.
std::string runOnReleaseEngine(Search& search, const Options& options, std::span<const Scenario> passing);

}  // namespace kfcheck
