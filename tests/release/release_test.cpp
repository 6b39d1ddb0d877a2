// A whole release as the target, on the small one beside this file.
#include "harness/foreign/open_sources.h"
#include "harness/foreign/release/generated_headers.h"
#include "harness/foreign/release/release_sources.h"
#include "harness/kernel/scenario/hardware.h"
#include "harness/support/not_modelled.h"
#include "properties/cube/cube_generator.h"
#include "tests/explore/small_scenarios.h"
#include "tests/support/trials.h"

namespace kfcheck {
namespace {

using testing::Contains;
using testing::HasSubstr;

constexpr const char* kClient = "include/adv_api/matmul/matmul_client.h";
constexpr const char* kService = "impl/adv_api/detail/matmul/kfc/matmul_server.h";
constexpr const char* kDispatcher = "impl/adv_api/detail/kfc/kernel_kfc.h";
constexpr const char* kRing = "impl/basic_api/kfc/kfc_ring.h";
constexpr const char* kEndpoint = "impl/basic_api/kfc/kfc_comm_client.h";

std::unique_ptr<SourceTarget> openRelease(const std::filesystem::path& folder) {
  return openSources(HeaderFiles::find(folder), kernel::releaseHardware());
}

Trial trialOnEdit(const EditedHeaders& edited, const Scenario& scenario) {
  return trialOn(*openRelease(edited.path()), scenario);
}

Scenario onChip(Scenario scenario, Chip chip) {
  scenario.launch.chip = chip;
  return scenario;
}

template <class Action>
std::string gapOf(Action action) {
  try {
    action();
  } catch (const NotModelled& gap) {
    return gap.what();
  }
  return "all is modelled";
}

TEST(Release, RunsKernelsThroughItsOwnClientDispatcherAndService) {
  std::vector<Scenario> scenarios;
  std::vector<Target::Need> needs;
  for (const Chip chip : {Chip::Ascend2201, Chip::Ascend3510}) {
    for (const char* name : {"calls/iterate-all", "calls/iterate-all-async", "calls/iterate-all-to-ub",
                             "calls/get-tensor-c-to-gm", "calls/init", "calls/set-bias", "calls/set-quant-vector",
                             "calls/data-copy-to-tscm", "calls/conv3d", "calls/iterate-batch", "features/b-in-ub",
                             "features/ibshare-b", "features/ring-wrap", "features/one-vector-core"}) {
      needs.push_back(Target::Need::of(scenarios.emplace_back(onChip(fromCorpus(name), chip))));
    }
  }
  const std::unique_ptr<SourceTarget> target = openRelease(smallRelease());
  target->prepare(needs);
  Runner runner(*target);
  for (const Scenario& scenario : scenarios) {
    EXPECT_THAT(runTrial(runner, scenario, {.schedules = 8}), Gives("pass"))
        << scenario.file << " on " << profile(scenario.launch.chip).name;
  }
  EXPECT_GT(runner.reach().resultsCompared, 0);
  EXPECT_THAT(target->testedFiles(), Contains(testing::Field(&SourceFile::name, kDispatcher)));
  EXPECT_THAT(target->stoodInFiles(), Contains("matmul.h"));
}

struct Fault {
  const char* check;
  HeaderEdit edit;
  const char* scenario = "calls/iterate-all";
  /// Empty unless the finding must name it, on the line of the edit.
  const char* function = "";
};

TEST(Release, ShowsFaultsOfEachPart) {
  const std::vector<Fault> faults{
      {"queue.no-message", {kClient, "void SetHF32(", "Send(", "if (false) Send("}, "calls/set-hf32"},
      {"queue.no-call", {kClient, "void End()", "MMFUN_END", "MMFUN_ITERATE_ALL"}, "calls/get-tensor-c-to-gm"},
      {"iterate.setting-lost", {kClient, "void SetBias(", "setTensorBias = 1", "setTensorBias = 0"}, "calls/set-bias"},
      {"iterate.setting-lost", {kClient, "void IterateAll(", "atomic = 0", "atomic = 1"}},
      {"iterate.setting-lost", {kClient, "void SetTensorB(", "transposed = false", "transposed = true"}},
      {"memory.unordered-copy", {kEndpoint, "AllocMessage() {", "Order(PIPE_MTE3, PIPE_S);", ""}, "features/ring-wrap"},
      {"memory.unordered-copy", {kClient, "", "Order(PIPE_V, PIPE_MTE3);", ""}, "features/b-in-ub"},
      {"memory.unordered-copy", {kClient, "", "Order(PIPE_MTE2, PIPE_V);", ""}, "calls/iterate-all-to-ub"},
      {"cube.flag", {kClient, "void Post(", "Send(", "set_flag(PIPE_V, PIPE_S, 1); Send("}, "features/ring-wrap"},
      {"queue.lost", {kDispatcher, "", "quits < MIX_NUM", "quits < 1"}},
      {"cache.stale-read", {kRing, "RcvMessageImpl(", "Refresh(next);", ""}},
      {"crash.signal",
       {kService, "void Finish(", "if (message->ubAddr", "__builtin_abort(); if (message->ubAddr"},
       "calls/iterate-all",
       "Finish"},
      {"memory.out-of-bounds",
       {kDispatcher, "auto& ServiceFor(", "? 0 : core", "? core : core"},
       "features/shared-object"},
      // A device build drops the call with the assertion.
      {"liveness.deadlock",
       {kService, "void Finish(", "NotifyEvent(PIPE_FIX, 2 * id_ + engine_.GetSubBlockIdx());",
        "ASSERT((NotifyEvent(PIPE_FIX, 2 * id_ + engine_.GetSubBlockIdx()), true));"}},
  };
  for (const Fault& fault : faults) {
    const EditedHeaders edited({fault.edit}, smallRelease());
    const Trial trial = trialOnEdit(edited, fromCorpus(fault.scenario));
    EXPECT_THAT(trial, Gives(fault.check));
    if (const SourceLocation code = findingOf(trial, fault.check).code; *fault.function != 0) {
      EXPECT_EQ(code.file, edited.path() / fault.edit.file);
      EXPECT_EQ(code.line, edited.line());
      EXPECT_EQ(code.function, fault.function);
    }
  }
}

void addSsbufTransport(const EditedHeaders& tree) {
  std::filesystem::copy(smallRelease().parent_path() / "ssbuf", tree.path(),
                        std::filesystem::copy_options::recursive | std::filesystem::copy_options::overwrite_existing);
}

TEST(Release, RunsTheSsbufTransportAndShowsItsFaults) {
  const EditedHeaders tree({}, smallRelease());
  addSsbufTransport(tree);
  const Scenario scenario = fromCorpus("variants/ssbuf-ub-to-ub");
  EXPECT_THAT(trialOnEdit(tree, scenario), Gives("pass"));

  const auto expectFault = [&](const char* check, const char* subject, const HeaderEdit& edit) {
    EXPECT_THAT(findingOf(trialOnEdit(EditedHeaders({edit}, tree.path()), scenario), check).subject.key(),
                HasSubstr(subject))
        << check;
  };
  expectFault("queue.unwritten", "MMFUN_ITERATE_ALL", {kClient, "", "kWords = 4", "kWords = 3"});
  expectFault("queue.corrupted", "after the head",
              {kClient, "", "(function, 0);", "(function, 0); slot->body.cAddr = 0;"});
  expectFault("event.stray", "no such flag", {kService, "", "(core_, WAIT_FIXP)", "(core_, WAIT_FIXP) + 32"});
  expectFault("memory.unordered-copy", "into L1", {kClient, "", "wait_intra_block(PIPE_MTE3", "// (PIPE_MTE3"});
  expectFault("memory.unordered-copy", "L1 is free", {kService, "", "block(PIPE_MTE1, FlagOf", "block(PIPE_S, FlagOf"});
  expectFault("memory.unordered-copy", "into UB", {kService, "", "wait_intra_block(PIPE_FIX", "// (PIPE_FIX"});
}

TEST(Release, RunsAClientThatConvertsScalesOnTheVectorUnit) {
  const EditedHeaders tree({}, smallRelease());
  addSsbufTransport(tree);
  const Scenario scenario = fromCorpus("variants/mx-scales-from-ub-and-tscm");
  EXPECT_THAT(trialOnEdit(tree, scenario), Gives("pass"));

  const auto faultOf = [&](const char* check, const HeaderEdit& edit) {
    return std::string(findingOf(trialOnEdit(EditedHeaders({edit}, tree.path()), scenario), check).subject.key());
  };
  EXPECT_THAT(trialOnEdit(EditedHeaders({{kClient, "", "(pair * bands + band)", "(band * pairs + pair)"}}, tree.path()),
                          scenario),
              Gives("result.mismatch"));
  EXPECT_EQ(faultOf("memory.out-of-bounds", {kClient, "", "bytes = 32", "bytes = 64"}), "local workspace");
  EXPECT_EQ(faultOf("memory.unordered-copy", {kClient, "", "wait_flag(PIPE_V", "// (PIPE_V"}), "fill");
  EXPECT_THAT(faultOf("iterate.setting-lost", {kService, "", "KfcSetIntraScaleBId", "KfcSetIntraScaleAId"}),
              HasSubstr("the flag of scaleB's queue"));
}

TEST(Release, TakesALoopThatCountsItsPollsForASpin) {
  const EditedHeaders edited({{kDispatcher, "", "int lastServed = 1;", "int lastServed = 1; volatile int idle = 0;"},
                              {kDispatcher, "", "continue;", "idle = idle + 1; continue;"}},
                             smallRelease());
  const std::unique_ptr<SourceTarget> target = openRelease(edited.path());
  EXPECT_THAT(trialOn(*target, fromCorpus("calls/iterate-all"), 2), Gives("pass"));

  // This loop polls one ring in each turn. With its count cut short, it must still wake for a post into either.
  const Exploration exploration =
      exploreOn(*target, fromCorpus("features/ibshare-b"), {.memoryBytes = 4 * kKiB * kKiB, .cutsCountsShort = true});
  EXPECT_THAT(checksOf(exploration), testing::IsEmpty());
  EXPECT_GT(exploration.runs, 100);
}

TEST(Release, LetsAShortLoopEndAfterALongCount) {
  const EditedHeaders edited(
      {{kDispatcher, "", "int lastServed = 1;", "int lastServed = 1; volatile int idle = 0;"},
       {kDispatcher, "", "continue;", "idle = idle + 1; continue;"},
       {kService, "void TakeTiling", "Refresh(staged + offset);", "Refresh(message->tilingInfo.tilingAddr + offset);"}},
      smallRelease());
  struct CubeCoreFirst : Chooser {
    std::optional<Move> choose(std::span<const Move> enabled, Machine& /*machine*/) override { return enabled.back(); }
  } chooser;
  const std::unique_ptr<SourceTarget> target = openRelease(edited.path());
  Runner runner(*target);
  const Scenario scenario = fromCorpus("calls/init");
  const Outcome outcome = runner.run(runner.prepare(scenario), 1, chooser);
  EXPECT_GT(outcome.steps, 4096);
  EXPECT_EQ(outcome.ending, Ending::Completed);
}

TEST(Release, TakesALoopForASpinIfNoneOfItsChangesLasts) {
  const EditedHeaders edited({{kDispatcher, "", "continue;",
                               "static volatile int busy; busy = 1; busy = 0; "
                               "struct Big { long words[4]; }; [](Big copy) { copy.words[0] = 1; }(Big{}); continue;"}},
                             smallRelease());
  const Exploration exploration =
      exploreOn(*openRelease(edited.path()), fromCorpus("calls/iterate-all"), {.memoryBytes = 2 * kKiB * kKiB});
  EXPECT_THAT(checksOf(exploration), testing::IsEmpty());
  EXPECT_LT(exploration.transitions / exploration.runs, 500U);
}

TEST(Release, MindsAnUnknownBuiltinOnlyWhenItIsExecuted) {
  const EditedHeaders edited(
      {{kService, "case KFC_Enum::MMFUN_SET_HF32:", "engine_.SetHF32", "set_new_mode(1, 2); engine_.SetHF32"}},
      smallRelease());
  const std::unique_ptr<SourceTarget> target = openRelease(edited.path());
  EXPECT_THAT(trialOn(*target, fromCorpus("calls/iterate-all")), Gives("pass"));
  EXPECT_THAT(gapOf([&] { trialOn(*target, fromCorpus("calls/set-hf32")); }), HasSubstr("set_new_mode"));
}

TEST(Release, TellsAMistakeInItsCodeFromAnInterfaceThatKfcheckDoesNotKnow) {
  const Scenario scenario = fromCorpus("calls/iterate-all");
  const EditedHeaders typo({{kService, "", "return !frees;", "return !freez;"}}, smallRelease());
  EXPECT_THAT(inputErrorOf([&] { trialOnEdit(typo, scenario); }),
              testing::StartsWith(fmt::format("{}:{}:", (typo.path() / kService).string(), typo.line())));
  const EditedHeaders newMethod({{kDispatcher, "", "service.SetSubBlockIdx(core);", "service.Prepare(core);"}},
                                smallRelease());
  EXPECT_THAT(gapOf([&] { trialOnEdit(newMethod, scenario); }),
              testing::AllOf(HasSubstr("CANN 8.1"), HasSubstr("Prepare")));
}

TEST(Release, SaysWhatATreeLacks) {
  const EditedHeaders tree({}, smallRelease());
  std::filesystem::remove(tree.path() / kDispatcher);
  std::filesystem::remove(tree.path() / kService);
  EXPECT_THAT(inputErrorOf([&] { HeaderFiles::find(tree.path()); }),
              testing::AllOf(HasSubstr("kernel_kfc.h"), HasSubstr("asc-devkit")));
}

TEST(Release, IsFoundBelowAFolderAndWithOneChip) {
  const TempDir toolkit;
  std::filesystem::create_directories(toolkit.path() / "aarch64-linux");
  std::filesystem::copy(smallRelease(), toolkit.path() / "aarch64-linux/asc", std::filesystem::copy_options::recursive);
  std::filesystem::remove_all(toolkit.path() / "aarch64-linux/asc/impl/basic_api/dav_3510");
  const std::unique_ptr<SourceTarget> target = openRelease(toolkit.path());
  Scenario scenario = fromCorpus("calls/iterate-all");
  EXPECT_THAT(inputErrorOf([&] { trialOn(*target, scenario); }), HasSubstr("no KFC layer for chip 3510"));
  target->adopt(scenario);
  EXPECT_THAT(trialOn(*target, scenario), Gives("pass"));

  Choices choices(1);
  EXPECT_THAT(inputErrorOf([&] { trialOn(*target, generateCubeScenario(choices, std::array{Chip::Ascend3510})); }),
              HasSubstr("no KFC layer for chip 3510"));
  for (int program = 0; program < 8; ++program) {
    EXPECT_EQ(generateCubeScenario(choices, target->chips()).launch.chip, Chip::Ascend2201);
  }
}

TEST(Release, RefusesACallThatItsClientLacks) {
  EXPECT_THAT(inputErrorOf([] { trialOn(*openRelease(smallRelease()), fromCorpus("calls/set-tensor-with-copy")); }),
              HasSubstr("has no SetTensorAWithCopy"));
}

TEST(Release, CompilesAgainOnlyWhatReadAnEditedFile) {
  const auto outputsOf = [](const std::filesystem::path& folder) {
    const Release release = Release::find(folder).value();
    const ReleaseSources sources(release, kernel::releaseHardware());
    const InstanceBatch batch{{}, {Signature{}}};
    std::vector<std::filesystem::path> outputs;
    for (const CompileCache::Result& result :
         sources.cache().compile({sources.kernelModule({}, Side::Cube), sources.objectModule(batch, Side::Vector),
                                  sources.objectModule(batch, Side::Cube)})) {
      outputs.push_back(result.output);
    }
    return outputs;
  };
  const std::vector<std::filesystem::path> before = outputsOf(smallRelease());
  const EditedHeaders edited({{kService, "", "uint16_t id_;", "uint32_t id_;"}}, smallRelease());
  EXPECT_THAT(outputsOf(edited.path()), testing::ElementsAre(before[0], before[1], testing::Ne(before[2])));
}

TEST(Release, TakesForBuiltinsOnlyNamesThatAreCalled) {
  std::set<std::string, std::less<>> called;
  std::set<std::string, std::less<>> declared;
  scanNames(
      "int own_function(int x) { return get_pc() + x.member(1) /* in_comment() */ + f(\"in_text()\"); }\n#define "
      "a_macro(y)",
      called, declared);
  EXPECT_THAT(called, testing::ElementsAre("get_pc"));
  EXPECT_THAT(declared, testing::ElementsAre("a_macro"));
}

}  // namespace
}  // namespace kfcheck
