#pragma once

#include "harness/reference/reference_matmul.h"
#include "harness/reference/request.h"

namespace kfcheck {

/// What a tensor should hold once every request made so far has been served.
class ExpectedTensor {
 public:
  ExpectedTensor(ElementType type, int64_t elements, std::span<const std::byte> initial, bool shared)
      : type_(type), elements_(elements), shared_(shared), bytes_(initial.begin(), initial.end()) {}

  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] int64_t elements() const { return elements_; }
  /// The exact elements. Others hold their lower bound.
  [[nodiscard]] std::span<const std::byte> bytes() const { return bytes_; }
  [[nodiscard]] Bounds at(int64_t index) const;

  void write(int64_t index, Bounds value, Atomic atomic);
  /// Stores whole numbers below 2^24.
  void writeWhole(int64_t first, std::span<const float> values);
  /// Takes bytes as right.
  void overwrite(uint64_t offset, std::span<const std::byte> bytes);

  /// The first of these elements that `actual` has wrong.
  [[nodiscard]] std::optional<int64_t> firstMismatch(std::span<const std::byte> actual, int64_t first,
                                                     int64_t count) const;
  /// Takes the actual elements as right, so that bounds do not widen and one fault is reported once.
  void adopt(std::span<const std::byte> actual, int64_t first, int64_t count);

 private:
  /// Atomic adds by two cores, which round in an order that nobody knows.
  struct UnorderedSum {
    Bounds exact;
    double magnitude = 0;
    int64_t terms = 0;
    /// Small integers add up exactly in any order.
    bool whole = true;
  };

  void store(int64_t index, Bounds value);
  Bounds added(int64_t index, Bounds value);
  void forget(int64_t first, int64_t count);

  ElementType type_;
  int64_t elements_;
  bool shared_;
  std::vector<std::byte> bytes_;
  /// Made on first need. An entry whose ends are equal says that `bytes_` has the value.
  std::vector<Bounds> bounds_;
  std::vector<UnorderedSum> sums_;
};

}  // namespace kfcheck
