// What the DataCopy statements move.
#pragma once

#include <functional>

#include "harness/scenario/interpreter.h"
#include "model/queue/scm_messages.h"

namespace kfcheck {

/// Consecutive bytes of a copy, counted from the two tensors that the call names. Zeros fill what the source leaves.
struct Burst {
  uint64_t from = 0;
  uint64_t to = 0;
  uint64_t bytes = 0;
  uint64_t zeros = 0;
};

BlockCopy blockCopyOf(const Call& call);
NdToNzCopy ndToNzCopyOf(const Call& call);

/// A copy with parameters, or one of `elements` consecutive elements.
class CopyShape {
 public:
  CopyShape(const Call& call, ElementType type, int64_t elements) : call_(call), type_(type), elements_(elements) {}

  [[nodiscard]] int64_t bursts() const;
  /// The last one ends last, in both tensors.
  [[nodiscard]] Burst burst(int64_t index) const;
  /// The elements that the source and the destination need.
  [[nodiscard]] int64_t sourceElements() const;
  [[nodiscard]] int64_t destinationElements() const;

 private:
  const Call& call_;
  ElementType type_;
  int64_t elements_;
};

}  // namespace kfcheck
