// The standard streams, which may be closed or broken, and which the code under test may print to.
#pragma once

#include <string_view>

namespace kfcheck {

/// As the name of an output file.
constexpr std::string_view kStandardOutput = "-";

/// Call it first. Afterwards, whatever is printed in the usual ways goes to standard error, where a write never fails,
/// and only standardOutput() leads to the real standard output.
void guardStreams();

/// A descriptor. Writing to it fails with EBADF if the stream was closed.
int standardOutput();

}  // namespace kfcheck
