#pragma once

#include "harness/report/finding_text.h"

namespace kfcheck {

enum class Colour : uint8_t { Off, On };

/// For people.
std::string formatText(const Report& report, Colour colour);

/// The verdict and the counts, in a line without its end.
std::string formatConclusion(const Report& report);

std::string formatStage(const Stage& stage);

}  // namespace kfcheck
