// How compiled device code describes its Matmul objects and their calls. Both it and kfcheck include this.
#pragma once

#include "harness/kernel/device/argument_types.h"

namespace kfcheck::kernel {

enum class RecordedMemory : uint8_t { Gm, Ub, L1, Other };

/// The vendor's MatmulType.
struct RecordedOperand {
  Element element;
  RecordedMemory memory;
  RecordedMemory source;
  /// The numbers of the vendor's CubeFormat and LayoutMode.
  uint8_t format;
  uint8_t layout;
  bool isTrans;
  bool ibShare;
};

struct RecordedObject {
  RecordedOperand a, b, c, bias;
  /// Otherwise the calls go straight to the engine.
  bool isClient;
  bool usesSsbuf;
  bool hasCallback;
  bool hasPolicy;
  bool hasSparseB;
  uint8_t mixNum;
};

/// An argument of a call.
struct RecordedValue {
  enum class Kind : uint8_t { Integer, Real, Tensor, Unknown };

  Kind kind;
  RecordedMemory memory;
  /// The number, the bits of a double, or a tensor's address.
  uint64_t bits;
  /// Of a local tensor.
  uint64_t elements;
};

struct RecordedTiling {
  int32_t words[50];
};

}  // namespace kfcheck::kernel
