// libFuzzer, inside a worker.
#pragma once

#include <functional>

#include "fuzz/campaign/corpus_folder.h"

namespace kfcheck {

/// Returns whether to go on. `isReplay` holds for the inputs that the fuzzer was started with.
using InputTrial = std::function<bool(Bytes input, bool isReplay)>;

/// Tries the inputs, then mutations of them, and hands those that reach something new to `keep`. The same inputs and
/// seed give the same mutations. It can be called only once in a process, and sends its output streams nowhere.
void runLibFuzzer(const Fuzzer& fuzzer, std::span<const CorpusFolder::Input> inputs, uint64_t seed,
                  const InputTrial& tryInput, const std::function<void(const CorpusFolder::Input&)>& keep);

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
