#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace kfcheck {

/// Holds any 64-bit integer and any double.
using Number = long double;

/// How a .npy file holds its elements.
struct ArrayLayout {
  /// Opaque elements are those of a type that NumPy lacks, such as bfloat16 or int4. The file does not say which.
  enum class Kind : uint8_t { Signed, Unsigned, Float, Opaque };

  Kind kind = Kind::Float;
  size_t elementBytes = 4;
  bool bigEndian = false;
  bool columnMajor = false;
  std::vector<int64_t> shape;
  int64_t elements = 0;
  /// Where the elements start in the file.
  size_t dataOffset = 0;
};

/// What a tensor holds at the start, if not generated data: a list of values, or a file.
struct TensorContents {
  /// As the scenario names it. Empty for a list of values.
  std::string file;
  std::vector<Number> values;
  /// The whole file. It stays as it is, since a Number takes up to 16 times the room of an element.
  std::string bytes;
  /// None for a file that does not say what its elements are.
  std::optional<ArrayLayout> array;

  [[nodiscard]] bool isRaw() const { return !array && values.empty(); }
  /// The elements, if each of a raw file's has this many bits.
  [[nodiscard]] int64_t count(int64_t rawBits) const;
  /// In row-major order, and not for a raw file. An opaque element gives its bits.
  [[nodiscard]] Number at(int64_t index) const;
};

}  // namespace kfcheck
