#include "fuzz/campaign/fuzzer_turns.h"

#include <algorithm>

namespace kfcheck {

FuzzerTurns::FuzzerTurns(std::span<const Fuzzer* const> fuzzers) {
  for (const Fuzzer* fuzzer : fuzzers) {
    accounts_.push_back({fuzzer});
  }
}

FuzzerTurns::Turn FuzzerTurns::next() {
  // Turns start short, so that each fuzzer soon has one. The longest ends before its worker's memory can grow.
  constexpr Effort kShortest = kEffortOfASecond / 10;
  constexpr Effort kLongest = 50 * kEffortOfASecond;
  Account& account =
      *std::min_element(accounts_.begin(), accounts_.end(), [](const Account& left, const Account& right) {
        return left.spent / left.fuzzer->share < right.spent / right.fuzzer->share;
      });
  const Turn turn{account.fuzzer, std::clamp(account.spent, kShortest, kLongest), account.spent == 0};
  account.spent += turn.effort;
  return turn;
}

void FuzzerTurns::charge(const Fuzzer& fuzzer, Effort effort) {
  for (Account& account : accounts_) {
    account.spent += account.fuzzer == &fuzzer ? effort : 0;
  }
}

}  // namespace kfcheck
