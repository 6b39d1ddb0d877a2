#include <gtest/gtest.h>
#include <kfcheck/kfcheck.h>

TEST(Kernel, KeepsTheProtocolWithASmallRing) {
  kfcheck::Settings settings;
  settings.defines["MAX_MSG_COUNT"] = "8";
  settings.schedules = 5;
  const kfcheck::Result result = kfcheck::runFile("product.toml", settings);
  EXPECT_TRUE(result.passed()) << result;
  EXPECT_NE(result.report.find("5 schedules"), std::string::npos) << result;
}

TEST(Kernel, HangsWhenItWaitsForNothing) {
  const kfcheck::Result result = kfcheck::runText(R"(
    matmul = [{ name = "mm", a = "half", b = "half", c = "float", tiling = { M = 16, N = 16, Ka = 16 } }]
    calls.aiv0 = "mm.WaitIterateAll();")");
  EXPECT_FALSE(result.passed());
  ASSERT_TRUE(result.found("liveness.deadlock")) << result;
  EXPECT_EQ(result.findings.front().line, 3);
}

TEST(Kernel, NeverPassesWithoutAVerdict) {
  EXPECT_EQ(kfcheck::runFile("absent.toml").exitStatus, 2);
  for (const char* program : {"absent-program", "true"}) {
    kfcheck::Settings settings;
    settings.program = program;
    EXPECT_EQ(kfcheck::runFile("product.toml", settings).exitStatus, 3);
  }
}
