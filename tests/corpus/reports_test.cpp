// Scenarios that users sent in. The first line of each gives the verdict that it should get, and why.
#include "tests/support/trials.h"

namespace kfcheck {
namespace {

TEST(Reports, EachGetsTheVerdictOfItsFirstLine) {
  for (const auto& entry : std::filesystem::directory_iterator(sourceDir() / "tests/corpus/reports")) {
    const std::string text = readText(entry.path());
    const std::string label = text.substr(2, text.find(':') - 2);
    const Trial trial = trialOnModel(loadScenario(entry.path()), 8);
    const std::string verdict = !trial.passed() ? "fail" : (trial.findings.empty() ? "quiet" : "warn");
    EXPECT_TRUE(verdict == label || (label == "pass" && verdict != "fail"))
        << entry.path().filename() << " should " << label << ": " << testing::PrintToString(trial);
  }
}

}  // namespace
}  // namespace kfcheck
