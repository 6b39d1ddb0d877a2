// What the vendor's build or its compiler provides, and a release's files do not.
#pragma once

#include <set>

#include "harness/foreign/release/release.h"

namespace kfcheck {

/// Adds the lower-case names that a text calls like functions, and those that it declares as something else.
void scanNames(std::string_view text, std::set<std::string, std::less<>>& called,
               std::set<std::string, std::less<>>& declared);

/// Declares every name that may be a builtin of the device compiler, with any arguments. An intrinsic that kfcheck has
/// is a better match, and so is a function of the release's own.
std::string declareBuiltins(const Release& release);

/// kernel_tiling.h, from the list of fields that the vendor's build turns into it. Throws NotModelled.
std::string declareTiling(const Release& release);

}  // namespace kfcheck
