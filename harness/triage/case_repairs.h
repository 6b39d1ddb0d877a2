#pragma once

#include "harness/triage/old_code.h"

namespace kfcheck {

/// The errors that the old code gives in many schedules of a scenario, and the new code in none. An effect
/// of another that is gone too is left out. The scenario has a seed.
FindingList repairsIn(const Scenario& scenario, OldCode& old, uint64_t scheduleSeed);

}  // namespace kfcheck
