// Every command ends on a signal with its reports, and leaves nothing behind.
#include <fmt/format.h>

#include "tests/cli/program.h"

namespace kfcheck {
namespace {

using testing::HasSubstr;

class Signals : public ProgramTest {
 protected:
  /// Starts kfcheck as `$pid`, and runs `steps`, which must end it. Then prints its status and what it left in $TMPDIR.
  [[nodiscard]] std::string outcomeOf(std::string_view arguments, std::string_view steps) const {
    const Finished run = shell(fmt::format(R"sh(
      rm -rf tmp; mkdir tmp; echo '{{"verdict": "pass"}}' >report
      [ -e settings ] && . ./settings
      TMPDIR=$PWD/tmp env --default-signal=HUP kfcheck {} --json report >text 2>progress &
      pid=$!
      await() {{ for _ in $(seq 6000); do "$@" && return; sleep 0.02; done; kill -KILL $pid; echo "never: $*"; exit; }}
      gone() {{ [ ! -e "/proc/$1/exe" ]; }}
      listens() {{ grep -qE '^SigCgt:.*[4-7c-f]...$' /proc/$pid/status && grep -q kfcheck /proc/$pid/comm; }}
      {}
      await gone $pid
      wait $pid
      echo $? $(ls -A tmp))sh",
                                           arguments, steps));
    return run.out;
  }

  void expectInterruptedReport(const std::string& words = "nterrupted") const {
    EXPECT_EQ(query("cat report", "[.verdict, .interrupted]"), R"(["undecided",true])");
    EXPECT_THAT(query("cat report", ".undecided"), HasSubstr(words));
    EXPECT_THAT(shell("cat text").out, HasSubstr("UNDECIDED"));
  }
};

TEST_F(Signals, StopEveryCommandWhileItCompiles) {
  REQUIRE_VENDOR_HEADERS();
  folder_.write("compiler", R"(#!/bin/sh
    touch "$TMPDIR/half-done.o"
    sleep 600 &
    echo $! >>"${0%/*}/helpers"
    wait)");
  folder_.write("settings",
                "chmod +x compiler; rm -f helpers; export KFCHECK_CXX=$PWD/compiler XDG_CACHE_HOME=$PWD/cache");
  for (const std::string command :
       {"run pass.toml", "explore pass.toml", "minimize hang.toml -o small.toml", "verify", "fuzz", "prove"}) {
    SCOPED_TRACE(command);
    EXPECT_EQ(
        outcomeOf(command + R"( --headers "$HEADERS")",
                  "await test -s helpers; kill -TERM $pid; for each in $(cat helpers); do await gone $each; done"),
        "3\n");
    expectInterruptedReport();
  }
}

TEST_F(Signals, RunSaysWhichFilesItNeverFinished) {
  EXPECT_EQ(outcomeOf("run pass.toml hang.toml --schedules 2000000000",
                      // It has been at work for half a second, and so has read the files.
                      R"sh(busy() { [ "$(cut -d ' ' -f 14 /proc/$pid/stat)" -gt 50 ]; }
                           await listens; await busy; kill -HUP $pid)sh"),
            "3\n");
  expectInterruptedReport("pass.toml, hang.toml");
}

TEST_F(Signals, StopARunThatWaitsForItsFile) {
  ASSERT_EQ(shell("mkfifo silent").status, 0);
  EXPECT_EQ(outcomeOf("run silent", "exec 3>silent; kill -INT $pid"), "3\n");
  expectInterruptedReport();
}

TEST_F(Signals, ASecondOneEndsWhatTheFirstCannot) {
  ASSERT_EQ(shell("mkfifo silent").status, 0);
  EXPECT_EQ(outcomeOf("fuzz --baseline silent",
                      "exec 3>silent; insist() { kill -INT $pid; sleep 0.3; gone $pid; }; await insist"),
            "3\n");
  expectInterruptedReport();
}

TEST_F(Signals, ExploreReportsHowFarItCame) {
  folder_.write("long.toml",
                scenarioCalling("repeat 200 { mm.SetTensorA(a); mm.SetTensorB(b); mm.IterateAll<false>(c) }"));
  EXPECT_EQ(outcomeOf("explore long.toml --time 8h", "await grep -qs states progress; kill -INT $pid"), "3\n");
  expectInterruptedReport("transitions");
}

TEST_F(Signals, AnInterruptedCampaignIsNoPass) {
  EXPECT_EQ(outcomeOf("fuzz queue --time 8h --jobs 1", R"sh(
                        has_worker() { worker=$(cat /proc/$pid/task/$pid/children); [ -n "$worker" ]; }
                        await has_worker; kill -TERM $pid; await gone $pid; gone $worker || echo left $worker)sh"),
            "3\n");
  expectInterruptedReport();
}

}  // namespace
}  // namespace kfcheck
