// The commands on a whole release: the small one of tests/release.
#include "tests/cli/program.h"

namespace kfcheck {
namespace {

using testing::HasSubstr;

class OnARelease : public ProgramTest {
 protected:
  /// `new` is a copy of the release, in which a file has been through sed.
  [[nodiscard]] static std::string withEdit(const std::string& file, const std::string& script) {
    return "R=$SOURCE/tests/release/small; cp -r \"$R\" new; sed -i '" + script + "' new/" + file + "; ";
  }
};

TEST_F(OnARelease, VerifyFailsAPullRequestWithAReproducerThatMinimizes) {
  const Finished run =
      shell(withEdit("include/adv_api/matmul/matmul_client.h", "s/isTransB = transposed/isTransB = 0/") +
            "kfcheck verify --headers new --against \"$R\" --chip 3510 --fail-fast --json report.json --out found");
  EXPECT_EQ(run.status, 1) << run.out << run.err;
  const std::string reproducer =
      query("cat report.json", "[.findings[] | select(.status == \"new\" and .severity == \"error\")][0].reproducer");
  EXPECT_THAT(shell("kfcheck run --headers new " + reproducer).out, HasSubstr("iterate.setting-lost"));
  EXPECT_EQ(
      shell("kfcheck minimize --headers new -o small.toml " + reproducer + " && kfcheck run --headers new small.toml")
          .status,
      1);
  EXPECT_EQ(shell("kfcheck run --headers \"$SOURCE/tests/release/small\" small.toml").status, 0);
}

TEST_F(OnARelease, AChangeThatLosesAChipOrAVariantIsNoPass) {
  const Finished run = shell(withEdit("impl/adv_api/detail/kfc/kernel_kfc.h", "$a // __ASCENDC_ENABLE_SUPER_KERNEL__") +
                             "cp -r \"$R\" less; rm -r less/impl/basic_api/dav_c220; "
                             "echo 'struct MmadParams;' > new/include/basic_api/kernel_struct_mm.h; "
                             "kfcheck fuzz --time 1s --chip 3510 --headers less --against new");
  EXPECT_EQ(run.status, 3) << run.out << run.err;
  EXPECT_THAT(run.out, testing::AllOf(HasSubstr("Only the old code has chip 2201"),
                                      HasSubstr("Only the old code has super-kernel builds"),
                                      HasSubstr("MmadParams in kernel_struct_mm.h")));
}

TEST_F(OnARelease, VerifyFindsAFaultInItsEngine) {
  const Finished run =
      shell(withEdit("impl/adv_api/detail/matmul/matmul_impl.h", "s/0, done == 0)/0, true)/") +
            "kfcheck verify --headers new --against \"$R\" --chip 3510 --fail-fast --json report.json --out found");
  EXPECT_EQ(run.status, 1) << run.out << run.err;
  const std::string replay =
      query("cat report.json", "[.findings[] | select(.status == \"new\" and .severity == \"error\")][0].replay");
  EXPECT_THAT(replay, HasSubstr("--engine release"));
  EXPECT_THAT(shell(replay).out, HasSubstr("result.mismatch"));
}

TEST_F(OnARelease, ProveTakesItsOwnAllocatorAndItsReservedWorkspace) {
  const std::string prove =
      "kfcheck prove allocator workspace.reserved -D MAX_MSG_COUNT=64 -D __MIX_CORE_AIC_RATION__=2 --headers ";
  const Finished sound = shell(prove + "\"$SOURCE/tests/release/small\"");
  EXPECT_EQ(sound.status, 0) << sound.out << sound.err;
  const Finished broken =
      shell(withEdit("impl/basic_api/kfc/kfc_comm_client.h", "s/head_ + size > WORK/head_ > WORK/") +
            "sed -i 's/= 32 \\* 1024/= 8 * 1024/' new/include/basic_api/kernel_common.h; " + prove + "new");
  EXPECT_THAT(broken.out, testing::AllOf(HasSubstr("staging.outside-ring"), HasSubstr("workspace.out-of-bounds")));
}

TEST_F(OnARelease, ExploreCoversEveryScheduleOfItsDispatcher) {
  const std::string explore = "kfcheck explore \"$SOURCE/corpus/explore/start-and-quit-3510.toml\" --headers ";
  const Finished sound = shell(explore + "\"$SOURCE/tests/release/small\"");
  EXPECT_EQ(sound.status, 0) << sound.out << sound.err;
  const Finished broken = shell(withEdit("impl/adv_api/detail/kfc/kernel_kfc.h", "s/quits < MIX_NUM/quits < 1/") +
                                explore + "new --fail-fast");
  EXPECT_THAT(broken.out, HasSubstr("queue.lost")) << broken.err;
}

}  // namespace
}  // namespace kfcheck
