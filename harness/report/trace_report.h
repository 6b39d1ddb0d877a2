#pragma once

#include "harness/report/timeline.h"

namespace kfcheck {

/// Trace-event JSON for Perfetto: a thread for each core, an arrow for each message and event, a counter for each ring.
std::string formatTrace(const Timeline& timeline, const std::string& scenarioFile);

}  // namespace kfcheck
