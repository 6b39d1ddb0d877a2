#pragma once

#include "harness/report/report.h"

namespace kfcheck {

constexpr int kJsonReportVersion = 1;

/// docs/reports.md lists the fields.
std::string formatJson(const Report& report);

}  // namespace kfcheck
