#pragma once

#include <map>
#include <string>

#include "harness/sim/target.h"

namespace kfcheck {

using FunctionIds = std::map<std::string, FunctionCode>;

/// The enumerators of each `KFC_Enum` in a text. One whose value is more than a number or another enumerator is left
/// out, and so are those that count on from it.
FunctionIds declaredFunctionIds(const std::string& text);

/// Those of the target's protocol files that kfcheck has no name for.
FunctionIds unknownFunctionIds(Target& target);

}  // namespace kfcheck
