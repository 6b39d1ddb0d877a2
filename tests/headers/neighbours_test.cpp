// Loose headers are compiled as a device build would see them, and may do what real code does.
#include "tests/support/header_edits.h"

namespace kfcheck {
namespace {

Trial trialOnQueue(const EditedHeaders& edited, const std::string& scenario) {
  return trialOnHeaders(headerAlone(edited.path(), kQueueHeaderName), fromCorpus(scenario));
}

TEST(LooseHeaders, SeeTheMacroOfTheirChip) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited({inQueue("RcvMessageImpl(", "dcci(", "if (__NPU_ARCH__ != 3510) dcci(")});
  Scenario scenario = fromCorpus("features/ring-wrap");
  HeaderTarget target(headerAlone(edited.path(), kQueueHeaderName));
  EXPECT_THAT(trialOn(target, scenario), Gives("cache.stale-read"));
  scenario.launch.chip = Chip::Ascend2201;
  EXPECT_THAT(trialOn(target, scenario), Gives("pass"));
}

TEST(LooseHeaders, IncludeTheirRealNeighboursAndAreCompiledAgainWhenOneChanges) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited({inQueue("", "#include \"kfc_log.h\"", "#include \"ring/step.h\""),
                              inQueue("", "msgSendPos++", "msgSendPos += kStep")});
  edited.write("ring/step.h", "constexpr int kStep = 1;\n");
  EXPECT_THAT(trialOnQueue(edited, "features/ring-wrap"), Gives("pass"));
  edited.write("ring/step.h", "constexpr int kStep = 0;\n");
  EXPECT_THAT(trialOnQueue(edited, "features/ring-wrap"), Gives("queue.slot-outside-ring"));
}

TEST(LooseHeaders, RunWithoutTheirAssertionsToo) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited({inQueue("", "msgSendPos++", "ASCENDC_ASSERT(++msgSendPos != 0, {})")});
  EXPECT_THAT(trialOnQueue(edited, "features/ring-wrap"), Gives("queue.slot-outside-ring"));
}

TEST(LooseHeaders, MayLoadAtomically) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited(
      {inQueue("RcvMessageImpl(", "msg->head", "__atomic_load_n(&msg->head, __ATOMIC_RELAXED)")});
  EXPECT_THAT(trialOnQueue(edited, "features/ring-wrap"), Gives("pass"));
}

TEST(LooseHeaders, CannotEndTheProcess) {
  REQUIRE_VENDOR_HEADERS();
  for (const auto& [call, word] : {std::pair("_exit(0)", "_exit"), std::pair("__builtin_abort()", "SIGABRT")}) {
    const EditedHeaders edited(
        {inQueue("", "#include \"kfc_log.h\"", "#include <unistd.h>"), inQueue("", "msgSendPos++", call)});
    const Finding crash = findingOf(trialOnQueue(edited, "calls/iterate-all"), "crash.signal");
    EXPECT_EQ(crash.code.line, edited.line());
    EXPECT_THAT(crash.message, testing::HasSubstr(word));
  }
}

TEST(LooseHeaders, LeaveAnUnrelatedMemHeaderAlone) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited({});
  edited.write("mem.h", "void* allocate(int bytes);\n");
  EXPECT_FALSE(HeaderFiles::find(edited.path()).cubeBuffers);
}

}  // namespace
}  // namespace kfcheck
