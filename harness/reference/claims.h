#pragma once

#include "harness/reference/pieces.h"

namespace kfcheck {

/// Who is still reading or writing a tensor, as far as the vector cores can know: a request counts until its event, or
/// a later one from the same ring, has been received.
class TensorClaims {
 public:
  explicit TensorClaims(int64_t elements) : elements_(elements) {}

  /// `change` is 1 for a new claim and -1 for one that ends.
  void write(CoreId core, int64_t first, int64_t count, int change);
  void read(int change) { readers_ += change; }
  /// A queued copy. The ring orders it before its own core's later requests.
  void copy(CoreId core, int change) { copies_[ordinal(core)] += change; }
  void noteAtomic(CoreId core, Atomic atomic) { atomics_[ordinal(core)] = atomic; }

  [[nodiscard]] bool isRead() const { return readers_ > 0; }
  [[nodiscard]] bool hasWriters() const { return written_[0] + written_[1] != 0; }
  [[nodiscard]] bool isCopiedBy(CoreId core) const { return copies_[ordinal(core)] > 0; }
  [[nodiscard]] bool isWrittenBy(CoreId core, int64_t first, int64_t count) const;
  [[nodiscard]] bool isBusy(int64_t first, int64_t count) const;
  /// Whether the other core's writes give the same result before or after one of this kind.
  [[nodiscard]] bool commutesWithSibling(CoreId core, Atomic atomic) const {
    return atomic != Atomic::Store && atomics_[ordinal(sibling(core))] == atomic;
  }

 private:
  int64_t elements_;
  int64_t readers_ = 0;
  std::array<int64_t, kMaxVectorCores> copies_{};
  std::array<Atomic, kMaxVectorCores> atomics_{};
  /// For each core: the claims on each element, made on first need, and their sum.
  std::array<std::vector<int32_t>, kMaxVectorCores> writers_;
  std::array<int64_t, kMaxVectorCores> written_{};
};

}  // namespace kfcheck
