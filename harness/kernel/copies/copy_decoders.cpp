#include "harness/kernel/copies/copy_decoders.h"

#include "harness/kernel/copies/atomic_mode.h"
#include "harness/kernel/copies/copy_groups.h"

namespace kfcheck::kernel {

std::vector<Decoder> copyDecoders() {
  std::vector<Decoder> all;
  for (const auto group : {atomicModeDecoders, blockCopyDecoders, paddedCopyDecoders, layoutCopyDecoders}) {
    const std::vector<Decoder> decoders = group();
    all.insert(all.end(), decoders.begin(), decoders.end());
  }
  return all;
}

}  // namespace kfcheck::kernel
