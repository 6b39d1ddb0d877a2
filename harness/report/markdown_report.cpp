#include "harness/report/markdown_report.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/report/escape.h"
#include "harness/report/summaries.h"
#include "harness/report/text_report.h"

namespace kfcheck {
namespace {

/// Takes whole pieces while they fit, so that no table or block is cut in the middle.
class Summary {
 public:
  void section(std::string_view heading, const std::vector<std::string>& pieces, std::string_view tableHead = "") {
    if (pieces.empty()) {
      return;
    }
    text_ += heading.empty() ? "" : fmt::format("\n### {}\n\n{}", heading, tableHead);
    // No section may crowd out those after it.
    const size_t room = std::min(kMarkdownBytes - kForHeadings, text_.size() + kMarkdownBytes / 3);
    size_t shown = 0;
    for (; shown < pieces.size() && text_.size() + pieces[shown].size() <= room; ++shown) {
      text_ += pieces[shown];
    }
    if (shown < pieces.size()) {
      text_ += fmt::format("\n{} more in the full report.\n", pieces.size() - shown);
    }
  }

  void list(std::string_view heading, std::vector<std::string> items) {
    for (std::string& item : items) {
      item = fmt::format("- {}\n", markdownText(item));
    }
    section(heading, items);
  }

  std::string take() { return std::move(text_); }

 private:
  static constexpr size_t kForHeadings = 2048;
  std::string text_;
};

constexpr std::string_view kFindingColumns = "| Check | Severity | Where | Cause |\n|---|---|---|---|\n";

std::string markdownRow(const Finding& finding, const SourceLocation& where) {
  return fmt::format("| {} | {} | {} | {} |\n", markdownText(name(finding.check)), name(finding.severity),
                     markdownText(formatLocation(where)), markdownText(finding.message));
}

}  // namespace

std::string formatMarkdown(const Report& report) {
  std::vector<const ReportedFinding*> entries;
  entries.reserve(report.findings.size());
  for (const ReportedFinding& entry : report.findings) {
    entries.push_back(&entry);
  }
  std::stable_partition(entries.begin(), entries.end(), [](const auto* entry) { return entry->finding.isError(); });
  std::vector<std::string> fresh;
  std::vector<std::string> known;
  std::vector<std::string> details;
  for (const ReportedFinding* entry : entries) {
    (entry->status == Status::New ? fresh : known).push_back(markdownRow(entry->finding, entry->location()));
    if (entry->status == Status::New) {
      details.push_back(fmt::format("<details><summary>{}</summary>\n\n{}\n</details>\n",
                                    markupText(name(entry->finding.check)), markdownBlock(formatFinding(*entry))));
    }
  }

  Summary summary;
  summary.section("", {fmt::format("## kfcheck {}: {}\n\n", markdownText(report.command), name(report.verdict())),
                       markdownText(formatConclusion(report)) + "\n"});
  summary.section("New findings", fresh, kFindingColumns);
  summary.list("Undecided", report.undecided);
  summary.list("Warnings", warningsOf(report));
  summary.section("Explanations", details);
  if (const std::optional<Comparison>& comparison = report.comparison) {
    std::vector<std::string> repaired;
    for (const Finding& finding : comparison->repaired) {
      repaired.push_back(markdownRow(finding, finding.code));
    }
    summary.section("Repaired by the change", repaired, kFindingColumns);
    summary.list("Changes on the wire", comparison->wireChanges);
  }
  if (report.showsKnown) {
    summary.section("Known findings", known, kFindingColumns);
  }
  std::vector<std::string> stages = describeSources(report.sources);
  for (const Stage& stage : report.stages) {
    stages.push_back(formatStage(stage));
  }
  if (const std::string results = describeResults(report.reach); !results.empty()) {
    stages.push_back(results);
  }
  summary.list("Checked", stages);
  if (report.searches && report.reach.cases != 0) {
    summary.list("Never reached", report.neverReached());
  }
  return summary.take();
}

}  // namespace kfcheck
