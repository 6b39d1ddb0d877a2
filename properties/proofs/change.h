// Proofs about a change of the headers. Versions are compared label by label, so that a known refutation does not hide
// a new one in the same function.
#pragma once

#include "properties/proofs/prover.h"

namespace kfcheck {

struct ProofOutcome {
  std::vector<ObligationResult> results;
  /// On the headers before the change, as far as they were needed. A label that is refuted on both sides is left out
  /// here if the old headers pass the new counterexample.
  std::vector<ObligationResult> before;
};

struct ChangeSettings {
  std::optional<HeaderFiles> before;
  /// Otherwise the old headers are asked only about what is refuted on the new ones.
  bool findRepairs = false;
  /// If it accepts a new refutation, the rest is left out.
  std::function<bool(const Finding&)> stopsAt;
};

/// Throws InputError.
ProofOutcome proveChange(const HeaderFiles& files, ProofSettings settings, const ChangeSettings& change);

/// One label, in all the builds where it is refuted.
struct Refutation {
  Finding finding;
  /// Whether its counterexample fails before the change too, in each of those builds.
  bool known = false;
  std::string obligation;
  /// The build of the counterexample, or 0.
  uint32_t ringSlots = 0;
  std::string scenario;
};

std::vector<Refutation> refutationsOf(const ProofOutcome& outcome);
/// What was refuted before the change, and is proved now.
std::vector<Finding> repairsOf(const ProofOutcome& outcome);
/// A sentence for each obligation and requirement that was proved before the change, and is no longer even tried.
std::vector<std::string> lostProofsOf(const ProofOutcome& outcome);

}  // namespace kfcheck
