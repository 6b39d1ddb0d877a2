#pragma once

#include "harness/report/report.h"

namespace kfcheck {

/// SARIF 2.1.0, as GitHub code scanning takes it. Paths below the working directory are relative to it.
std::string formatSarif(const Report& report);

/// The checks as rules, with no results.
std::string catalogueAsSarif(std::span<const CheckInfo> checks);

}  // namespace kfcheck
