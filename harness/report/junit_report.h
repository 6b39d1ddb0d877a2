#pragma once

#include "harness/report/report.h"

namespace kfcheck {

/// A test case for each stage, for each finding that belongs to no stage, and for each reason to be undecided.
std::string formatJunit(const Report& report);

/// Every check as a skipped case, since listing a check does not run it.
std::string catalogueAsJunit(std::span<const CheckInfo> checks);

}  // namespace kfcheck
