#pragma once

#include <vector>

#include "harness/cube/cube_numbers.h"
#include "harness/reference/reference_matmul.h"
#include "model/cube/buffer.h"

namespace kfcheck {

/// A tensor as the reference sees it: elements, counted from an operand's start, that may be undefined.
class TensorImage {
 public:
  using Element = std::optional<Bits>;
  enum class Moment : uint8_t { Live, Frozen };

  /// Only a frozen image, which is a copy, can be changed. The part of a tensor outside its buffer is left out.
  TensorImage(const CubeOperand& operand, Moment moment);
  TensorImage(const TensorImage&) = delete;
  TensorImage& operator=(const TensorImage&) = delete;

  [[nodiscard]] DataType type() const { return type_; }
  /// The same bytes, seen as another type.
  void reinterpret(DataType type) { type_ = type; }
  [[nodiscard]] Element at(int64_t index) const;
  /// NaN if undefined.
  [[nodiscard]] double value(int64_t index) const;
  /// Of two elements that share a byte, the even one must be set first.
  void set(int64_t index, Element element);

  /// The first element that differs, in value or in being defined.
  [[nodiscard]] std::optional<int64_t> firstDifference(const TensorImage& other) const;

 private:
  [[nodiscard]] bool holds(int64_t index) const;

  DataType type_;
  /// Bytes from the start of the image to the operand's start.
  int64_t origin_;
  int64_t size_;
  std::vector<std::byte> bytes_;
  std::vector<BlockMask> masks_;
  ByteWindow window_;
};

}  // namespace kfcheck
