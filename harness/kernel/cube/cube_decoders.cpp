#include "harness/kernel/cube/cube_decoders.h"

namespace kfcheck::kernel {

std::vector<Decoder> cubeDecoders() { return {}; }

}  // namespace kfcheck::kernel
