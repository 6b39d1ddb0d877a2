// From the values or the file that a tensor declares to its bytes, without a guess at what their author meant.
#pragma once

#include <functional>

#include "harness/reference/elements.h"
#include "harness/scenario/scenario.h"

namespace kfcheck {

/// How numbers become the elements of one type.
struct ElementCodec {
  std::string_view name;
  /// The type itself, or one as wide.
  ElementType storage{};
  /// An 8-bit or 4-bit float.
  bool isMinifloat = false;
  /// Floats round. Nothing if an integer type cannot hold the number.
  std::function<std::optional<Bits>(double)> encode;
  std::function<double(Bits)> decode;

  static ElementCodec of(ElementType type);
};

/// Throws InputError.
std::vector<std::byte> encodeContents(const Scenario& scenario, const TensorDecl& tensor, const ElementCodec& codec);

/// The declared bytes themselves, if they need no conversion. Throws InputError.
std::optional<std::span<const std::byte>> contentsAsTheyLie(const Scenario& scenario, const TensorDecl& tensor,
                                                            const ElementCodec& codec);

/// A matrix that a run reads from a tensor.
struct StoredMatrix {
  int64_t rows = 0;
  int64_t pitch = 0;
};
/// Refuses an array whose shape has other rows than the run reads. Throws InputError.
void requireShape(const Scenario& scenario, const TensorDecl& tensor, StoredMatrix matrix);

/// A raw file does not say what its elements are, so its size is the only sign of a wrong type. Refuses one that has
/// just the size that the `expected` elements would have in a wider or narrower type. Throws InputError.
void requireRawSize(const Scenario& scenario, const TensorDecl& tensor, ElementType type,
                    std::span<const int64_t> expected);

}  // namespace kfcheck
