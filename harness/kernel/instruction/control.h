// The control register, whose bits belong to several units.
#pragma once

#include "harness/kernel/instruction/issuer.h"

namespace kfcheck::kernel {

/// Results keep infinities and NaNs, until the code asks for saturation.
constexpr uint64_t initialControl(Chip chip) {
  return uint64_t{1} << 48 | (chip == Chip::Ascend3510 ? uint64_t{1} << 60 | 8 : 0);
}

inline std::vector<Decoder> controlDecoders() {
  return {{"get_ctrl", [](Issuer& core, const Instruction&) { return core.control; }},
          {"set_ctrl", [](Issuer& core, const Instruction& call) {
             core.control = call.word(0);
             return uint64_t{0};
           }}};
}

}  // namespace kfcheck::kernel
