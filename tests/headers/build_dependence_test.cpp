// A loose service is compiled once for all builds only if nothing that it uses differs between them.
#include "harness/foreign/headers/build_dependence.h"

#include "tests/support/header_edits.h"

namespace kfcheck {
namespace {

bool depends(const std::string& service, const std::string& queue) {
  return dependsOnBuild({&service, 1}, {&queue, 1});
}

TEST(BuildDependence, IsFollowedThroughEachKindOfDeclaration) {
  for (const std::string queue : {
           "constexpr int Limit = MAX_MSG_COUNT / 2;",
           "namespace AscendC {\nconstexpr int kHalf = MAX_MSG_COUNT / 2;\ninline int Limit() { return kHalf; }\n}",
           "#define Limit(n) \\\n  (MIX_NUM * n)\n",
           "#if __NPU_ARCH__ == 2201\nusing Limit = int;\n#else\nusing Limit = long;\n#endif\n",
           "struct Limit {\n#if __CCE_AICORE__ == 220\n  int more;\n#endif\n};",
           "enum { First = MAX_MSG_COUNT, Limit };",
       }) {
    EXPECT_TRUE(depends("int f() { return Limit; }", queue)) << queue;
    EXPECT_FALSE(depends("int f(int n) { return n; /* Limit */ }  // MIX_NUM\n", queue)) << queue;
  }
}

TEST(BuildDependence, TheVendorsServiceHasNone) {
  REQUIRE_VENDOR_HEADERS();
  EXPECT_FALSE(depends(readText(vendorHeaders() / kServiceHeaderName), readText(vendorHeaders() / kQueueHeaderName)));
}

TEST(BuildDependence, AServiceSeesTheRingSizeThroughAHelperOfTheQueue) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders edited({inQueue("", "struct MsgUBAvailable {",
                                      "inline int RingSlots() { return MAX_MSG_COUNT; } struct MsgUBAvailable {"),
                              inService("bool Process(", "{", "{ ASSERT(RingSlots() != 8);")});
  Scenario scenario = fromCorpus("calls/iterate-all");
  scenario.defines["MAX_MSG_COUNT"] = "8";
  EXPECT_THAT(trialOnHeaders(HeaderFiles::find(edited.path()), scenario), Gives("crash.assertion"));
}

}  // namespace
}  // namespace kfcheck
