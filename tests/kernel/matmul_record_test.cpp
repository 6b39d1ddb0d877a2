// The record of a kernel's Matmul calls: its results against the reference, and its calls against the rules.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "harness/scenario/text/scenario_parser.h"
#include "harness/triage/trial.h"
#include "tests/kernel/kernel_program.h"
#include "tests/kernel/matmul_api.h"

namespace kfcheck::kernel {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

enum MatmulVariant : uint8_t {
  kRightCalls,
  kWrongProduct,
  kZeroOperand,
  kWaitWithoutFlag,
  kShortTensor,
  kCubeAlone,
  kWrongTile,
  kOtherConfiguration,
  kOddTiling,
  kOddTilingAndWrongProduct,
};

KernelProgram& matmulProgram() {
  static KernelProgram program(std::string(kSmallMatmulApi) + R"(
#include "acl/acl.h"
using namespace AscendC;
using Tensor = GlobalTensor<float>;

__global__ __vector__ void client(float* a, float* b, float* c, int variant) {
  Matmul<Floats, Floats, Floats> mm;
  TCubeTiling tiling;
  tiling.depthA1 = variant >= 8 ? 4096 : tiling.depthA1;
  REGIST_MATMUL_OBJ(nullptr, nullptr, mm, &tiling);
  mm.error = variant == 1 || variant == 9 ? 0.01f : 0;
  mm.SetTensorA(Tensor{a});
  mm.SetTensorB(Tensor{variant == 4 ? b + 4 : b});
  mm.IterateAll<false>(Tensor{c}, 0, false, variant != 3);
  mm.WaitIterateAll();
  mm.End();
}

constexpr MatmulConfig kRelu{.enableRelu = true};

template <const auto& Config>
void multiplyTiles(float* a, float* b, float* c, float error) {
  MatmulImpl<Floats, Floats, Floats, Floats, Config> engine;
  TCubeTiling tiling;
  engine.Init(&tiling);
  engine.error = error;
  engine.SetTensorA(Tensor{a});
  engine.SetTensorB(Tensor{b});
  while (engine.Iterate()) {
    engine.GetTensorC(Tensor{c});
  }
  tiling.M = tiling.singleCoreM = 16;
  engine.Init(&tiling);
  engine.error = 0;
  for (int part = 0; part < 2; ++part) {
    engine.SetTensorA(Tensor{a + 128 * part});
    engine.Iterate(part != 0);
  }
  engine.GetTensorC(Tensor{c + 512});
}

__global__ __cube__ void cube(float* a, float* b, float* c, int variant) {
  variant == 7 ? multiplyTiles<kRelu>(a, b, c, 1) : multiplyTiles<CFG_NORM>(a, b, c, variant == 6);
}

float* upload(int count, float scale) {
  float values[768];
  for (int i = 0; i < count; ++i) values[i] = scale * (i % 13 - 6.3f);
  void* device = nullptr;
  aclrtMalloc(&device, 4 * count, ACL_MEM_MALLOC_HUGE_FIRST);
  aclrtMemcpy(device, 4 * count, values, 4 * count, ACL_MEMCPY_HOST_TO_DEVICE);
  return static_cast<float*>(device);
}

int main() {
  float* a = upload(256, variant() == 2 ? 0 : 1);
  float* b = upload(128, 0.5f);
  float* c = upload(768, 1);
  if (variant() < 5 || variant() >= 8) {
    client<<<1, nullptr, nullptr>>>(a, b, c, variant());
  } else {
    cube<<<1, nullptr, nullptr>>>(a, b, c, variant());
  }
}
)");
  return program;
}

Report runMatmul(MatmulVariant variant, std::string* failedCalls = nullptr) {
  KernelSettings settings{.schedules = 1};
  if (failedCalls != nullptr) {
    settings.takeFailedCalls = [=](const std::string& calls) { *failedCalls = calls; };
  }
  return matmulProgram().run(variant, settings);
}

std::string matmulPlace(std::string_view check, std::string_view line) {
  return fmt::format("{}:{}", check, matmulProgram().lineOf(line));
}

TEST(MatmulRecord, RightProductsAreCounted) {
  for (const auto& [variant, results] : {std::pair(kRightCalls, 1), std::pair(kCubeAlone, 3)}) {
    const Report report = runMatmul(variant);
    EXPECT_THAT(placesOf(report), IsEmpty());
    EXPECT_THAT(report.undecided, IsEmpty());
    EXPECT_EQ(report.reach.resultsCompared, results);
  }
}

TEST(MatmulRecord, AWrongProductIsFoundWhereTheCallerGetsIt) {
  const Report report = runMatmul(kWrongProduct);
  ASSERT_THAT(placesOf(report), ElementsAre(matmulPlace("result.mismatch", "mm.WaitIterateAll()")));
  EXPECT_THAT(report.findings[0].finding.message, HasSubstr("1 of 512 elements: row 1, column 3"));
  EXPECT_THAT(placesOf(runMatmul(kWrongTile)),
              ElementsAre(matmulPlace("result.mismatch", "engine.GetTensorC(Tensor{c})")));
}

TEST(MatmulRecord, WhatProvesNothingLeavesTheRunUndecided) {
  const Report zeros = runMatmul(kZeroOperand);
  EXPECT_EQ(zeros.reach.resultsCompared, 0);
  EXPECT_THAT(zeros.undecided, ElementsAre(HasSubstr("all zeros")));

  const Report other = runMatmul(kOtherConfiguration);
  EXPECT_THAT(placesOf(other), IsEmpty());
  EXPECT_EQ(other.reach.resultsCompared, 1) << "the result that agrees";
  EXPECT_THAT(other.undecided, ElementsAre(HasSubstr("2 Matmul products, because the configuration has enableRelu")));
}

TEST(MatmulRecord, ABrokenRuleHasItsLineAndBecomesAScenario) {
  EXPECT_THAT(placesOf(runMatmul(kShortTensor)),
              testing::Contains(matmulPlace("contract.C19", "mm.IterateAll<false>")));

  std::string calls;
  EXPECT_THAT(placesOf(runMatmul(kWaitWithoutFlag, &calls)),
              ElementsAre(matmulPlace("contract.C13", "mm.WaitIterateAll()")));
  ModelTarget model;
  Runner runner(model);
  const Trial trial = runTrial(runner, parseScenario(calls, "calls.toml"), {.schedules = 1});
  EXPECT_TRUE(trial.found("contract.C13")) << calls;
  EXPECT_TRUE(trial.found("liveness.deadlock")) << calls;
}

TEST(MatmulRecord, ABrokenTilingRuleIsAnErrorOnlyIfTheRunGoesWrong) {
  const auto severityOfRule = [](MatmulVariant variant) -> std::optional<Severity> {
    for (const ReportedFinding& entry : runMatmul(variant).findings) {
      if (entry.finding.check == Check::T13) {
        return entry.finding.severity;
      }
    }
    return std::nullopt;
  };
  EXPECT_EQ(severityOfRule(kOddTiling), Severity::Warning);
  EXPECT_EQ(severityOfRule(kOddTilingAndWrongProduct), Severity::Error);
}

}  // namespace
}  // namespace kfcheck::kernel
