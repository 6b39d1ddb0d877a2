// Scenarios on a release's own engine: that of the small release beside this file.
#include "harness/foreign/open_sources.h"
#include "harness/kernel/scenario/hardware.h"
#include "harness/support/not_modelled.h"
#include "tests/support/trials.h"

namespace kfcheck {
namespace {

using testing::HasSubstr;

constexpr const char* kEngine = "impl/adv_api/detail/matmul/matmul_impl.h";

std::unique_ptr<SourceTarget> openWithEngine(const std::filesystem::path& folder) {
  return openSources(HeaderFiles::find(folder), kernel::releaseHardware(EngineKind::Release));
}

TEST(ReleaseEngine, ComputesWhatTheReferenceDoes) {
  const std::unique_ptr<SourceTarget> target = openWithEngine(smallRelease());
  Runner runner(*target);
  for (const Chip chip : {Chip::Ascend2201, Chip::Ascend3510}) {
    for (const char* name : {"calls/iterate-all", "calls/iterate-all-async", "calls/get-tensor-c-to-gm",
                             "calls/set-tail", "features/split-k"}) {
      Scenario scenario = fromCorpus(name);
      scenario.launch.chip = chip;
      EXPECT_THAT(runTrial(runner, scenario, {.schedules = 4}), Gives("pass")) << name << " on " << profile(chip).name;
    }
  }
  EXPECT_GT(runner.reach().resultsCompared, 0);
  EXPECT_THAT(target->testedFiles(), testing::Contains(testing::Field(&SourceFile::name, kEngine)));
  EXPECT_THAT(target->stoodInFiles(), testing::Not(testing::Contains("matmul.h")));

  try {
    trialOn(*target, fromCorpus("calls/set-bias"));
    ADD_FAILURE() << "an unknown builtin was executed";
  } catch (const NotModelled& gap) {
    EXPECT_THAT(gap.what(), HasSubstr("beyond_the_small_engine"));
  }
}

TEST(ReleaseEngine, ShowsFaultsOfTheEngineAndOfWhatWaitsForIt) {
  const auto trialOnEdit = [](const EditedHeaders& edited) {
    return trialOn(*openWithEngine(edited.path()), fromCorpus("calls/iterate-all"));
  };
  EXPECT_THAT(trialOnEdit(EditedHeaders({{kEngine, "", "done == 0);", "true);"}}, smallRelease())),
              Gives("result.mismatch"));

  const EditedHeaders wholeTiles({{kEngine, "", "height = Part(row_, m_)", "height = kSide"}}, smallRelease());
  const Finding finding = findingOf(trialOnEdit(wholeTiles), "cube.bounds");
  EXPECT_EQ(finding.code.file, wholeTiles.path() / kEngine);
  EXPECT_EQ(finding.code.function, "GetTensorC");

  // Results land late, so an event on another pipe overtakes the last one.
  const EditedHeaders early(
      {{"impl/adv_api/detail/matmul/kfc/matmul_server.h", "", "NotifyEvent(PIPE_FIX", "NotifyEvent(PIPE_MTE3"}},
      smallRelease());
  EXPECT_THAT(trialOnEdit(early), Gives("event.early"));
}

TEST(ReleaseEngine, RunsTheOtherTypesIfItRefusesOne) {
  const EditedHeaders edited({{kEngine, "", " public:", " static_assert(!A::isTrans, \"no transposes\"); public:"}},
                             smallRelease());
  const std::unique_ptr<SourceTarget> target = openWithEngine(edited.path());
  const Scenario plain = fromCorpus("calls/iterate-all");
  const Scenario transposed = fromCorpus("features/transposes");
  target->prepare(std::array{Target::Need::of(plain), Target::Need::of(transposed)});
  EXPECT_THAT(trialOn(*target, plain, 2), Gives("pass"));
  EXPECT_THAT(inputErrorOf([&] { trialOn(*target, transposed); }), HasSubstr("no transposes"));
}

}  // namespace
}  // namespace kfcheck
