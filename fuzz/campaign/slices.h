// A search is cut into slices, each of which a worker does in a process of its own.
#pragma once

#include <chrono>

#include "fuzz/campaign/workers.h"

namespace kfcheck {

using Seconds = std::chrono::duration<double>;

struct Slice {
  /// A fuzzer's name, or that of the stage.
  std::string_view name;
  std::function<void(Worker&)> body;
};

struct FinishedSlice {
  std::string_view name;
  const WorkerState& state;
  std::vector<WorkerMessage> messages;
  Seconds time;
  /// Someone else ended its worker. If the slices are counted, it is done again.
  bool wasKilled = false;
  /// Why it did not come to its end, if kfcheck is at fault.
  std::string fault;
};

/// Slice number n starts from the state that this process has after it has taken in the slices up to n - `window`, and
/// no others. So what a slice does depends neither on the number of workers nor on their speed.
struct SlicePlan {
  /// At least one of these ends the search.
  std::optional<uint64_t> count;
  std::optional<Seconds> time;
  size_t window = 1;
  unsigned jobs = 1;

  std::function<Slice(uint64_t number)> slice;
  /// Sees each message as it comes.
  std::function<void(std::string_view name, const WorkerMessage&)> preview;
  /// Gets the slices in their order.
  std::function<void(const FinishedSlice&)> takeIn;
  /// Once it holds, no more slices start, and those that are running are asked to stop.
  std::function<bool()> isOver;
  /// Called several times a second, with the cases of the slices that have not been taken in.
  std::function<void(uint64_t cases)> tick;
};

/// Throws ResourceError.
void runSlices(const SlicePlan& plan);

}  // namespace kfcheck
