#pragma once

#include "model/cube/walks.h"
#include "model/machine/machine.h"

namespace kfcheck {

/// The machine's memory, as the engine reads its inputs from it.
class InputMemory {
 public:
  explicit InputMemory(Machine& machine) : memory_(machine.memory()), tensors_(machine.map().tensors) {}

  /// The bytes that some runs span. Those between the runs may not have been given their garbage.
  std::span<std::byte> runs(Address first, Stride stride, int64_t runBytes) {
    const Range whole{first, static_cast<uint64_t>(stride.reach() + runBytes)};
    const std::span<std::byte> bytes = memory_.touchedBytes(whole);
    if (tensors_.contains(whole) && (tensorsTouched_ || stride.count >= kManyRuns)) {
      if (!tensorsTouched_) {
        memory_.touchLines(tensors_);
        tensorsTouched_ = true;
      }
    } else if (stride.bytes <= runBytes + int64_t{kCacheLineBytes}) {
      memory_.touchLines(whole);
    } else {
      for (int64_t run = 0; run < stride.count; ++run) {
        memory_.touchLines({first + static_cast<uint64_t>(run * stride.bytes), static_cast<uint64_t>(runBytes)});
      }
    }
    return bytes;
  }

 private:
  /// A case with such pieces reads its inputs many times over, so it pays to touch all its tensors once.
  static constexpr int64_t kManyRuns = 128;

  Memory& memory_;
  Range tensors_;
  bool tensorsTouched_ = false;
};

}  // namespace kfcheck
