#include "tests/cli/program.h"

namespace kfcheck {
namespace {

using Shards = ProgramTest;

TEST_F(Shards, MergeTheirCorporaAndTellEachFindingOnce) {
  const Finished made = shell(R"(
    shard() { mkdir -p "$1/corpus/queue"; touch "$1/corpus/queue/"{both,"$1"}
              kfcheck run "$2" --schedules 2 --json "$1/report.json" --sarif "$1/report.sarif"; }
    shard a hang.toml; shard b hang.toml; shard c pass.toml)");
  ASSERT_EQ(made.status, 0) << made.err;
  const auto merge = [&](const std::string& shards) {
    return shell(R"("$SOURCE/scripts/merge-shards.sh" all )" + shards).status;
  };
  EXPECT_EQ(merge("c"), 0);
  EXPECT_EQ(merge("c lost"), 3);
  EXPECT_EQ(merge("a b c"), 1);
  EXPECT_EQ(shell("ls all/corpus/queue").out, "a\nb\nboth\nc\n");
  EXPECT_EQ(query("cat all/report.json", "[.stats.cases, .findings[].check]"),
            R"([6,"contract.C13","liveness.deadlock"])");
  EXPECT_EQ(query("cat all/report.sarif", "[.runs[].results[].ruleId]"), R"(["contract.C13","liveness.deadlock"])");
}

}  // namespace
}  // namespace kfcheck
