#include "fuzz/campaign/fuzzer_turns.h"

#include <gmock/gmock.h>

#include <map>

namespace kfcheck {
namespace {

TEST(FuzzerTurns, FollowTheSharesThoughOneFuzzerOverruns) {
  const std::array fuzzers{&fuzzerNamed("scenario"), &fuzzerNamed("message"), &fuzzerNamed("variant")};
  FuzzerTurns turns(fuzzers);
  std::map<std::string_view, double> spent;
  for (size_t i = 0; i < 400; ++i) {
    const FuzzerTurns::Turn turn = turns.next();
    EXPECT_EQ(turn.isFirst, i < fuzzers.size());
    const Effort overrun = turn.fuzzer == fuzzers[0] ? 3 * turn.effort : 0;
    turns.charge(*turn.fuzzer, overrun);
    spent[turn.fuzzer->name] += static_cast<double>(turn.effort + overrun);
  }
  EXPECT_NEAR(spent["scenario"] / spent["variant"], 1, 0.05);
  EXPECT_NEAR(spent["variant"] / spent["message"], 4, 0.2);
}

}  // namespace
}  // namespace kfcheck
