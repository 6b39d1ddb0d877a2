#pragma once

#include "model/service/server_endpoint.h"

namespace kfcheck {

/// Copies from GM into L1 for a vector core, and releases the source if it was staged.
void serveScm(ServerEndpoint& sender, Address slot, FunctionCode function);

}  // namespace kfcheck
