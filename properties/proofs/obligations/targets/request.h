// An object's types, and a request to its service, whatever the bytes of the message are.
#pragma once

#include "model/matmul/settings.h"
#include "model/queue/wire_format.h"
#include "properties/proofs/obligations/targets/queue.h"

namespace kfcheck::obligations {

/// A signature that can be built up in a template argument.
struct Types : Signature {
  constexpr Types(ElementType inputs, ElementType output, ElementType biasElement) {
    a.element = b.element = inputs;
    c.element = output;
    bias.element = biasElement;
  }
  constexpr Types() : Types(ElementType::Half, ElementType::Float, ElementType::Float) {}

  [[nodiscard]] constexpr Types inputsIn(Position position) const {
    Types types = *this;
    types.a.position = types.b.position = types.bias.position = position;
    return types;
  }
  [[nodiscard]] constexpr Types outputIn(Position position) const {
    Types types = *this;
    types.c.position = position;
    return types;
  }
  [[nodiscard]] constexpr Types batched(Layout inputs, Layout output) const {
    Types types = *this;
    types.a.layout = types.b.layout = inputs;
    types.c.layout = output;
    types.a.isTrans = types.b.isTrans = types.config.isNBatch = true;
    types.config.batchMode = inputs == Layout::Normal ? BatchMode::LargerThanL1 : BatchMode::LessThanL1;
    return types;
  }
  [[nodiscard]] constexpr Types scalarA() const {
    Types types = *this;
    types.a.format = Format::Scalar;
    return types;
  }
  [[nodiscard]] constexpr Types sharingB() const {
    Types types = *this;
    types.b.ibShare = true;
    return types;
  }
  [[nodiscard]] constexpr Types with(MatmulConfig other) const {
    Types types = *this;
    types.config = other;
    return types;
  }
};

/// It sets A, B and bias, and starts a run.
struct RequestFields {
  Function function = Function::IterateAll;
  uint64_t instance = 0;
  uint64_t core = 0;
  uint64_t a = 0x1000, b = 0x2000, bias = 0x3000, c = 0x4000;
  uint64_t elementsA = 1024, elementsB = 1024;
  uint64_t batchA = 1, batchB = 1, loops = 1;
  bool transposeA = false, transposeB = false;
  bool sequential = false;
  bool sync = false;
  /// waitIterateAll or waitIterateBatch
  bool wait = false;
  bool fake = false;
};

}  // namespace kfcheck::obligations
