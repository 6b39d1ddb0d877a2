// The catalogue of checks, for people and for tools.
#pragma once

#include <string>

#include "harness/checks/catalogue.h"

namespace kfcheck {

std::string catalogueAsList(std::span<const CheckInfo> checks);
std::string catalogueInFull(std::span<const CheckInfo> checks);
/// docs/checks.md is this, for all checks.
std::string catalogueAsMarkdown(std::span<const CheckInfo> checks);
std::string catalogueAsJson(std::span<const CheckInfo> checks);

}  // namespace kfcheck
