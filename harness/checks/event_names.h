#pragma once

#include <string>

#include "model/machine/events.h"

namespace kfcheck {

/// "event 3", or for mode 4 "flag 1".
inline std::string name(EventId id) { return (isPairFlag(id) ? "flag " : "event ") + std::to_string(numberOf(id)); }

}  // namespace kfcheck
