// A fault of the machine gives a clear message or a recovery, and never a false pass.
#include "harness/support/files.h"
#include "tests/cli/program.h"

namespace kfcheck {
namespace {

using Faults = ProgramTest;

TEST_F(Faults, AFullDiskIsNoPass) {
  expectRefusal("kfcheck run pass.toml --schedules 1 >/dev/full", {"standard output", "No space left"});
  for (const std::string format : {"json", "junit", "sarif", "markdown", "trace", "html"}) {
    expectRefusal("kfcheck run pass.toml --schedules 1 >/dev/null --" + format + " /dev/full", {"No space left"});
  }
  EXPECT_EQ(shell("kfcheck run absent.toml 2>/dev/full").status, 2);
}

TEST_F(Faults, AFailedWriteKeepsTheOldFile) {
  expectRefusal("echo old >page.html; ulimit -f 1; kfcheck run pass.toml --schedules 1 --html page.html >/dev/null",
                {"page.html", "cannot write"});
  EXPECT_EQ(shell("cat page.html*").out, "old\n");
}

TEST_F(Faults, ACampaignOutlivesAKilledWorkerAndADamagedInput) {
  folder_.write("corpus/queue/damaged", "no fuzzer wrote this");
  folder_.write("corpus/queue/empty", "");
  // Workers come and go within milliseconds, so one is first stopped, and killed only when it is seen to stand still.
  // With one job, the next worker starts after the campaign has taken in how that one ended.
  const Finished run = shell(R"sh(
    kfcheck fuzz queue --time 10m --jobs 1 --corpus corpus --json report.json >/dev/null &
    campaign=$!
    await() { for _ in $(seq 1200); do "$@" && return; sleep 0.1; done; kill -KILL $campaign; exit 9; }
    worker() { tr -d ' ' </proc/$campaign/task/$campaign/children; }
    state() { cut -d ' ' -f 3 "/proc/$victim/stat"; }
    settled() { case $(state) in R | S | D) return 1 ;; esac; }
    caught() { victim=$(worker) && kill -STOP "$victim" && await settled && [ "$(state)" = T ]; }
    replaced() { next=$(worker) && [ -n "$next" ] && [ "$next" != "$victim" ]; }
    has_inputs() { [ "$(ls corpus/queue | wc -l)" -gt 2 ]; }
    await has_inputs
    await caught
    kill -KILL $victim
    await replaced
    kill -TERM $campaign
    wait $campaign
    cat corpus/queue/damaged)sh");
  EXPECT_EQ(run.out, "no fuzzer wrote this") << run.status << run.err;
  EXPECT_EQ(query("cat report.json", "[.findings[] | select(.severity == \"error\")]"), "[]");
  EXPECT_THAT(query("cat report.json", ".stages[].summary"), testing::HasSubstr("1 killed worker"));
}

TEST_F(Faults, TwoCampaignsShareACorpus) {
  const Finished run = shell(R"sh(
    for seed in 1 2; do kfcheck fuzz queue --time 1 --jobs 1 --seed $seed --corpus corpus --json $seed.json & done
    wait)sh");
  EXPECT_EQ(query("cat 1.json 2.json", ".command"), "fuzz\nfuzz") << run.err;
}

TEST_F(Faults, ACorpusThatCannotBeWrittenStopsTheCampaignAtOnce) {
  expectRefusal("kfcheck fuzz --time 10m --corpus pass.toml/corpus", {"cannot write to the corpus"});
}

TEST_F(Faults, ALackOfAddressSpaceOrMemoryIsNamed) {
#if __has_feature(address_sanitizer)
  GTEST_SKIP() << "AddressSanitizer needs terabytes of addresses itself";
#endif
  for (const std::string command : {"run pass.toml", "explore pass.toml", "fuzz --time 8h", "verify"}) {
    expectRefusal("ulimit -v 4000000; kfcheck " + command, {"address space", "ulimit -v"});
  }
  expectRefusal("ulimit -d 200000; kfcheck run pass.toml", {"address space", "ulimit -d"});
  folder_.write("huge.toml", readText(folder_.path() / "pass.toml") + "[tensor.a]\nfile = '/dev/zero'\n");
  expectRefusal("ulimit -d 5300000; kfcheck run huge.toml", {"out of memory", "ulimit"});
  EXPECT_EQ(shell("ulimit -v 8000000 -d 8000000; kfcheck run pass.toml --schedules 1").status, 0);
}

class CacheFaults : public ProgramTest {
 protected:
  void SetUp() override { REQUIRE_VENDOR_HEADERS(); }

  const std::string run_ = R"( kfcheck run pass.toml --schedules 2 --queue-header "$HEADERS/kfc_comm_gm.h" )";
  const std::string ownCache_ = "export XDG_CACHE_HOME=\"$PWD/own cache\";";
};

TEST_F(CacheFaults, ACacheThatCannotBeWrittenIsDoneWithout) {
  const Finished run = shell("mkdir tmp; TMPDIR=$PWD/tmp XDG_CACHE_HOME=$PWD/pass.toml" + run_ + "&& rmdir tmp");
  EXPECT_EQ(run.status, 0) << run.err;
  EXPECT_THAT(run.err, testing::HasSubstr("cache cannot be written"));
}

TEST_F(CacheFaults, TwoRunsShareACacheAndRepairIt) {
  const Finished both = shell(ownCache_ + run_ + "& " + run_ + "&& wait $!");
  ASSERT_EQ(both.status, 0) << both.err;
  for (const std::string damage : {"-name '*.out' -exec truncate -s 1000 {} +",
                                   R"(-type f -exec sh -c 'for file; do echo damaged >"$file"; done' sh {} +)"}) {
    const Finished run = shell(ownCache_ + "find 'own cache' " + damage + " &&" + run_);
    EXPECT_EQ(run.status, 0) << damage << "\n" << run.out << run.err;
  }
}

TEST_F(CacheFaults, ACacheOnAFullDiskIsNoFinding) {
  expectRefusal(ownCache_ + "ulimit -f 4;" + run_, {"cannot write"});
}

TEST_F(CacheFaults, ACompilerThatFailsIsNoFinding) {
  expectRefusal(ownCache_ + "KFCHECK_CXX=absent-clang" + run_, {"absent-clang", "needs clang"});
  expectRefusal(ownCache_ + "KFCHECK_CXX=true" + run_, {"true failed"});
  folder_.write("dying", "#!/bin/sh\nkill -KILL $$\n");
  expectRefusal(ownCache_ + "chmod +x dying; KFCHECK_CXX=$PWD/dying" + run_, {"dying", "killed"});
}

TEST_F(CacheFaults, ACompilerWhoseOutputLlvmCannotReadIsNamed) {
  folder_.write("newer", "#!/bin/sh\n" KFCHECK_CLANG R"sh( "$@" || exit
    case " $* " in *' -emit-llvm '*) while [ "$1" != -o ]; do shift; done; echo 'of a later LLVM' >"$2" ;; esac)sh");
  const std::string withNewer = ownCache_ + "chmod +x newer; KFCHECK_CXX=$PWD/newer";
  expectRefusal(withNewer + run_, {"needs clang", "KFCHECK_CXX"});
  expectRefusal(withNewer + " kfcheck prove message.layout", {"needs clang", "KFCHECK_CXX"});
}

}  // namespace
}  // namespace kfcheck
