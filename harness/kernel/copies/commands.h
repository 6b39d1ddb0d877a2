// Decoders of intrinsics that have no result.
#pragma once

#include "harness/kernel/instruction/issuer.h"

namespace kfcheck::kernel {

template <class Decode>
Decoder commandDecoder(std::string name, Decode decode) {
  return {std::move(name), [decode](Issuer& core, const Instruction& call) {
            decode(core, call);
            return uint64_t{0};
          }};
}

/// The intrinsic puts its one argument in a register.
template <class State, class Register>
Decoder registerDecoder(std::string name, Register State::*target) {
  return commandDecoder(std::move(name), [target](Issuer& core, const Instruction& call) {
    call.requireCount(1);
    core.unit<State>().*target = call.word(0);
  });
}

}  // namespace kfcheck::kernel
