#include "harness/triage/shrink.h"

#include <gmock/gmock.h>

#include "harness/foreign/headers/header_target.h"
#include "harness/scenario/text/scenario_parser.h"
#include "harness/scenario/text/scenario_printer.h"
#include "tests/support/files.h"

namespace kfcheck {
namespace {

/// What is left of a kernel if all that is asked of it is that aiv0 still makes a call.
std::string shrunkToKeep(Target& target, Op op) {
  const Scenario scenario = parseScenario(R"(client = 'intended'
seed = 1
schedule = { seed = 1 }
[[matmul]]
name = 'mm'
a = 'half'
b = 'half'
c = 'float'
tiling = { M = 16, N = 16, Ka = 16 }
[calls]
aiv0 = 'mm.SetHF32(); mm.SetTensorA(a); mm.SetTensorB(b); mm.Iterate(); mm.GetTensorC(c); mm.End(); SyncAll()'
aiv1 = 'SyncAll()')",
                                          "kernel.toml");
  const auto makesTheCall = [&](const Case& candidate, const Outcome& /*outcome*/) {
    const Program& program = candidate.scenario.program(CoreId::Aiv0);
    return std::any_of(program.begin(), program.end(), [&](const Statement& each) { return each.call.op == op; });
  };
  Runner runner(target);
  return printScenario(shrink(runner, scenario, {makesTheCall, kEffortOfASecond}));
}

TEST(Shrink, BendsNoRuleThatOnlyWarns) {
  ModelTarget model;
  EXPECT_THAT(shrunkToKeep(model, Op::GetTensorC),
              testing::AllOf(testing::HasSubstr("mm.End()"), testing::Not(testing::HasSubstr("SetHF32"))));
}

TEST(Shrink, LeavesAKernelThatPassesOnTheModel) {
  REQUIRE_VENDOR_HEADERS();
  HeaderTarget headers(HeaderFiles::find(vendorHeaders()));
  const Scenario shrunk = parseScenario(shrunkToKeep(headers, Op::SyncAll), "shrunk.toml");
  EXPECT_EQ(shrunk.program(CoreId::Aiv0).size(), 1U);
  EXPECT_EQ(shrunk.program(CoreId::Aiv1).size(), shrunk.launch.ratio - 1);
}

}  // namespace
}  // namespace kfcheck
