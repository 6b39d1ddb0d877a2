// The loop of a fuzzing worker.
#pragma once

#include <functional>

#include "fuzz/campaign/corpus_folder.h"
#include "harness/triage/effort.h"

namespace kfcheck {

struct TriedInput {
  /// What its plan foretold, and what its run took.
  Effort effort = 0;
  Effort cost = 0;
  /// Those that its case made, raw messages included.
  int64_t calls = 0;
  bool goesOn = true;
};

/// `isReplay` holds for the inputs that the fuzzer was started with.
using InputTrial = std::function<TriedInput(Bytes input, bool isReplay)>;

/// Tries the inputs, then mutations of them, and hands those that reach something new to `keep`. The same inputs and
/// seed give the same mutations. It can be called only once in a process, and sends its output streams nowhere.
void fuzzFrom(const Fuzzer& fuzzer, std::span<const CorpusFolder::Input> inputs, uint64_t seed,
              const InputTrial& tryInput, const std::function<void(const CorpusFolder::Input&)>& keep);

}  // namespace kfcheck
