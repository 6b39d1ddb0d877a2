#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "harness/report/escape.h"
#include "harness/report/json_report.h"
#include "harness/report/junit_report.h"
#include "harness/report/lcov_report.h"
#include "harness/report/markdown_report.h"
#include "harness/report/sarif_report.h"
#include "harness/report/text_report.h"
#include "tests/support/files.h"

namespace kfcheck {
namespace {

using testing::HasSubstr;
using testing::Not;

const std::string kHostile = "a <b>&\"]]> ``` | [x](y) {0} @team \x1b[2J\xC2\x9B\xFF\n文件";

/// A new error in a header, a new warning, a known error and a reason to be undecided.
Report mixedReport(const std::string& text) {
  const Finding stale{
      .check = Check::CacheStaleRead, .subject = Subject(text), .message = text, .code = {text, 7, text}};
  Finding warning = stale;
  warning.severity = Severity::Warning;
  return {.command = "verify",
          .target = text,
          .findings = {{.finding = stale, .reproducer = text, .replay = text},
                       {.finding = warning},
                       {.finding = {Check::QueueLost, "slot", text}, .status = Status::Known}},
          .undecided = {text},
          .stages = {{"corpus", text, 1.5}},
          .comparison = Comparison{{stale}, {text}, {}},
          .sources = {{text}, {text}, {text}},
          .showsKnown = true};
}

TEST(Printable, ShowsTextAndEscapesTheRest) {
  EXPECT_EQ(printable("é 文件 😀"), "é 文件 😀");
  EXPECT_EQ(printable("\x1b\r\n\x7f"), R"(\x1b\x0d\x0a\x7f)");
  EXPECT_EQ(printable("a\n\tb\r", LineBreaks::Keep), "a\n\tb\\x0d");
  EXPECT_EQ(printable("\xC2\x9B|\xC0\xAF|\xED\xA0\x80|\xF4\x90\x80\x80|\xE6\x96"),
            R"(\xc2\x9b|\xc0\xaf|\xed\xa0\x80|\xf4\x90\x80\x80|\xe6\x96)");
}

TEST(Formats, HoldNothingThatATerminalObeys) {
  const Report report = mixedReport(kHostile);
  for (const std::string& text : {formatText(report, Colour::Off), formatJunit(report), formatMarkdown(report)}) {
    EXPECT_EQ(printable(text, LineBreaks::Keep), text);
    EXPECT_THAT(text, HasSubstr("文件"));
  }
  EXPECT_TRUE(nlohmann::json::accept(formatJson(report)));
}

TEST(Junit, IsWellFormedAndCountsEachKind) {
  const TempDir folder;
  Report report = mixedReport(kHostile);
  EXPECT_EQ(std::system(("xmllint --noout " + shellWord(folder.write("r.xml", formatJunit(report)).string())).c_str()),
            0);
  EXPECT_THAT(formatJunit(report), HasSubstr(R"(tests="5" failures="1" errors="1" skipped="1" time="1.500")"));
  report.strict = true;
  EXPECT_THAT(formatJunit(report), HasSubstr(R"(failures="2")"));
}

TEST(Sarif, PointsAtTheLineWithARelativeUri) {
  const nlohmann::json run = nlohmann::json::parse(formatSarif(mixedReport("./my dir/k#1.h")))["runs"][0];
  const nlohmann::json& results = run["results"];
  ASSERT_EQ(results.size(), 3U);
  EXPECT_EQ(results[0]["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "my%20dir/k%231.h");
  EXPECT_EQ(results[0]["locations"][0]["physicalLocation"]["region"]["startLine"], 7);
  EXPECT_EQ(results[0]["level"], "error");
  EXPECT_EQ(results[1]["level"], "warning");
  EXPECT_EQ(results[2]["level"], "note");
  EXPECT_EQ(results[2]["baselineState"], "unchanged");
  for (const nlohmann::json& result : results) {
    EXPECT_EQ(run["tool"]["driver"]["rules"][result["ruleIndex"].get<size_t>()]["id"], result["ruleId"]);
    EXPECT_NE(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"], "");
  }
  EXPECT_EQ(run["invocations"][0]["executionSuccessful"], false);
}

TEST(Sarif, MakesNoLinkOrPlaceholder) {
  const nlohmann::json sarif = nlohmann::json::parse(formatSarif(mixedReport(kHostile)));
  EXPECT_THAT(sarif["runs"][0]["results"][0]["message"]["text"].get<std::string>(), HasSubstr(R"(\[x\](y) {{0}})"));
}

/// A search with many faults, each of which shows under three subjects.
Report searchReport(Status status) {
  Report report{.command = "verify", .target = "include", .searches = true};
  report.isTriaged = true;
  report.knowsEarlierFindings = status == Status::Known;
  report.sources = {{"q.h", "other.h"}, {"q.h"}, {"engine.h"}, {}, {{"q.h", {{3, true}, {5, false}}}}};
  for (int i = 0; i < 60; ++i) {
    report.findings.push_back({.finding = {.check = Check::EventStray,
                                           .subject = Subject("subject " + std::to_string(i)),
                                           .message = std::string(100, 'x') + " " + std::string(100, 'x'),
                                           .place = {CoreId::Aiv0}},
                               .status = status,
                               .reproducer = "out/r.toml",
                               .explanation = {{{4, "mm.End()"}}, {{CoreId::Aiv1, {{9, "SyncAll()"}}}}}});
    report.findings.back().finding.code = {i < 3 ? "" : "q.h", 0, "F" + std::to_string(i / 3)};
  }
  return report;
}

TEST(Text, OfASearchStartsWithTheVerdictAndExplainsOnlyTheFirstFew) {
  const std::string text = formatText(searchReport(Status::New), Colour::Off);
  EXPECT_THAT(text, testing::StartsWith("FAIL include: 60 errors"));
  EXPECT_LE(std::count(text.begin(), text.end(), '\n'), 120);
  for (const char* part : {"F19", "3 of the 20", "--write-baseline", "aiv1:\n   9 | SyncAll()", "\n    xxx",
                           "tested: q.h (1 of 2 lines), 1 other file", "stood in for: engine.h"}) {
    EXPECT_THAT(text, HasSubstr(part));
  }
}

TEST(Text, CountsKnownFindingsAndListsThemOnRequest) {
  Report report = searchReport(Status::Known);
  EXPECT_THAT(formatText(report, Colour::Off), testing::AllOf(HasSubstr("60 known"), Not(HasSubstr("subject 7"))));
  report.showsKnown = true;
  EXPECT_THAT(formatText(report, Colour::Off), HasSubstr("subject 7"));
}

TEST(Formats, AllWarnOfChangedLinesThatWereNotRun) {
  Report report = searchReport(Status::Known);
  report.comparison = Comparison{.unexecutedChanges = {{"q.h", 5}, {"q.h", 6}, {"q.h", 9, false}}};
  for (const std::string& text : {formatText(report, Colour::Off), formatJunit(report), formatMarkdown(report)}) {
    EXPECT_THAT(text, testing::ContainsRegex("no case executed:.* q.*h:.*5.?-6"));
    EXPECT_THAT(text, HasSubstr("never compiled"));
  }
  const nlohmann::json json = nlohmann::json::parse(formatJson(report));
  EXPECT_EQ(json["unexecuted_changes"], nlohmann::json({"q.h:5", "q.h:6", "q.h:9"}));
  EXPECT_EQ(json["uncompiled_changes"], nlohmann::json({"q.h:9"}));
  EXPECT_EQ(json["files"]["stood_in"], nlohmann::json({"engine.h"}));
  EXPECT_EQ(json["verdict"], "pass");
  const nlohmann::json last = nlohmann::json::parse(formatSarif(report))["runs"][0]["results"].back();
  EXPECT_EQ(last["ruleId"], "change.unexecuted");
  EXPECT_EQ(last["locations"][0]["physicalLocation"]["region"]["startLine"], 9);
}

TEST(Formats, AnInterruptedRunIsNoPass) {
  Report report = searchReport(Status::Known);
  report.interrupted = true;
  const nlohmann::json json = nlohmann::json::parse(formatJson(report));
  EXPECT_EQ(json["verdict"], "undecided");
  EXPECT_EQ(json["interrupted"], true);
}

TEST(Sarif, OfASearchPointsAtNoReproducer) {
  EXPECT_THAT(formatSarif(searchReport(Status::New)), Not(HasSubstr(R"("uri": "out/r.toml")")));
}

TEST(Reach, IsLostIfOnlyTheOldCodeGotThereOften) {
  Reach before;
  Reach now;
  before.corners[ordinal(Corner::RingWrap)] = before.corners[ordinal(Corner::Rollback)] = 50;
  before.corners[ordinal(Corner::FullRing)] = now.corners[ordinal(Corner::RingWrap)] = 1;
  EXPECT_THAT(lostReach(before, now), testing::ElementsAre("rollbacks"));
}

TEST(Lcov, HasEachLineWithCode) {
  EXPECT_THAT(formatLcov(searchReport(Status::New)),
              testing::EndsWith("/q.h\nDA:3,1\nDA:5,0\nLF:2\nLH:1\nend_of_record\n"));
}

TEST(Markdown, KeepsTextAsText) {
  EXPECT_EQ(markdownText("<b>*a*|[x](y) @team #1 http://h\n"),
            R"(&lt;b&gt;\*a\*\|\[x\](y) @<!---->team #<!---->1 http:<!---->//h\\x0a)");
  EXPECT_EQ(markdownBlock("````\n"), "`````text\n````\n`````\n");
  EXPECT_THAT(formatMarkdown(mixedReport("plain")), Not(HasSubstr("more in the full report")));
}

TEST(Markdown, FitsInACommentAndSaysWhatItLeftOut) {
  Report report = mixedReport(kHostile);
  report.findings.resize(5000, report.findings[0]);
  const std::string summary = formatMarkdown(report);
  EXPECT_LE(summary.size(), kMarkdownBytes);
  EXPECT_THAT(summary, HasSubstr("more in the full report"));
  EXPECT_THAT(summary, HasSubstr("- corpus: "));
}

}  // namespace
}  // namespace kfcheck
