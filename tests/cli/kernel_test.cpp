// `run` on a kernel's source.
#include "tests/cli/program.h"

namespace kfcheck {
namespace {

using testing::HasSubstr;

class KernelCommand : public ProgramTest {
 protected:
  KernelCommand() { EXPECT_EQ(shell(R"(cp "$SOURCE"/corpus/kernels/*.asc .)").status, 0); }
};

TEST_F(KernelCommand, GivesTheCorpusItsVerdicts) {
  const std::string filter = R"jq([.verdict, (.findings[] | "\(.check) \(.line)")] | join(", "))jq";
  EXPECT_EQ(query("kfcheck run vector-add.asc --json -", filter), "pass");
  EXPECT_EQ(query("kfcheck run missing-pipe-flag.asc --json -", filter),
            "fail, kernel.race 31, kernel.unstable-output 31");
  EXPECT_EQ(query("kfcheck run lone-vector-core.asc --json -", filter), "fail, liveness.deadlock 22");
}

TEST_F(KernelCommand, ReplaysFromAnyFolderAndWritesOnlyItsReports) {
  const std::string replay =
      query("kfcheck run missing-pipe-flag.asc --html page.html --trace trace.json --coverage lines.info --json -",
            ".findings[0].replay");
  EXPECT_THAT(shell("cd / && " + replay).out, HasSubstr("FAIL kernel.race"));
  EXPECT_THAT(shell("cat page.html").out, HasSubstr(R"(<div data-line="31" class="marked">)"));
  EXPECT_EQ(query("cat trace.json", R"([.traceEvents[] | select(.name == "vadd")] | length)"), "2");
  EXPECT_THAT(shell("cat lines.info").out, HasSubstr("DA:31,1"));
  EXPECT_EQ(shell("ls | grep -v 'asc$' | xargs").out, "hang.toml lines.info page.html pass.toml trace.json\n");
}

TEST_F(KernelCommand, FindsLaunchesInHeadersAndTakesFilesAsPeopleSaveThem) {
  ASSERT_EQ(shell(R"(mkdir 'my headers' && sed 's/$/\r/' vector-add.asc > 'my headers/all.h' &&
                     printf '\357\273\277#include "all.h"\r\n' > 'my kernel.cpp')")
                .status,
            0);
  EXPECT_EQ(shell("kfcheck run 'my kernel.cpp' -I 'my headers'").status, 0);
}

TEST_F(KernelCommand, SaysThatOnlySomeBlocksRan) {
  const Finished run = shell("kfcheck run vector-add.asc --blocks 1");
  EXPECT_EQ(run.status, 0);
  EXPECT_THAT(run.out, testing::AllOf(HasSubstr("1 of 4 blocks"), HasSubstr("neither the status of main")));
}

TEST_F(KernelCommand, RefusesBadInput) {
  expectRefusal("kfcheck run absent.asc", {"absent.asc"});
  expectRefusal("kfcheck run vector-add.asc pass.toml", {"by itself"});
  expectRefusal("kfcheck run pass.toml --blocks 2", {"--blocks"});
  expectRefusal("kfcheck run vector-add.asc --golden out.bin", {"OUT=FILE"});
  expectRefusal("kfcheck run vector-add.asc --golden out.bin=absent.bin", {"absent.bin"});
  expectRefusal("kfcheck run vector-add.asc --golden out.bin=pass.toml:quad", {"'quad' is no type"});
  expectRefusal("kfcheck run vector-add.asc --golden pass.toml=pass.toml", {"with itself"});
  expectRefusal("kfcheck run vector-add.asc -I absent", {"absent", "no folder"});
  expectRefusal("kfcheck run vector-add.asc --headers .", {"whole release"});
  expectRefusal("kfcheck run vector-add.asc --json vector-add.asc", {"would replace"});
  expectRefusal(R"(echo '#include "kernel_operator.h"' > api.asc && kfcheck run api.asc)", {"api.asc", "--headers"});
}

}  // namespace
}  // namespace kfcheck
