#include "harness/kernel/vector/vector_decoders.h"

namespace kfcheck::kernel {

std::vector<Decoder> vectorDecoders() { return {}; }

}  // namespace kfcheck::kernel
