// The proofs, as a command and as a stage of others.
#pragma once

#include "cli/search.h"
#include "harness/support/process.h"
#include "properties/proofs/change.h"

namespace kfcheck {

/// Runs in other processes while this one does something else. Make it before any thread is started.
class ProofStage {
 public:
  ProofStage(const Options& options, Search& search, unsigned jobs);

  /// Waits, and hands the refutations and all that is undecided to the search. Throws InputError.
  void finish();
  void finishIfDone();

 private:
  void handOver(const ProofOutcome& outcome);

  const Options& options_;
  Search& search_;
  Child prover_;
  bool finished_ = false;
};

}  // namespace kfcheck
