#pragma once

#include "harness/report/report.h"

namespace kfcheck {

enum class Colour : uint8_t { Off, On };

/// For people. New findings are told in full, and known ones in a line each.
std::string formatText(const Report& report, Colour colour);

/// One finding in full, with no colour, for the formats that quote it.
std::string formatFinding(const ReportedFinding& entry);

/// The verdict and the counts, in a line without its end.
std::string formatConclusion(const Report& report);

std::string formatStage(const Stage& stage);

/// "file:line", or as much of that as is known.
std::string formatLocation(const SourceLocation& location);

}  // namespace kfcheck
