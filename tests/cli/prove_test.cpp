#include "tests/cli/program.h"

namespace kfcheck {
namespace {

using ProveCommand = ProgramTest;

TEST_F(ProveCommand, ListsTheLabelsOfANamedObligation) {
  const Finished proved = shell("kfcheck prove message.head-word");
  EXPECT_EQ(proved.status, 0) << proved.err;
  EXPECT_THAT(proved.out, testing::HasSubstr("the instance id survives packing"));
  expectRefusal("kfcheck prove rings", {"rings", "workspace"});
}

TEST_F(ProveCommand, FailsOnlyForNewRefutationsAndSavesTheirScenarios) {
  REQUIRE_VENDOR_HEADERS();
  const std::string prove = "kfcheck prove events.shared-fake --headers $HEADERS";
  EXPECT_EQ(shell(prove + " --write-baseline known.json").status, 1);
  EXPECT_EQ(shell("kfcheck run kfcheck-out/events.shared-fake-*.toml --headers $HEADERS").status, 1);
  EXPECT_EQ(shell(prove + " --against $HEADERS").status, 0);
  EXPECT_EQ(shell(prove + " --baseline known.json").status, 0);
}

}  // namespace
}  // namespace kfcheck
