#pragma once

#include "harness/reference/plan.h"
#include "harness/reference/reference_matmul.h"
#include "harness/reference/request.h"

namespace kfcheck {

/// What a tensor should hold once every request made so far has been served.
class ExpectedTensor {
 public:
  /// `initial` is what the machine's memory holds at the start.
  ExpectedTensor(const TensorInstance& tensor, std::span<const std::byte> initial);

  [[nodiscard]] ElementType type() const { return type_; }
  [[nodiscard]] int64_t elements() const { return elements_; }
  /// The exact elements. Others hold their lower bound.
  [[nodiscard]] std::span<const std::byte> bytes() const { return declared_.empty() ? ownBytes_ : declared_; }
  [[nodiscard]] Bounds at(int64_t index) const;

  void write(int64_t index, Bounds value, Atomic atomic);
  /// Rounds exact values to the type and writes them, all at once. Returns false, and changes nothing, if an element
  /// might need bounds.
  bool writeRun(int64_t first, std::span<const float> values, Atomic atomic);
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

  std::span<std::byte> bytesToChange();
  bool combineRun(int64_t first, std::span<const float> values, Atomic atomic);
  void store(int64_t index, Bounds value);
  Bounds added(int64_t index, Bounds value);
  void forget(int64_t first, int64_t count);

  ElementType type_;
  int64_t elements_;
  bool shared_;
  /// The plan's contents stand in until the first change, so that a large input is not held once more.
  std::span<const std::byte> declared_;
  std::vector<std::byte> ownBytes_;
  /// Made on first need. An entry whose ends are equal says that bytes() has the value.
  std::vector<Bounds> bounds_;
  std::vector<UnorderedSum> sums_;
};

}  // namespace kfcheck
