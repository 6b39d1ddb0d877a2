#include "harness/report/junit_report.h"

#include <fmt/format.h>

#include <algorithm>

#include "harness/report/escape.h"
#include "harness/report/finding_text.h"
#include "harness/report/summaries.h"

namespace kfcheck {
namespace {

struct JunitCase {
  /// In rising order of weight.
  enum class Result : uint8_t { Passed, Skipped, Error, Failure };

  std::string group;
  std::string name;
  double seconds = 0;
  SourceLocation where;
  Result result = Result::Passed;
  std::string type;
  std::string message;
  std::string details;
};

std::string junitElement(const JunitCase& test) {
  std::string xml = fmt::format(R"(    <testcase classname="kfcheck.{}" name="{}" time="{:.3f}")",
                                markupText(test.group), markupText(test.name), test.seconds);
  xml += test.where.file.empty() ? "" : fmt::format(R"( file="{}")", markupText(test.where.file));
  xml += test.where.line > 0 ? fmt::format(R"( line="{}">)", test.where.line) : ">";
  const std::string details = markupText(test.details, LineBreaks::Keep);
  if (test.result >= JunitCase::Result::Error) {
    xml += fmt::format(R"(<{0} type="{1}" message="{2}">{3}</{0}>)",
                       test.result == JunitCase::Result::Error ? "error" : "failure", markupText(test.type),
                       markupText(test.message), details);
  } else {
    xml += test.result == JunitCase::Result::Skipped
               ? fmt::format(R"(<skipped message="{}"/>)", markupText(test.message))
               : "";
    xml += fmt::format("<system-out>{}</system-out>", details);
  }
  return xml + "</testcase>\n";
}

std::string junitDocument(std::string_view command, const std::vector<JunitCase>& tests, std::string_view properties) {
  std::array<size_t, 4> counts{};
  double seconds = 0;
  std::string elements;
  for (const JunitCase& test : tests) {
    ++counts[ordinal(test.result)];
    seconds += test.seconds;
    elements += junitElement(test);
  }
  using Result = JunitCase::Result;
  const std::string totals =
      fmt::format(R"(name="kfcheck {}" tests="{}" failures="{}" errors="{}" skipped="{}" time="{:.3f}")",
                  markupText(command), tests.size(), counts[ordinal(Result::Failure)], counts[ordinal(Result::Error)],
                  counts[ordinal(Result::Skipped)], seconds);
  return fmt::format(
      "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites {0}>\n  <testsuite {0}>\n{1}{2}  </testsuite>\n"
      "</testsuites>\n",
      totals, properties, elements);
}

void addFinding(JunitCase& test, const Report& report, const ReportedFinding& entry) {
  using Result = JunitCase::Result;
  const bool known = entry.status == Status::Known;
  const Result result = report.fails(entry) ? Result::Failure : (known ? Result::Skipped : Result::Passed);
  if (result > test.result) {
    test.result = result;
    test.where = entry.location();
    test.type = name(entry.finding.check);
    test.message = (known ? "Known: " : "") + entry.finding.message;
  }
  test.details += (test.details.empty() ? "" : "\n") + formatFinding(entry);
}

}  // namespace

std::string formatJunit(const Report& report) {
  std::vector<JunitCase> tests;
  std::map<std::string_view, size_t> stageNamed;
  for (const Stage& stage : report.stages) {
    stageNamed.emplace(stage.name, tests.size());
    tests.push_back({report.command, stage.name, stage.seconds});
    tests.back().details = stage.summary + "\n";
  }
  for (const ReportedFinding& entry : report.findings) {
    const Finding& finding = entry.finding;
    const auto stage = stageNamed.find(entry.reproducer);
    if (stage == stageNamed.end()) {
      // The name is the finding's identity, so that a CI system can follow it from run to run.
      const std::string id(name(finding.check));
      tests.push_back({id, finding.subject == Subject() ? id : finding.subject.key()});
      tests.back().name += finding.code.function.empty() ? "" : " in " + finding.code.function;
    }
    addFinding(stage == stageNamed.end() ? tests.back() : tests[stage->second], report, entry);
  }
  for (const std::string& reason : report.undecided) {
    tests.push_back({"undecided", reason, 0, {}, JunitCase::Result::Error, "undecided", reason, reason});
  }
  for (const std::string& warning : warningsOf(report)) {
    tests.push_back({"warning", warning, 0, {}, JunitCase::Result::Skipped, "warning", warning, warning});
  }
  std::string properties;
  const auto addProperty = [&](std::string_view key, const std::string& value) {
    properties += fmt::format(R"(<property name="{}" value="{}"/>)", key, markupText(value));
  };
  addProperty("target", report.target);
  addProperty("seed", std::to_string(report.seed));
  addProperty("interrupted", report.interrupted ? "true" : "false");
  addProperty("files", fmt::format("{}", fmt::join(describeSources(report.sources), "; ")));
  addProperty("results", describeResults(report.reach));
  return junitDocument(report.command, tests, fmt::format("    <properties>{}</properties>\n", properties));
}

std::string catalogueAsJunit(std::span<const CheckInfo> checks) {
  std::vector<JunitCase> tests;
  for (const CheckInfo& check : checks) {
    tests.push_back({.group = "checks",
                     .name = std::string(check.id),
                     .result = JunitCase::Result::Skipped,
                     .message = "Listed, not run",
                     .details = std::string(check.holds)});
  }
  return junitDocument("checks", tests, "");
}

}  // namespace kfcheck
