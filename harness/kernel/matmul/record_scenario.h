// Turns the record of one core's Matmul calls into a scenario that runs by itself.
#pragma once

#include "harness/scenario/interpreter.h"

namespace kfcheck::kernel {

CallSyntax syntaxOf(const Call& call);

/// The record has the calls as aiv0's program, and unnamed places for objects that never came.
std::string printRecord(Scenario record);

}  // namespace kfcheck::kernel
