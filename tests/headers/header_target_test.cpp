// Finding, compiling and running the user's headers, whatever state they are in.
#include "tests/support/header_edits.h"

namespace kfcheck {
namespace {

using testing::AllOf;
using testing::HasSubstr;

void expectAt(const Trial& trial, const char* check, const std::filesystem::path& file, int line,
              const char* function) {
  ASSERT_THAT(trial, Gives(check));
  const Finding finding = findingOf(trial, check);
  EXPECT_EQ(finding.code.file, file) << check;
  EXPECT_EQ(finding.code.line, line) << check;
  EXPECT_EQ(finding.code.function, function) << check;
  EXPECT_EQ(finding.blame, Blame::Implementation) << check;
}

TEST(HeaderTarget, ARemovedDcciIsLocatedAtTheStaleLoad) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders service({inService("void SetSelfDefineData(", "DataCacheClean", "// DataCacheClean")});
  expectAt(trialOnHeaders(HeaderFiles::find(service.path()), fromCorpus("calls/set-self-define-data")),
           "cache.stale-read", service.path() / kServiceHeaderName, service.line() + 1, "SetSelfDefineData");

  const std::string poll = "if (!(static_cast<bool>(KfcMsgGetState";
  const EditedHeaders queue(
      {inQueue("*RcvMessageImpl(", "dcci(", "// dcci("), inQueue("*RcvMessageImpl(", poll, poll)});
  expectAt(trialOnHeaders(HeaderFiles::find(queue.path()), fromCorpus("features/ring-wrap")), "cache.stale-read",
           queue.path() / kQueueHeaderName, queue.line(), "RcvMessageImpl");
}

TEST(HeaderTarget, AWrapTestThatIsOffByOneIsLocatedWhereTheCursorLeavesTheRing) {
  REQUIRE_VENDOR_HEADERS();
  for (const std::string end : {"Send", "Rcv"}) {
    const std::string step = "msg" + end + "Head++";
    const EditedHeaders copy({inQueue("", end + "Pos >= MAX", end + "Pos > MAX"), inQueue("", step, step)});
    expectAt(trialOnHeaders(headerAlone(copy.path(), kQueueHeaderName), fromCorpus("features/ring-wrap")),
             "queue.slot-outside-ring", copy.path() / kQueueHeaderName, copy.line(),
             end == "Send" ? "AllocMessageImpl" : "RcvMessageImpl");
  }
}

TEST(HeaderTarget, FreeingMayLoadTheHeadWordAndClearOneBit) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders copy(
      {inQueue("FreeMessageImpl", "*(reinterpret_cast<__gm__ uint64_t *>(msg)) = 0;", "msg->head &= ~0x8000U;")});
  const Trial trial = trialOnHeaders(headerAlone(copy.path(), kQueueHeaderName), fromCorpus("features/ring-wrap"));
  EXPECT_THAT(trial.findings, testing::IsEmpty());
}

TEST(HeaderTarget, ACrashIsAFindingAndTheNextCaseRuns) {
  REQUIRE_VENDOR_HEADERS();
  // The pointer that a scenario sends chooses the crash.
  const std::vector<std::pair<const char*, const char*>> crashes{
      {"crash.assertion", "ASSERT(choice != 0);"},
      {"crash.signal", "if (choice == 1) { __builtin_trap(); }"},
      {"arith.overflow", "if (choice == 2) { choice *= INT32_MAX; }"},
      {"liveness.livelock", "while (choice == 3) {}"},
      {"arith.division-by-zero", "if (choice == 4) { choice /= choice - 4; }"},
      {"memory.wild-access", "if (choice == 5) { *static_cast<volatile int*>(nullptr) = 0; }"}};
  std::string code = "int32_t choice = msg->userDefInfo.tilingPtr;";
  for (const auto& [check, statement] : crashes) {
    code += fmt::format("\n{}", statement);
  }
  const EditedHeaders copy({addToService("", "mul.SetUserDefInfo", code + "\n")});
  HeaderTarget target(headerAlone(copy.path(), kServiceHeaderName));
  int choice = 0;
  for (const auto& [check, statement] : crashes) {
    const Scenario scenario = parseScenario(fmt::format(R"toml(
      matmul = [{{ name = "mm", a = "half", b = "half", c = "float", tiling = {{ M = 1, N = 1, Ka = 1 }} }}]
      calls.aiv0 = "mm.SetUserDefInfo({})")toml",
                                                        choice++),
                                            "crash.toml");
    expectAt(trialOn(target, scenario, 2), check, copy.path() / kServiceHeaderName, copy.line() + choice,
             "SetUserDefInfo");
    EXPECT_THAT(trialOn(target, fromCorpus("calls/iterate-all")), Gives("pass")) << "after " << check;
  }
}

TEST(HeaderTarget, EndlessRecursionIsAFinding) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders copy({inService("", "mul.SetUserDefInfo(", "SetUserDefInfo(msg); mul.SetUserDefInfo(")});
  EXPECT_THAT(trialOnHeaders(headerAlone(copy.path(), kServiceHeaderName), fromCorpus("calls/set-user-def-info")),
              Gives("crash.signal"));
}

TEST(HeaderTarget, AHeaderThatDoesNotCompileIsBadInput) {
  REQUIRE_VENDOR_HEADERS();
  for (const HeaderEdit& edit :
       {inQueue("", "msgSendPos++", "nowhere++"), inService("", "cntIterator++", "nowhere++")}) {
    const EditedHeaders copy({edit});
    EXPECT_THAT(inputErrorOf([&] { trialOnHeaders(headerAlone(copy.path(), edit.file), fromCorpus("calls/init")); }),
                AllOf(HasSubstr(fmt::format("{}:{}:", (copy.path() / edit.file).string(), copy.line())),
                      HasSubstr("undeclared identifier 'nowhere'")));
  }
}

TEST(HeaderTarget, AMissingOrAmbiguousHeaderIsBadInput) {
  const TempDir tree;
  EXPECT_THAT(inputErrorOf([&] { HeaderFiles::find({}, tree.path() / "absent.h"); }), HasSubstr("absent.h"));
  tree.write("old/kfc_comm_gm.h", "// old\n");
  EXPECT_THAT(inputErrorOf([&] { HeaderFiles::find(tree.path()); }), HasSubstr("matmul_server.h"));
  tree.write("new/kfc_comm_gm.h", "// new\n");
  EXPECT_THAT(inputErrorOf([&] { HeaderFiles::find(tree.path()); }),
              AllOf(HasSubstr("old/kfc_comm_gm.h"), HasSubstr("new/kfc_comm_gm.h")));
}

TEST(HeaderTarget, InAVendorTreeTheNeighboursAreNotIncluded) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders flat({inQueue("", "kernel_common.h", "../../../../include/basic_api/kernel_common.h"),
                            inQueue("", "dav_3510/kernel_tpipe_impl_c310.h", "../kernel_tpipe_impl_c310.h"),
                            inService("", "lib/matmul/matmul.h", "../../../include/adv_api/matmul.h"),
                            inService("", "ASSERT(instID >= 0", "ASSERT(instID > 0")});
  const TempDir tree;
  tree.write("impl/basic_api/dav_3510/kfc/kfc_comm_gm.h", readText(flat.path() / kQueueHeaderName));
  const std::filesystem::path service =
      tree.write("impl/adv_api/kfc/matmul_server.h", readText(flat.path() / kServiceHeaderName));
  for (const char* neighbour :
       {"include/basic_api/kernel_common.h", "impl/basic_api/dav_3510/kernel_tpipe_impl_c310.h",
        "impl/basic_api/dav_3510/kfc/kfc_log.h", "include/adv_api/matmul.h", "impl/adv_api/kfc/kernel_operator.h"}) {
    tree.write(neighbour, "#error this needs the device's compiler\n");
  }
  const Trial trial = trialOnHeaders(HeaderFiles::find(tree.path()), fromCorpus("calls/iterate-all"));
  expectAt(trial, "crash.assertion", service, flat.line(), "InitKfc");
  EXPECT_EQ(trial.findings.size(), 1);
}

TEST(HeaderTarget, TheModelStandsInForAHeaderThatIsNotGiven) {
  REQUIRE_VENDOR_HEADERS();
  HeaderTarget queue(headerAlone(vendorHeaders(), kQueueHeaderName));
  HeaderTarget service(headerAlone(vendorHeaders(), kServiceHeaderName));
  for (HeaderTarget* target : {&queue, &service}) {
    EXPECT_THAT(trialOn(*target, fromCorpus("features/ring-wrap")), Gives("pass"));
    EXPECT_EQ(target->coverage().size(), 1);
  }
  const Scenario faultOfTheService = fromCorpus("findings/shared-release-to-core-0");
  EXPECT_THAT(trialOn(queue, faultOfTheService), Gives("pass"));
  EXPECT_THAT(trialOn(service, faultOfTheService), Gives("staging.wrong-owner"));
}

TEST(HeaderTarget, FieldsAndNumbersMayChange) {
  REQUIRE_VENDOR_HEADERS();
  const EditedHeaders copy({inQueue("", "uint64_t aAddr;", "uint64_t third;"), inQueue("", "cAddr;", "aAddr;"),
                            inQueue("", "third;", "cAddr;"), inQueue("", "MMFUN_INIT = 0x0301", "MMFUN_INIT = 0x0321"),
                            inQueue("", "INC_PROCESS_CHECK = 14", "INC_PROCESS_CHECK = 9"),
                            inQueue("", "MAX_MATMUL_OBJ = 8", "MAX_MATMUL_OBJ = 4")});
  HeaderTarget target(HeaderFiles::find(copy.path()));
  for (const char* name : {"calls/init", "calls/set-org-shape", "features/event-window"}) {
    EXPECT_THAT(trialOn(target, fromCorpus(name)), Gives("pass")) << name;
  }
}

}  // namespace
}  // namespace kfcheck
