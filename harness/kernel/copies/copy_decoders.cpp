#include "harness/kernel/copies/copy_decoders.h"

namespace kfcheck::kernel {

std::vector<Decoder> copyDecoders() { return {}; }

}  // namespace kfcheck::kernel
