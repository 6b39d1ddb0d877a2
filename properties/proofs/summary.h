// Results of proofs in words.
#pragma once

#include <span>

#include "properties/proofs/result.h"

namespace kfcheck {

/// The label that fails, and the counterexample.
std::string describeRefutation(const ObligationResult& result, const LabelResult& label);

/// One obligation in all its builds: what holds where, and under which assumptions. `inFull` adds the claim, the labels
/// and the range of each input.
std::string describeObligation(std::span<const ObligationResult> builds, bool inFull);

/// A sentence for each label that is undecided.
std::vector<std::string> describeUndecided(std::span<const ObligationResult> results);

/// Such as "28 proved, 2 refuted, 0 undecided".
std::string describeTally(std::span<const ObligationResult> results);

/// Splits sorted results into runs of one name.
std::vector<std::span<const ObligationResult>> byObligation(std::span<const ObligationResult> results);

}  // namespace kfcheck
