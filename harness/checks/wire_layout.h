// The checks on a message's format, which need no run.
#pragma once

#include "harness/checks/finding.h"

namespace kfcheck {

/// The first reason why messages could not travel in this format.
std::optional<Finding> faultOfWireFormat(const WireFormat& format, TransportKind transport);

/// What a client built with one format would get wrong when it talks to a server built with the other.
std::vector<std::string> wireDifferences(const WireFormat& before, const WireFormat& after);

/// The same for the constants that both ends must agree on.
std::vector<std::string> limitDifferences(const TransportLimits& before, const TransportLimits& after);

}  // namespace kfcheck
