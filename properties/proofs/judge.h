#pragma once

#include "properties/proofs/execution/execution.h"
#include "properties/proofs/program.h"

namespace kfcheck::proof {

/// Decides each label of one obligation, case by case. If `smt2` is not empty, queries go to files that start with it.
ObligationResult judge(const ObligationProgram& program, const IrModule& module, const Declaration& declaration,
                       const std::filesystem::path& smt2 = {}, Audit audit = Audit::No);

}  // namespace kfcheck::proof
