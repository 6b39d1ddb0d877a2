#pragma once

#include "harness/scenario/scenario.h"
#include "harness/scenario/text/function_lookup.h"
#include "harness/scenario/text/lexer.h"

namespace kfcheck {

/// The scenario supplies the objects, and receives the tensors that the program names. Throws InputError.
Program parseProgram(const ProgramSource& source, Scenario& scenario, const FunctionLookup& functions);

}  // namespace kfcheck
