// The corpus gets its verdicts, and reaches what it is there to reach.
#include "corpus/corpus.h"

#include "harness/report/report.h"
#include "harness/scenario/text/scenario_printer.h"
#include "tests/support/header_edits.h"

namespace kfcheck {
namespace {

using testing::IsEmpty;

bool isIn(const Scenario& scenario, std::string_view folder) {
  return scenario.file.starts_with(fmt::format("corpus/{}/", folder));
}

TEST(Corpus, GetsItsVerdictsOnTheModelAndReachesEveryCall) {
  ModelTarget model;
  Runner runner(model);
  for (const Scenario& scenario : corpusScenarios()) {
    const Trial trial = runTrial(runner, scenario, {.schedules = 16});
    EXPECT_THAT(trial, Gives(scenario.expect)) << scenario.file;
    if (isIn(scenario, "calls") || isIn(scenario, "features") || isIn(scenario, "variants")) {
      EXPECT_TRUE(trial.findings.empty()) << scenario.file << ": " << testing::PrintToString(trial);
    }
  }
  EXPECT_THAT(Report{.reach = runner.reach()}.neverReached(), IsEmpty());
}

TEST(Corpus, CountsTheResultsThatTheReferenceComparedAndThoseThatItCouldNot) {
  const auto countsOf = [](const std::string& name) {
    ModelTarget model;
    Runner runner(model);
    runTrial(runner, fromCorpus(name), {.schedules = 1});
    return std::pair(runner.reach().resultsCompared, runner.reach().resultsNotFollowed);
  };
  EXPECT_THAT(countsOf("variants/column-major"), testing::Pair(1, 0));
  EXPECT_THAT(countsOf("rules/c06-no-quantisation"), testing::Pair(0, 1));
}

TEST(Corpus, GivesTheSameResultsOnBothTransports) {
  ModelTarget model;
  Runner runner(model);
  std::vector<std::string> leftOut;
  for (const Scenario& scenario : corpusMovedToSsbuf()) {
    EXPECT_EQ(scenario.launch.chip, Chip::Ascend3510) << scenario.file;
    bool keepsTheRules = false;
    inputErrorOf([&] { keepsTheRules = runner.prepare(scenario).keepsTheRules(); });
    if (keepsTheRules) {
      EXPECT_THAT(runTrial(runner, scenario, {.schedules = 4}), Gives("pass")) << scenario.file;
    } else {
      leftOut.push_back(std::filesystem::path(scenario.file).stem());
    }
  }
  EXPECT_THAT(leftOut,
              testing::UnorderedElementsAre("post-raw", "batch-a-in-ub", "batch-b-in-ub", "init-on-a-later-lap"));
}

TEST(Corpus, GetsItsVerdictsOnTheHeadersAndExecutesThem) {
  REQUIRE_VENDOR_HEADERS();
  HeaderTarget headers(HeaderFiles::find(vendorHeaders()));
  const std::vector<Scenario> scenarios = corpusScenarios();
  prepareAll(headers, scenarios);
  Runner runner(headers);
  for (const Scenario& scenario : scenarios) {
    if (headers.objectionTo(Target::Need::of(scenario))) {
      continue;
    }
    const std::string& verdict = scenario.expectOnHeaders.empty() ? scenario.expect : scenario.expectOnHeaders;
    EXPECT_THAT(runTrial(runner, scenario, {.schedules = 16}), Gives(verdict)) << scenario.file;
  }

  const HeaderTarget::LineCoverage coverage = headers.coverage();
  std::vector<std::string> idle;
  for (const std::string_view header : {kQueueHeaderName, kServiceHeaderName}) {
    for (const auto& [line, executed] : coverage.at(vendorHeaders() / header)) {
      if (!executed) {
        idle.push_back(fmt::format("{}:{}", header, line));
      }
    }
  }
  EXPECT_THAT(idle, IsEmpty());
}

TEST(Corpus, PrintsAsFilesThatMeanTheSame) {
  for (const Scenario& scenario : corpusScenarios()) {
    const std::string printed = printScenario(scenario);
    const Scenario again = parseScenario(printed, scenario.file);
    EXPECT_EQ(printScenario(again), printed) << scenario.file;
    EXPECT_THAT(trialOnModel(again), Gives(scenario.expect)) << printed;
  }
}

TEST(Corpus, SaysWhatEachFileShows) {
  const std::string findings = readText(sourceDir() / "docs/findings.md");
  for (const EmbeddedFile& file : corpusFiles()) {
    EXPECT_TRUE(file.text.starts_with("# ")) << file.path;
    if (file.path.starts_with("corpus/findings/")) {
      EXPECT_NE(findings.find(file.path), std::string::npos) << "docs/findings.md leaves out " << file.path;
    }
  }
}

}  // namespace
}  // namespace kfcheck
