#include "harness/kernel/matmul/matmul_decoders.h"

namespace kfcheck::kernel {

std::vector<Decoder> matmulDecoders() { return {}; }

}  // namespace kfcheck::kernel
