// libFuzzer, inside a worker.
#pragma once

#include <functional>

#include "fuzz/fuzzers/fuzzer.h"

namespace kfcheck {

/// Tries the inputs of the folder, then mutations of them, and saves there those that reach something new. It never
/// returns: `tryInput` ends the process when it is time. `scratch` is a folder for the engine's own files.
[[noreturn]] void runLibFuzzer(const Fuzzer& fuzzer, const std::filesystem::path& inputs,
                               const std::filesystem::path& scratch, uint64_t seed,
                               const std::function<void(Bytes)>& tryInput);

/// What inputs have reached, as libFuzzer counts it: each counter, in eight ranges of its value.
class FeatureSet {
 public:
  /// Before an input.
  static void clearCounters();
  /// After it. Returns whether it reached anything new.
  bool absorbCounters();
  [[nodiscard]] size_t size() const { return size_; }

 private:
  std::vector<uint8_t> seen_;
  size_t size_ = 0;
};

}  // namespace kfcheck
