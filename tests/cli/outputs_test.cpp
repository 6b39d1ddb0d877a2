// A command loses none of the user's files, and none of its own work.
#include <fmt/format.h>

#include "harness/support/files.h"
#include "tests/cli/program.h"

namespace kfcheck {
namespace {

using testing::HasSubstr;

class Outputs : public ProgramTest {
 protected:
  Outputs() {
    folder_.write("known.json", R"({"version": 1, "findings": []})");
    folder_.write("include/deep/kfc_comm_gm.h", "// queue\n");
    folder_.write("include/deep/neighbour.hpp", "// neighbour\n");
    folder_.write("kernel/input/a.raw", std::string(512, '\0'));
    folder_.write("kernel/data.toml", readText(folder_.path() / "hang.toml") + "[tensor.a]\nfile = 'input/a.raw'\n");
  }

  /// Refused, with every file as it was.
  void expectSpared(const std::string& command, const std::vector<std::string>& words) const {
    const std::string checksums = "find . -type f -exec cksum {} + | sort";
    const std::string before = shell(checksums).out;
    expectRefusal(command, words);
    EXPECT_EQ(shell(checksums).out, before) << command;
  }
};

TEST_F(Outputs, NeverReplaceAnInput) {
  for (const std::string flag : {"--json", "--junit", "--sarif", "--markdown", "--trace", "--html"}) {
    expectSpared("kfcheck run pass.toml " + flag + " ./pass.toml", {flag, "an input"});
  }
  ASSERT_EQ(shell("ln -s pass.toml link; cp include/deep/kfc_comm_gm.h queue").status, 0);
  expectSpared("kfcheck explore pass.toml --json link", {"an input"});
  expectSpared("kfcheck minimize hang.toml -o hang.toml", {"an input"});
  expectSpared("kfcheck fuzz --baseline known.json --json known.json", {"an input"});
  expectSpared("kfcheck prove --queue-header queue --write-baseline queue", {"an input"});
  for (const std::string command : {"run", "explore", "minimize -o small.toml"}) {
    expectSpared("kfcheck " + command + " kernel/data.toml --json kernel/input/a.raw", {"tensor 'a'"});
  }
}

TEST_F(Outputs, TheDataOfACubeProgramIsAnInputToo) {
  folder_.write("kernel/cube.toml", R"toml(
    tensor.a = { pos = "GM", type = "half", file = "input/a.raw" }
    tensor.a1 = { pos = "A1", type = "half", elements = 256 }
    calls.aic = "DataCopy(a1, a, DataCopyParams{blockCount=1, blockLen=32})")toml");
  expectSpared("kfcheck run kernel/cube.toml --json kernel/input/a.raw", {"tensor 'a'"});
  EXPECT_EQ(shell("kfcheck minimize kernel/cube.toml -o small.toml >/dev/null && grep ^file small.toml").out,
            "file = \"kernel/input/a.raw\"\n");
}

TEST_F(Outputs, NeverReplaceAnotherScenarioBaselineOrHeader) {
  ASSERT_EQ(shell("cp pass.toml unsuffixed; ln -s include/deep/neighbour.hpp link").status, 0);
  expectSpared("kfcheck run --json hang.toml pass.toml", {"hang.toml", "a scenario"});
  expectSpared("kfcheck checks --json unsuffixed", {"a scenario"});
  expectSpared("kfcheck fuzz --write-baseline pass.toml", {"a scenario"});
  expectSpared("kfcheck run pass.toml --json known.json", {"a baseline"});
  expectSpared("kfcheck minimize hang.toml -o known.json", {"a baseline"});
  expectSpared("kfcheck verify --headers include --sarif include/deep/kfc_comm_gm.h", {"a header"});
  expectSpared("kfcheck verify --headers include --against include --coverage link", {"a header"});
}

TEST_F(Outputs, ADumpDoesNotReplaceItsOwnInput) {
  folder_.write("again.toml", readText(folder_.path() / "pass.toml") + "[tensor.a]\nfile = 'first/aiv0.a.npy'\n");
  ASSERT_EQ(shell("kfcheck run pass.toml --schedules 1 --dump first").status, 0);
  expectSpared("kfcheck run again.toml --dump first", {"--dump", "tensor 'a'"});
  EXPECT_EQ(shell("kfcheck run again.toml --schedules 1 --dump second").status, 0);
}

TEST_F(Outputs, ReplaceTheirOwnKind) {
  const Finished run = shell(R"sh(
    for turn in first second; do
      kfcheck minimize hang.toml -o small.toml --json r.json --junit r.xml --sarif r.sarif --markdown r.md || exit
      kfcheck run pass.toml --schedules 1 --json r.json --markdown r.md --trace t.json --html r.html || exit
    done)sh");
  EXPECT_EQ(run.status, 0) << run.err;
}

TEST_F(Outputs, ThatCannotBeWrittenAreRefusedBeforeTheWork) {
  for (const std::string flag : {"--out", "--write-baseline", "--json", "--markdown"}) {
    expectSpared("kfcheck fuzz --time 8h " + flag + " pass.toml/below", {"pass.toml/below", "cannot write"});
  }
  expectSpared("kfcheck explore hang.toml --out pass.toml", {"cannot write"});
  expectSpared("kfcheck run pass.toml --dump /proc/tensors", {"cannot write"});
  expectSpared("kfcheck prove --smt2 pass.toml", {"cannot write"});
  expectSpared("kfcheck minimize hang.toml -o include", {"Is a directory"});
  expectSpared("kfcheck fuzz --time 8h --json kfcheck-out", {"needs a folder"});
  expectSpared("kfcheck fuzz --time 8h --json r --write-baseline r", {"only one report"});
  expectSpared("kfcheck fuzz --time 8h --json - >&-", {"standard output"});
}

TEST_F(Outputs, OneThatFailsDoesNotTakeTheOthers) {
  expectRefusal("kfcheck run hang.toml --schedules 1 --json /dev/full --sarif kept >/dev/full", {"/dev/full"});
  EXPECT_EQ(query("cat kept", ".runs[0].results[1].ruleId"), "liveness.deadlock");
}

TEST_F(Outputs, ADashIsStandardOutput) {
  EXPECT_EQ(
      query("kfcheck minimize hang.toml -o - | kfcheck run /dev/stdin --schedules 1 --json /dev/stdout", ".verdict"),
      "fail");
  EXPECT_FALSE(std::filesystem::exists(folder_.path() / "-"));
  expectRefusal("kfcheck minimize hang.toml -o - --json -", {"only one report"});
}

TEST_F(Outputs, ReproducersAndReplayCommandsWorkFromAnyFolder) {
  for (const std::string command : {"run --schedules 1", "explore --out deep/er", "minimize -o other/small.toml"}) {
    const std::string replay = query("kfcheck " + command + " kernel/data.toml --json -", ".findings[-1].replay");
    const Finished again = shell("cd /; " + replay + " --json -");
    EXPECT_EQ(again.status, 1) << replay << "\n" << again.err;
    EXPECT_THAT(again.out, HasSubstr("liveness.deadlock")) << replay;
  }
  // A reproducer and its data can be moved together.
  EXPECT_EQ(shell("mkdir moved; mv deep kernel moved; kfcheck run moved/deep/er/*-1-*.toml").status, 1);
}

TEST_F(Outputs, SurviveClosedAndBrokenStreams) {
  // The pipe has lost its reader before kfcheck starts.
  const std::string broken = "mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; rm pipe; ";
  for (const std::string streams : {"<&- >&- 2>&-", ">&4 2>&4", ">/dev/null 2>/dev/full"}) {
    EXPECT_EQ(shell(fmt::format("{}kfcheck explore hang.toml --json explored {}", broken, streams)).status, 1)
        << streams;
    EXPECT_EQ(query("cat explored; rm explored", ".verdict"), "fail") << streams;
    // A campaign this short may be undecided on a busy machine.
    EXPECT_THAT(
        shell(fmt::format("{}timeout -s KILL 600 kfcheck fuzz queue --time 0.3 -j 1 --json fuzzed {}", broken, streams))
            .status,
        testing::AnyOf(0, 3))
        << streams;
    EXPECT_EQ(query("cat fuzzed; rm fuzzed", ".command"), "fuzz") << streams;
  }
}

TEST_F(Outputs, AreNotSpoiltByWhatALibraryPrints) {
#if __has_feature(address_sanitizer)
  GTEST_SKIP() << "AddressSanitizer must be the first library";
#endif
  folder_.write("noise.cpp", "#include <stdio.h>\n__attribute__((destructor)) void speak() { puts(\"noise\"); }\n");
  ASSERT_EQ(shell(KFCHECK_CLANG " -shared -fPIC noise.cpp -o noise.so").status, 0);
  const std::string run = "LD_PRELOAD=./noise.so kfcheck run pass.toml --schedules 1 --json -";
  EXPECT_EQ(query(run, ".verdict"), "pass");
  EXPECT_EQ(shell(run).err, "noise\n");
}

}  // namespace
}  // namespace kfcheck
