// What a search says and keeps when it cannot do all its work.
#include "tests/cli/program.h"

namespace kfcheck {
namespace {

using Searches = ProgramTest;

TEST_F(Searches, AnUndecidedRunTakesNothingFromABaseline) {
  folder_.write("known.json",
                R"({"version": 1, "findings": [{"check": "queue.lost", "function": "F", "subject": "s"}]})");
  EXPECT_EQ(shell("kfcheck fuzz --time 0 --write-baseline known.json").status, 3);
  EXPECT_EQ(query("cat known.json", ".findings[].check"), "queue.lost");
}

TEST_F(Searches, AnInterruptedCampaignSaysSoAndLeavesNothingBehind) {
  const Finished run = shell(R"sh(
    mkdir tmp
    TMPDIR=$PWD/tmp kfcheck fuzz queue --time 8h --jobs 2 --corpus corpus --json r.json &
    for _ in $(seq 1200); do [ -n "$(ls corpus/queue 2>/dev/null)" ] && break; sleep 0.1; done
    kill -TERM $!
    wait $!
    status=$?
    rmdir tmp && exit $status)sh");
  EXPECT_EQ(run.status, 3) << run.err;
  EXPECT_THAT(run.out, testing::HasSubstr("Not finished: fuzzing"));
  EXPECT_EQ(query("cat r.json", ".interrupted"), "true");
}

TEST_F(Searches, SayWhenTheyCheckedLessThanTheySeemTo) {
  REQUIRE_VENDOR_HEADERS();
  const std::string prove =
      "kfcheck prove message.layout --queue-header $HEADERS/kfc_comm_gm.h --against $HEADERS --json -";
  EXPECT_THAT(query(prove, ".notes[]"), testing::HasSubstr("no change was checked"));
  const std::string queueAlone = " --queue-header $HEADERS/kfc_comm_gm.h --json -";
  EXPECT_THAT(query("kfcheck fuzz cube --time 0" + queueAlone, ".notes[]"), testing::HasSubstr("No cube header"));
}

TEST_F(Searches, PostRawNamesANewFunctionAndTheShippedClientLeavesANewFlagClear) {
  REQUIRE_VENDOR_HEADERS();
  const std::string object =
      "[[matmul]]\nname = 'mm'\na = 'half'\nb = 'half'\nc = 'float'\n"
      "tiling = { M = 16, N = 16, Ka = 16 }\n[calls]\n";
  folder_.write("raw.toml", object + "aiv0 = 'PostRaw(MMFUN_PROBE, word31=1)'\n");
  folder_.write("call.toml", object + "both = 'mm.SetTensorA(a); mm.SetTensorB(b); mm.IterateAll(c)'\n");
  const Finished edit = shell(R"sh(
    mkdir new && cp $HEADERS/kfc_comm_gm.h $HEADERS/matmul_server.h new && chmod u+w new/*
    sed -i 's/CONVFUNC_END,/& MMFUN_PROBE,/; s/uint32_t iterateFakeMsg : 1;/& uint32_t probes : 1;/' new/kfc_comm_gm.h
    sed -i '/bool Process(/{n;s/{/{ if (msg->body.probes) { __builtin_trap(); } \
      if (funID == KFC_Enum::MMFUN_PROBE) { ASSERT(false); }/}' new/matmul_server.h)sh");
  ASSERT_EQ(edit.status, 0) << edit.err;
  EXPECT_THAT(query("kfcheck run raw.toml --headers new --json -", ".findings[].check"),
              testing::HasSubstr("crash.assertion"));
  // The seed gives the client its garbage.
  EXPECT_EQ(
      shell("for n in $(seq 8); do kfcheck run call.toml --headers new --schedules 1 --seed $n || exit; done").status,
      0);
}

TEST_F(Searches, AFileThatBothSidesReadFromOneFolderIsNoPassAndNoStaleOne) {
  REQUIRE_VENDOR_HEADERS();
  const Finished prepared = shell(R"sh(
    mkdir new old extra && echo '#define MASK 0x8000' >extra/mask.h
    (echo '#include "mask.h"'; cat $HEADERS/kfc_comm_gm.h; echo; echo 'static_assert(MASK == 0x8000);') |
      tee new/kfc_comm_gm.h >old/kfc_comm_gm.h)sh");
  ASSERT_EQ(prepared.status, 0);
  const auto fuzzWith = [](const std::string& flag) {
    return "KFCHECK_CXXFLAGS=\"" + flag +
           " $PWD/extra\" kfcheck fuzz queue --time 0 --queue-header new/kfc_comm_gm.h --against old --json -";
  };
  EXPECT_THAT(query(fuzzWith("-I"), ".undecided[]"), testing::HasSubstr("mask.h"));
  EXPECT_THAT(query(fuzzWith("-isystem"), ".undecided[]"), testing::Not(testing::HasSubstr("mask.h")));
  folder_.write("extra/mask.h", "#define MASK 0x4000\n");
  EXPECT_THAT(shell(fuzzWith("-I")).err, testing::HasSubstr("MASK == 0x8000"));
}

}  // namespace
}  // namespace kfcheck
