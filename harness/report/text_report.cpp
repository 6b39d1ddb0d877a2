#include "harness/report/text_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <numeric>
#include <set>

#include "harness/report/escape.h"
#include "harness/report/summaries.h"

namespace kfcheck {
namespace {

std::string painted(std::string_view word, Colour colour) {
  const std::map<std::string_view, int> kCodes{{"FAIL", 31}, {"PASS", 32}, {"WARN", 33}, {"UNDECIDED", 33}};
  return colour == Colour::On ? fmt::format("\x1b[1;{}m{}\x1b[0m", kCodes.at(word), word) : std::string(word);
}

std::string conclusion(const Report& report, Colour colour) {
  size_t errors = 0;
  size_t warnings = 0;
  size_t known = 0;
  for (const ReportedFinding& entry : report.findings) {
    if (entry.status == Status::Known) {
      ++known;
    } else {
      ++(entry.finding.isError() ? errors : warnings);
    }
  }
  std::string word(name(report.verdict()));
  std::transform(word.begin(), word.end(), word.begin(),
                 [](char letter) { return static_cast<char>(std::toupper(letter)); });
  return fmt::format("{} {}: {}, {}{}; {}seed {}{}", painted(word, colour), printable(report.target),
                     counted(errors, known != 0 ? "new error" : "error"),
                     counted(warnings, known != 0 ? "new warning" : "warning"),
                     known != 0 ? fmt::format(", {} known", known) : "",
                     report.reach.cases != 0 ? counted(report.reach.cases, "case") + ", " : "", report.seed,
                     report.interrupted ? "; interrupted" : "");
}

std::string oneLine(const Finding& finding, const SourceLocation& where) {
  return fmt::format("{}{}  {}{}{}", finding.check, finding.isError() ? "" : " (warning)", formatLocation(where),
                     where.file.empty() ? "" : "  ", finding.subject);
}

/// Collects the paragraphs of a report.
class TextWriter {
 public:
  TextWriter(const Report& report, Colour colour) : report_(report), colour_(colour) {}

  /// For the commands that run the user's own files.
  void allFindings() {
    for (const Story& story : storiesOf(report_)) {
      tell(story);
    }
  }

  /// For the commands that search, and so meet each fault in many forms.
  void causes() {
    constexpr size_t kExplainedAtFirstSight = 3;
    constexpr size_t kExplainedOfAChange = 12;
    const std::vector<CauseGroup> groups = causeGroupsOf(report_);
    table(groups);
    const size_t most = report_.knowsEarlierFindings ? kExplainedOfAChange : kExplainedAtFirstSight;
    const auto failing = static_cast<size_t>(std::count_if(
        groups.begin(), groups.end(), [&](const CauseGroup& group) { return report_.fails(group.example()); }));
    const size_t explained = std::min(failing, most);
    // Different checks tell a reader more than one check in several functions.
    std::vector<const ReportedFinding*> examples;
    std::vector<const ReportedFinding*> ofTheSameCheck;
    std::set<Check> checks;
    for (const CauseGroup& group : std::span(groups).first(failing)) {
      (checks.insert(group.example().finding.check).second ? examples : ofTheSameCheck).push_back(&group.example());
    }
    examples.insert(examples.end(), ofTheSameCheck.begin(), ofTheSameCheck.end());
    for (const ReportedFinding* example : std::span(examples).first(explained)) {
      tell({example, {}});
    }
    // A pass stays short, but shows what one of its warnings is about.
    if (failing == 0 && !groups.empty()) {
      const ReportedFinding& first = groups.front().example();
      add(wrapLongLines(first.finding.message + "\n") + (first.replay.empty() ? "" : "Replay: " + first.replay + "\n"));
    } else if (explained < groups.size()) {
      add(fmt::format("That explains {} of the {} rows. --json and --markdown give them all, with their reproducers.\n",
                      explained, groups.size()));
    }
    if (failing != 0 && !report_.knowsEarlierFindings && !report_.sources.tested.empty()) {
      add("To judge only a change, add --against OLD. To accept these findings, save them with --write-baseline FILE,\n"
          "and pass --baseline FILE from then on.\n");
    }
  }

  void knownFindings() {
    std::vector<std::string> lines;
    for (const ReportedFinding& entry : report_.findings) {
      if (entry.status == Status::Known) {
        lines.push_back(fmt::format("{}: {}", oneLine(entry.finding, entry.location()), entry.finding.message));
      }
    }
    if (report_.showsKnown) {
      list("Known findings", lines);
    } else if (!lines.empty()) {
      add(fmt::format("Known findings: {}. --show-known lists them.\n", lines.size()));
    }
  }

  void comparison() {
    constexpr size_t kShown = 3;
    if (!report_.comparison) {
      return;
    }
    std::vector<std::string> repaired;
    for (const Finding& finding : report_.comparison->repaired) {
      repaired.push_back(oneLine(finding, finding.code));
    }
    const size_t most = report_.showsKnown ? SIZE_MAX : kShown;
    list("Repaired by the change", repaired, most);
    list("Changes on the wire, which break a kernel that mixes the two versions", report_.comparison->wireChanges,
         most);
  }

  void work() {
    std::vector<std::string> lines = describeSources(report_.sources);
    for (const Stage& stage : report_.stages) {
      lines.push_back(formatStage(stage));
    }
    std::string reached = describeResults(report_.reach);
    if (report_.searches && report_.reach.cases != 0) {
      reached =
          fmt::format("{}, {}, {}{}{}", tally(report_.reach.calls, "calls"), tally(report_.reach.messages, "messages"),
                      tally(report_.reach.corners, "corners"), reached.empty() ? "" : "; ", reached);
    }
    if (!reached.empty()) {
      lines.push_back("reached: " + reached);
    }
    list("Checked", lines);
  }

  void warnings() {
    std::vector<std::string> lines = warningsOf(report_);
    const std::vector<std::string> gaps = report_.neverReached();
    if (report_.searches && report_.reach.cases != 0 && !gaps.empty() && report_.verdict() != Verdict::Fail) {
      lines.push_back(fmt::format("The search never reached {}.", fmt::join(gaps, ", ")));
    }
    list("Warnings", lines);
  }

  void list(std::string_view heading, const std::vector<std::string>& items, size_t most = SIZE_MAX) {
    if (items.empty()) {
      return;
    }
    const size_t shown = std::min(most, items.size());
    add(wrapLongLines(fmt::format("{}{}:\n  {}\n", heading,
                                  shown < items.size() ? fmt::format(" ({} of {})", shown, items.size()) : "",
                                  fmt::join(std::span(items).first(shown), "\n  "))));
  }

  void verdict() { paragraphs_.push_back(conclusion(report_, colour_) + "\n"); }

  [[nodiscard]] std::string text() const { return fmt::format("{}", fmt::join(paragraphs_, "\n")); }

 private:
  static std::string tally(std::span<const uint64_t> counts, std::string_view noun) {
    return fmt::format("{} {} of {} kinds", std::accumulate(counts.begin(), counts.end(), uint64_t{0}), noun,
                       std::count_if(counts.begin(), counts.end(), [](uint64_t count) { return count != 0; }));
  }

  void add(std::string_view paragraph) { paragraphs_.push_back(printable(paragraph, LineBreaks::Keep)); }

  void tell(const Story& story) {
    paragraphs_.push_back(painted(report_.fails(*story.cause) ? "FAIL" : "WARN", colour_) + tellStory(story));
  }

  void table(const std::vector<CauseGroup>& groups) {
    const size_t most = report_.verdict() == Verdict::Pass ? 4 : 36;
    std::vector<std::array<std::string, 4>> rows;
    size_t checkWidth = 0;
    size_t placeWidth = 0;
    for (const CauseGroup& group : std::span(groups).first(std::min(most, groups.size()))) {
      const Finding& finding = group.example().finding;
      const SourceLocation place{std::filesystem::path(finding.code.file).filename(), finding.code.line};
      rows.push_back({std::string(name(finding.severity)), std::string(name(finding.check)),
                      printable(fmt::format("{} {}", formatLocation(place), finding.code.function)),
                      printable(group.subjects())});
      checkWidth = std::max(checkWidth, name(finding.check).size());
      placeWidth = std::max(placeWidth, rows.back()[2].size());
    }
    std::string text;
    for (const auto& [severity, check, place, subjects] : rows) {
      text += fmt::format("  {:<9}{:<{}}  {:<{}}  {}\n", severity, check, checkWidth, place, placeWidth, subjects);
    }
    if (!rows.empty()) {
      add(rows.size() < groups.size() ? fmt::format("{}  and {} more\n", text, groups.size() - rows.size()) : text);
    }
  }

  const Report& report_;
  Colour colour_;
  std::vector<std::string> paragraphs_;
};

}  // namespace

std::string formatConclusion(const Report& report) { return conclusion(report, Colour::Off); }

std::string formatStage(const Stage& stage) {
  return fmt::format("{}: {} ({:.1f} s)", printable(stage.name), stage.summary, stage.seconds);
}

std::string formatText(const Report& report, Colour colour) {
  // The verdict comes first. For a file of the user's that fails, it is the heading of the first finding.
  const bool findingLeads = !report.isTriaged && report.verdict() == Verdict::Fail;
  TextWriter writer(report, colour);
  if (!findingLeads) {
    writer.verdict();
  }
  if (report.isTriaged) {
    writer.causes();
  } else {
    writer.allFindings();
  }
  writer.list("Undecided", report.undecided);
  writer.warnings();
  writer.knownFindings();
  writer.comparison();
  writer.work();
  if (findingLeads) {
    writer.verdict();
  }
  return writer.text();
}

}  // namespace kfcheck
