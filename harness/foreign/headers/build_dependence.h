// Whether a header can differ from one build to the next, judged from its text. In doubt, it can.
#pragma once

#include <span>
#include <string>

namespace kfcheck {

/// Whether one of `texts` names a macro of the build, or anything that one of `declarations` makes of such a macro,
/// through any number of constants, macros, types and functions.
bool dependsOnBuild(std::span<const std::string> texts, std::span<const std::string> declarations);

}  // namespace kfcheck
