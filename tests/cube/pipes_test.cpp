// What flags order in a cube program, between its pipes and between its cores.
#include "harness/cube/cube_runner.h"
#include "tests/support/trials.h"

namespace kfcheck {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

/// The checks that fire. `calls` is the text of the table.
std::vector<std::string> checksFiredBy(std::string_view calls) {
  std::string text = "chip = '3510'\n";
  for (const std::string name : {"gm", "out", "ub", "a1", "a2", "b2", "c0"}) {
    if (calls.find(name) != std::string::npos) {
      const std::string position = name == "c0" ? "CO1" : name;
      text += fmt::format("tensor.{} = {{ pos = '{}', type = '{}', elements = 256 }}\n", name,
                          name == "out" ? "GM" : position, name == "c0" ? "float" : "half");
    }
  }
  std::vector<std::string> checks;
  for (const Finding& finding :
       runCubeProgram(parseScenario(fmt::format("{}[calls]\n{}", text, calls), "pipes.toml"), nullptr, 0).findings) {
    checks.emplace_back(name(finding.check));
  }
  return checks;
}

std::string setAndWait(std::string_view event) {
  return fmt::format("SetFlag<HardEvent::{0}>(0); WaitFlag<HardEvent::{0}>(0);", event);
}

constexpr std::string_view kLoads =
    "LoadData(a2, a1, LoadData2DParams{repeatTimes=1}); LoadData(b2, a1, LoadData2DParams{repeatTimes=1});";

TEST(CubePipes, ALoadMustFollowItsCopyOnlyInAProgramThatUsesFlags) {
  const auto between = [](const std::string& sync) {
    return checksFiredBy(fmt::format("aic = 'DataCopy(a1, gm); {} {}'", sync, kLoads));
  };
  EXPECT_THAT(between(""), IsEmpty());
  EXPECT_THAT(between(setAndWait("MTE2_MTE1")), IsEmpty());
  EXPECT_THAT(between(setAndWait("MTE2_M") + setAndWait("M_MTE1")), IsEmpty());
  EXPECT_THAT(between(setAndWait("M_MTE1") + "PipeBarrier<PIPE_ALL>();"), IsEmpty());
  EXPECT_THAT(between(setAndWait("MTE1_MTE2")), testing::Contains("cube.race"));
  EXPECT_THAT(between(setAndWait("M_MTE1") + setAndWait("MTE2_M")), testing::Contains("cube.race"));
}

TEST(CubePipes, AUnitFlagOrdersMmadAndFixpipe) {
  const auto withUnitFlag = [](int flag) {
    return checksFiredBy(
        fmt::format("aic = 'DataCopy(a1, gm); {0} {1} {2} Mmad(c0, a2, b2, MmadParams{{m=16, n=16, k=16, "
                    "unitFlag={3}}}); Fixpipe(out, c0, m=16, n=16, unitFlag={3})'",
                    setAndWait("MTE2_MTE1"), kLoads, setAndWait("MTE1_M"), flag));
  };
  EXPECT_THAT(withUnitFlag(3), IsEmpty());
  EXPECT_THAT(withUnitFlag(0), ElementsAre("cube.race"));
}

TEST(CubePipes, AWaitNeedsItsSet) {
  EXPECT_THAT(checksFiredBy("aic = 'WaitFlag<HardEvent::M_MTE1>(0)'"), ElementsAre("liveness.deadlock"));
  EXPECT_THAT(checksFiredBy("aic = 'SetFlag<HardEvent::M_MTE1>(0)'"), ElementsAre("cube.flag"));
}

TEST(CubePipes, AVectorCoreReadsTheResultAfterTheCubeCoresFlag) {
  const auto withVectorProgram = [](std::string_view program) {
    return checksFiredBy(
        fmt::format("aic = 'DataCopy(a1, gm); {} Mmad(c0, a2, b2, MmadParams{{m=16, n=16, k=16}}); Fixpipe(out, c0, "
                    "m=16, n=16); CrossCoreSetFlag<2, PIPE_FIX>(3)'\nboth = '{}'",
                    kLoads, program));
  };
  EXPECT_THAT(withVectorProgram("CrossCoreWaitFlag(3); DataCopy(ub, out); Read(ub)"), IsEmpty());
  EXPECT_THAT(withVectorProgram("DataCopy(ub, out); CrossCoreWaitFlag(3)"), testing::Contains("cube.race"));
  EXPECT_THAT(withVectorProgram("CrossCoreWaitFlag(4)"), ElementsAre("liveness.deadlock"));
}

TEST(CubePipes, SyncAllWaitsForTheCubeCoreOnlyIfItIsAskedTo) {
  EXPECT_THAT(checksFiredBy("aic = 'PipeBarrier<PIPE_ALL>()'\nboth = 'SyncAll()'"), IsEmpty());
  EXPECT_THAT(checksFiredBy("aic = 'SyncAll<false>()'\nboth = 'SyncAll<false>()'"), IsEmpty());
  EXPECT_THAT(checksFiredBy("aic = 'PipeBarrier<PIPE_ALL>()'\nboth = 'SyncAll<false>()'"),
              ElementsAre("liveness.deadlock"));
}

}  // namespace
}  // namespace kfcheck
