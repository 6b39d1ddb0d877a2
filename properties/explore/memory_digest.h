#pragma once

#include <memory>

#include "properties/explore/digest.h"

namespace kfcheck {

/// A hash of memory that costs only what is written. A line that a run has not written is the same in all runs.
class MemoryDigest {
 public:
  void beginRun(Memory& memory);
  /// Before the bytes change.
  void noteWrite(Range range) { unsettled_.push_back(range); }
  /// Takes in the writes since the last call.
  void settle();

  [[nodiscard]] Digest whole() const { return whole_; }
  Digest of(Range range);
  Digest ofLine(Address line);

 private:
  struct Line {
    uint64_t run = 0;
    Digest digest;
  };
  static constexpr size_t kLinesPerPage = 1024;
  using Page = std::array<Line, kLinesPerPage>;

  Line& entry(Address line);

  Memory* memory_ = nullptr;
  uint64_t run_ = 0;
  std::vector<std::unique_ptr<Page>> pages_;
  std::vector<Range> unsettled_;
  Digest whole_;
};

}  // namespace kfcheck
