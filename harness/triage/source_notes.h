#pragma once

#include "harness/report/report.h"

namespace kfcheck {

/// Adds the lines that have been compiled, and those that this process has executed, to what the report has.
void noteCoverage(Report& report, Target& target);

/// Completes the report with the coverage, and with the files that were tested and stood in for. It warns of protocol
/// files that were left out, and of `-D` settings that nothing reads.
void noteSources(Report& report, Target& target, const Defines& defines);

}  // namespace kfcheck
