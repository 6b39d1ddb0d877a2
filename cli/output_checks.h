// Refusing, before any work, an output that cannot be written or that would replace something of the user's.
#pragma once

#include "cli/options.h"

namespace kfcheck {

/// Throws InputError.
void checkOutputs(const Options& options);
/// A scenario's data files are inputs too, which only reading it reveals. Throws InputError.
void checkOutputsSpareDataFiles(const Options& options, const Scenario& scenario);

}  // namespace kfcheck
