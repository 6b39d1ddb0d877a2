#include "harness/kernel/cube/cube_decoders.h"

#include "harness/kernel/cube/cube_groups.h"

namespace kfcheck::kernel {

std::vector<Decoder> cubeDecoders() {
  std::vector<Decoder> all;
  for (const auto group : {loadDecoders, img2colDecoders, mmadDecoders, fixpipeDecoders}) {
    const std::vector<Decoder> decoders = group();
    all.insert(all.end(), decoders.begin(), decoders.end());
  }
  return all;
}

}  // namespace kfcheck::kernel
