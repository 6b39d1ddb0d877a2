// From a witness of the solver to a refutation in the header's terms.
#pragma once

#include "properties/proofs/execution/execution.h"
#include "properties/proofs/program.h"
#include "properties/proofs/terms/evaluator.h"

namespace kfcheck::proof {

struct Witness {
  const Terms& terms;
  const Execution& execution;
  const Goal& goal;
  Assignment values;
};

/// Runs the obligation natively. The label is refuted if the goal fails there too, and undecided if not.
LabelResult replayWitness(const ObligationProgram& program, const std::string& obligation, const Witness& witness);

}  // namespace kfcheck::proof
