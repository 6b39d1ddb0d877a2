#pragma once

#include <vector>

#include "fuzz/fuzzers/fuzzer.h"
#include "harness/triage/effort.h"

namespace kfcheck {

/// Shares a timed campaign among its fuzzers. The next turn is that of the one which is furthest behind its share.
class FuzzerTurns {
 public:
  struct Turn {
    const Fuzzer* fuzzer;
    Effort effort;
    bool isFirst;
  };

  explicit FuzzerTurns(std::span<const Fuzzer* const> fuzzers);

  Turn next();
  /// For what a turn took beyond its effort, as when it had a large corpus to replay first.
  void charge(const Fuzzer& fuzzer, Effort effort);

 private:
  struct Account {
    const Fuzzer* fuzzer;
    Effort spent = 0;
  };

  std::vector<Account> accounts_;
};

}  // namespace kfcheck
