#include <gmock/gmock.h>

#include <nlohmann/json.hpp>

#include "harness/report/escape.h"
#include "harness/report/json_report.h"
#include "harness/report/junit_report.h"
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
  const Finding stale{.check = "cache.stale-read", .subject = text, .message = text, .code = {text, 7, text}};
  Finding warning = stale;
  warning.severity = Severity::Warning;
  return {.command = "verify",
          .target = text,
          .findings = {{.finding = stale, .reproducer = text, .replay = text},
                       {.finding = warning},
                       {.finding = {"queue.lost", "slot", text}, .status = Status::Known}},
          .undecided = {text},
          .stages = {{"corpus", text, 1.5}},
          .comparison = Comparison{{stale}, {text}, {text}}};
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
