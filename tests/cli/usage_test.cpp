#include <fmt/core.h>

#include "harness/scenario/scenario.h"
#include "harness/scenario/text/npy.h"
#include "harness/support/files.h"
#include "tests/cli/program.h"

namespace kfcheck {
namespace {

using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Usage = ProgramTest;

TEST_F(Usage, TheVerdictIsTheFirstWordAndTheExitStatus) {
  const Finished pass = shell("kfcheck run pass.toml --schedules 3");
  EXPECT_EQ(pass.status, 0);
  EXPECT_THAT(pass.out, StartsWith("PASS the model: 0 errors, 0 warnings; 3 cases, seed 1\n"));
  const Finished hang = shell("kfcheck run pass.toml hang.toml --schedules 3");
  EXPECT_EQ(hang.status, 1);
  EXPECT_THAT(hang.out, StartsWith("FAIL liveness.deadlock  hang.toml:12\n"));
}

TEST_F(Usage, BadUsageIsRefused) {
  expectRefusal("kfcheck", {"Usage", "Examples"});
  expectRefusal("kfcheck frobnicate", {"frobnicate"});
  expectRefusal("kfcheck run", {"FILE"});
  expectRefusal("kfcheck run absent.toml", {"absent.toml", "cannot read"});
  expectRefusal("kfcheck run pass.toml --seed x", {"--seed"});
  expectRefusal("kfcheck run pass.toml --schedules 0", {"--schedules"});
  expectRefusal("kfcheck run pass.toml --headers ''", {"--headers"});
  expectRefusal("kfcheck run pass.toml --headers .", {"kfc_comm_gm.h"});
  expectRefusal("kfcheck run pass.toml --json - --sarif -", {"only one report"});
  expectRefusal("kfcheck run pass.toml --json r --junit ./r", {"only one report"});
  expectRefusal("kfcheck run pass.toml --json .", {"cannot write"});
  expectRefusal("kfcheck run pass.toml hang.toml --html page.html", {"one scenario"});
  expectRefusal("kfcheck fuzz --chip 910", {"--chip", "910B"});
  expectRefusal("kfcheck run pass.toml --engine relase", {"did you mean 'release'"});
  expectRefusal("kfcheck run pass.toml --engine release", {"needs a whole release"});
  expectRefusal("kfcheck run pass.toml --coverage lines.info", {"--coverage", "--headers"});
  expectRefusal("kfcheck checks cache.stale-reed", {"cache.stale-read"});
}

TEST_F(Usage, AReportOnStandardOutputIsAloneThere) {
  const std::string run = "kfcheck run hang.toml --schedules 1 --seed 7 ";
  EXPECT_EQ(query(run + "--json -", "[.version, .verdict, .seed, [.findings[].check]]"),
            R"([1,"fail",7,["contract.C13","liveness.deadlock"]])");
  EXPECT_EQ(query(run + "--sarif -",
                  ".runs[0].results[1].locations[0].physicalLocation | [.artifactLocation.uri, .region[]]"),
            R"(["hang.toml",12,1,12,20])");
  EXPECT_EQ(shell(run + "--junit - | xmllint --xpath 'string(//testcase[failure]/@name)' -").out, "hang.toml\n");
  EXPECT_THAT(shell(run + "--markdown -").out, StartsWith("## kfcheck run: fail\n"));
  EXPECT_THAT(shell(run + "--html -").out, StartsWith("<!DOCTYPE html>"));
  EXPECT_EQ(query(run + "--trace -", R"([.traceEvents[] | select(.cat == "blocked") | .tid])"), "[1,3]");
}

TEST_F(Usage, ChecksAreListedInEveryFormat) {
  const std::string count = query("kfcheck checks cache --json -", ".checks | length");
  EXPECT_NE(count, "0");
  EXPECT_EQ(query("kfcheck checks cache --sarif -", ".runs[0].tool.driver.rules | length"), count);
  EXPECT_EQ(shell("kfcheck checks cache --junit - | xmllint --xpath 'count(//skipped)' -").out, count + "\n");
}

TEST_F(Usage, DumpHoldsTheProduct) {
  ASSERT_EQ(shell("kfcheck run pass.toml --schedules 1 --dump 'new folder'").status, 0);
  const auto values = [&](const std::string& tensor) {
    return parseNpy(readFile(folder_.path() / "new folder" / ("aiv0." + tensor + ".npy"), INT64_MAX), tensor).values;
  };
  const std::vector<Number> a = values("a");
  const std::vector<Number> b = values("b");
  std::vector<Number> product(256);
  for (size_t i = 0; i < product.size() * 16; ++i) {
    product[i / 16] += a.at(i / 256 * 16 + i % 16) * b.at(i % 16 * 16 + i / 16 % 16);
  }
  EXPECT_EQ(values("c"), product);
}

TEST_F(Usage, ColourNeedsATerminalAndNoRefusal) {
  const auto onTerminal = [&](std::string_view settings) {
    return shell(fmt::format("{} script -qec 'kfcheck run pass.toml --schedules 1' /dev/null", settings)).out;
  };
  EXPECT_THAT(onTerminal("NO_COLOR="), StartsWith("\x1b[1;32mPASS"));
  EXPECT_THAT(onTerminal("NO_COLOR=0"), StartsWith("PASS"));
}

TEST_F(Usage, TheReplayCommandWorksForAnyFileName) {
  folder_.write("-it's \x1b[2J\n文件.toml", readText(folder_.path() / "hang.toml"));
  const Finished first = shell("kfcheck run --schedules 1 -- -it*");
  EXPECT_THAT(first.out, Not(HasSubstr("\x1b")));
  const size_t replay = first.out.find("Replay: ") + 8;
  EXPECT_EQ(shell(first.out.substr(replay, first.out.find('\n', replay) - replay)).status, 1) << first.out;
  EXPECT_THAT(shell("kfcheck run $'\\e[2J'").err, HasSubstr("\\x1b[2J"));
}

TEST_F(Usage, MinimisingKeepsTheMistakeAndNotJustTheHang) {
  const std::string inputs = "mm.SetTensorA(a)\nmm.SetTensorB(b)\n";
  folder_.write("long.toml", scenarioCalling("repeat 9 {" + inputs + "mm.IterateAll(c) }\n" + inputs +
                                             "mm.IterateAll<false>(c)\nmm.WaitIterateAll()"));
  EXPECT_EQ(shell("kfcheck minimize long.toml -o short.toml >/dev/null && grep '^mm\\.' short.toml").out,
            inputs + "mm.IterateAll<false>(c)\nmm.WaitIterateAll()\n");
}

TEST_F(Usage, ManualAndCompletionKnowEveryOptionOfHelp) {
  const Finished run = shell(R"sh(
    source <(kfcheck --bash-completion)
    offers() { COMP_WORDS=(kfcheck "$@"); COMP_CWORD=$#; _kfcheck; printf '%s\n' "${COMPREPLY[@]}"; }
    kfcheck --man-page | tr -d '\\' >manual
    for command in $(offers ''); do
      kfcheck "$command" --help | grep -q '^Examples:' || echo "no examples for $command"
      for flag in $(kfcheck "$command" --help | grep -E '^  -' | cut -c1-30 | grep -oE -- '--[a-z0-9-]+'); do
        offers "$command" - | grep -qx -- "$flag" || echo "no completion of $command $flag"
        sed -n "/^.SS kfcheck $command/,/^.S[SH]/p" manual | grep -q -- "$flag" ||
          echo "no manual of $command $flag"
      done
    done
    offers ru; offers run --ht; offers run ha; offers checks cache.stale-r; offers fuzz --chip 2)sh");
  EXPECT_EQ(run.out, "run\n--html\nhang.toml\ncache.stale-read\n2201\n") << run.err;
}

}  // namespace
}  // namespace kfcheck
