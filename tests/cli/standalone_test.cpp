// The fuzzers as programs of their own, as a fuzzing service runs them.
#include "tests/cli/program.h"

namespace kfcheck {
namespace {

class StandaloneFuzzers : public ProgramTest {
 protected:
  const std::string copy_ = R"sh(mkdir out && cp "$(dirname "$(command -v kfcheck)")"/fuzzers/* out && )sh";
};

TEST_F(StandaloneFuzzers, FindNothingOnTheModel) {
  // The readers have no coverage in this build, so they only replay.
  const Finished run = shell(copy_ + R"sh(
    for name in cube message queue scenario; do out/${name}_fuzzer -seed=1 -runs=100 || exit; done
    out/scenario_reader_fuzzer pass.toml && out/npy_reader_fuzzer "$SOURCE"/corpus/seeds/npy_reader/*)sh");
  EXPECT_EQ(run.status, 0) << run.err;
}

TEST_F(StandaloneFuzzers, TestBundledHeadersElsewhereWithNoCompiler) {
  REQUIRE_VENDOR_HEADERS();
  const Finished run = shell(copy_ + R"sh(
    mkdir headers && cp "$HEADERS/matmul_server.h" headers &&
    sed 's/msgRcvPos >= MAX/msgRcvPos > MAX/' "$HEADERS/kfc_comm_gm.h" >headers/kfc_comm_gm.h &&
    "$SOURCE/scripts/bundle-headers.sh" out headers && mv out runner || exit 9
    PATH=/nowhere TMPDIR=$PWD runner/queue_fuzzer -seed=1 -runs=2000)sh");
  EXPECT_NE(run.status, 9) << run.err;
  EXPECT_NE(run.status, 0);
  EXPECT_THAT(run.err, testing::HasSubstr("queue.slot-outside-ring"));
}

}  // namespace
}  // namespace kfcheck
