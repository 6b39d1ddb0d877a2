#pragma once

#include <string>

#include "harness/kernel/device/matmul_record.h"
#include "harness/scenario/scenario.h"
#include "model/cube/data_type.h"

namespace kfcheck::kernel {

/// What the types of an object say beyond a Signature.
struct OperandForms {
  /// Of A and B. The signature has int8 in their place, which is laid out alike.
  std::array<std::optional<DataType>, 2> minifloats;
  /// Of A and B. The signature has ND in their place, and their calls have the other transpose.
  std::array<bool, 2> columnMajor{};
  /// If C is column-major or has split channels: the columns that lie together.
  int64_t outputColumns = 0;

  bool operator==(const OperandForms&) const = default;
  [[nodiscard]] bool hasFloatSums(const Signature& types) const { return minifloats[0] || isFloating(types.a.element); }
  [[nodiscard]] bool quantises(const Signature& types) const {
    return minifloats[0] ? isEightBit(types.c.element) : types.quantises();
  }
};

/// What a kernel's source fixes about one of its Matmul objects. The reasons complete "because ...".
struct MatmulObject {
  explicit MatmulObject(const RecordedObject& recorded);

  /// Takes a field of the vendor's MatmulConfig.
  void configure(std::string_view field, int64_t value);

  Signature signature;
  OperandForms forms;
  bool isClient;
  bool usesSsbuf;
  bool isRegistered = false;
  /// Why the reference cannot compute its products at all.
  std::string obstacle;
  /// Why it may be right to compute something else than the reference does. A result that agrees still counts.
  std::string doubt;
};

}  // namespace kfcheck::kernel
