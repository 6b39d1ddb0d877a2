#pragma once

#include "model/service/server_endpoint.h"

namespace kfcheck {

/// Copies from GM into L1 for a vector core, and releases the source if it was staged. Later reads of L1 wait for the
/// copy, so it is modelled as done on return.
void serveScm(ServerEndpoint& sender, Address slot, FunctionCode function);

}  // namespace kfcheck
