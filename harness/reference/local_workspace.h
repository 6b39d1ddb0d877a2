// With the SSBuffer transport, a vector core pads and converts some inputs in UB before it copies them into L1.
#pragma once

#include "harness/reference/request.h"

namespace kfcheck {

/// The bytes that a run needs from SetLocalWorkspace.
int64_t localWorkspaceBytes(const Request& request);

}  // namespace kfcheck
