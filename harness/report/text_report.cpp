#include "harness/report/text_report.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "harness/report/escape.h"

namespace kfcheck {
namespace {

std::string painted(std::string_view word, Colour colour) {
  const int code = word == "FAIL" ? 31 : (word == "PASS" ? 32 : 33);
  return colour == Colour::On ? fmt::format("\x1b[1;{}m{}\x1b[0m", code, word) : std::string(word);
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

/// A finding, with those that it causes.
struct Story {
  const ReportedFinding* cause;
  std::vector<const ReportedFinding*> effects;

  /// An author whose kernel breaks a rule sees the hang or the wrong result first.
  [[nodiscard]] const ReportedFinding& lead() const {
    for (const std::string_view family : {"liveness.", "result."}) {
      const auto found = std::find_if(effects.begin(), effects.end(), [&](const ReportedFinding* effect) {
        return effect->finding.check.starts_with(family);
      });
      if (cause->finding.isRule() && found != effects.end()) {
        return **found;
      }
    }
    return *cause;
  }
};

std::vector<Story> storiesOf(const Report& report) {
  std::vector<Story> stories;
  for (const ReportedFinding& entry : report.findings) {
    if (entry.status != Status::New) {
      continue;
    }
    const auto story = std::find_if(stories.begin(), stories.end(), [&](const Story& each) {
      return each.cause->reproducer == entry.reproducer && each.cause->finding.identity() == entry.finding.cause;
    });
    story != stories.end() ? story->effects.push_back(&entry) : stories.push_back({&entry, {}});
  }
  std::stable_partition(stories.begin(), stories.end(),
                        [](const Story& story) { return story.cause->finding.isError(); });
  return stories;
}

void appendExplanation(std::string& text, const ReportedFinding& entry) {
  const Explanation& explanation = entry.explanation;
  size_t width = 0;
  for (const Explanation::Step& step : explanation.steps) {
    width = std::max(width, step.call.size());
  }
  if (!explanation.steps.empty() && !entry.finding.code.file.empty()) {
    text += fmt::format("\n  {} of {}:", name(*entry.finding.place.core), printable(entry.reproducer));
  }
  text += explanation.steps.empty() ? "" : "\n";
  for (const Explanation::Step& step : explanation.steps) {
    text += fmt::format("{:>4} | {:<{}}{}\n", step.line, step.call, step.note.empty() ? 0 : width + 4, step.note);
  }
  std::string states;
  for (const CoreId core : kCores) {
    const bool told = entry.finding.place.core == core && entry.finding.check == "liveness.deadlock";
    if (!explanation.cores[ordinal(core)].empty() && !told) {
      states += fmt::format("  {:<6}{}\n", name(core), explanation.cores[ordinal(core)]);
    }
  }
  text += states.empty() ? "" : "\n" + states;
}

std::string tell(const Story& story, bool fails, Colour colour) {
  const ReportedFinding& lead = story.lead();
  const ReportedFinding& cause = *story.cause;
  const SourceLocation where = lead.location();
  std::string text = fmt::format(" {}  {}{}\n{}\n", lead.finding.check, formatLocation(where),
                                 where.function.empty() ? "" : " in " + where.function, lead.finding.message);
  appendExplanation(text, lead);
  text += "\n";
  if (&lead != &cause) {
    text += fmt::format("Cause: {}  {}  {}\n", cause.finding.check, formatLocation(cause.location()),
                        cause.finding.message);
  }
  std::vector<const Finding*> others;
  for (const ReportedFinding* effect : story.effects) {
    others.push_back(&effect->finding);
  }
  for (const Finding& consequence : cause.consequences) {
    others.push_back(&consequence);
  }
  // One stale line or bad offset can be met at every later use. The first few of each check tell the story.
  constexpr int kShownOfOneCheck = 3;
  std::map<std::string_view, int> counts;
  for (const Finding* other : others) {
    if (other != &lead.finding && ++counts[other->check] <= kShownOfOneCheck) {
      text += fmt::format("Also: {}  {}{}\n", other->check,
                          other->code.line != 0 ? formatLocation(other->code) + "  " : "", other->message);
    }
  }
  for (const auto& [check, count] : counts) {
    text += count > kShownOfOneCheck ? fmt::format("Also: {}  {} more\n", check, count - kShownOfOneCheck) : "";
  }
  if (!cause.alsoConcerns.empty()) {
    text += fmt::format("The same for: {}.\n", fmt::join(cause.alsoConcerns, "; "));
  }
  if (const std::optional<Quirk> quirk = lead.finding.quirk ? lead.finding.quirk : cause.finding.quirk) {
    text += fmt::format("Quirk {}\n", describeQuirk(*quirk));
  }
  const std::string& check = cause.finding.check;
  text += fmt::format("{}: {}\n", cause.finding.isRule() ? "Rule " + check.substr(check.find('.') + 1) : "Advice",
                      cause.advice());
  text += lead.replay.empty() ? "" : fmt::format("Replay: {}\n", printable(lead.replay));
  return painted(fails ? "FAIL" : "WARN", colour) + printable(text, LineBreaks::Keep);
}

void appendList(std::string& text, std::string_view heading, const std::vector<std::string>& items) {
  if (!items.empty()) {
    text += printable(fmt::format("{}:\n  {}\n\n", heading, fmt::join(items, "\n  ")), LineBreaks::Keep);
  }
}

std::string oneLine(const Finding& finding, const SourceLocation& where) {
  return fmt::format("{}{}  {}{}{}", finding.check, finding.isError() ? "" : " (warning)", formatLocation(where),
                     where.file.empty() ? "" : "  ", finding.message);
}

void appendComparison(std::string& text, const Report& report) {
  std::vector<std::string> lines;
  for (const ReportedFinding& entry : report.findings) {
    if (entry.status == Status::Known) {
      lines.push_back(oneLine(entry.finding, entry.location()));
    }
  }
  appendList(text, "Known findings", lines);
  if (!report.comparison) {
    return;
  }
  lines.clear();
  for (const Finding& finding : report.comparison->repaired) {
    lines.push_back(oneLine(finding, finding.code));
  }
  appendList(text, "Repaired by the change", lines);
  appendList(text, "Changes on the wire, which break a kernel that mixes the two versions",
             report.comparison->wireChanges);
  appendList(text, "Changed lines that no case executed", report.comparison->unexecutedChanges);
}

void appendReach(std::string& text, const Report& report) {
  std::vector<std::string> lines;
  for (const Stage& stage : report.stages) {
    lines.push_back(formatStage(stage));
  }
  appendList(text, "Checked", lines);
  if (!report.searches || report.reach.cases == 0) {
    return;
  }
  const auto tally = [](const auto& counts, std::string_view noun) {
    uint64_t total = 0;
    for (const uint64_t count : counts) {
      total += count;
    }
    return fmt::format("{} {} of {} kinds", total, noun,
                       std::count_if(counts.begin(), counts.end(), [](uint64_t count) { return count != 0; }));
  };
  lines = {tally(report.reach.calls, "calls") + ", " + tally(report.reach.messages, "messages")};
  constexpr size_t kWidth = 110;
  for (size_t corner = 0; corner < kCornerCount; ++corner) {
    const std::string item = fmt::format("{} {}", report.reach.corners[corner], name(static_cast<Corner>(corner)));
    corner == 0 || lines.back().size() + item.size() > kWidth ? lines.push_back(item)
                                                              : void(lines.back() += ", " + item);
  }
  appendList(text, "Reached", lines);
  if (const std::vector<std::string> gaps = report.neverReached(); !gaps.empty() && report.verdict() != Verdict::Fail) {
    text += fmt::format("Warning: never reached {}.\n\n", fmt::join(gaps, ", "));
  }
}

std::string conclusion(const Report& report, Colour colour) {
  std::array<size_t, 3> counts{};
  for (const ReportedFinding& entry : report.findings) {
    ++counts[entry.status == Status::Known ? 2 : (entry.finding.isError() ? 0 : 1)];
  }
  std::string word(name(report.verdict()));
  std::transform(word.begin(), word.end(), word.begin(),
                 [](char letter) { return static_cast<char>(std::toupper(letter)); });
  return fmt::format("{} {}: {}, {}{}; {}seed {}", painted(word, colour), printable(report.target),
                     counted(counts[0], counts[2] != 0 ? "new error" : "error"),
                     counted(counts[1], counts[2] != 0 ? "new warning" : "warning"),
                     counts[2] != 0 ? fmt::format(", {} known", counts[2]) : "",
                     report.reach.cases != 0 ? counted(report.reach.cases, "case") + ", " : "", report.seed);
}

}  // namespace

std::string formatLocation(const SourceLocation& location) {
  return printable(location.line > 0 ? fmt::format("{}:{}", location.file, location.line) : location.file);
}

std::string formatConclusion(const Report& report) { return conclusion(report, Colour::Off); }

std::string formatStage(const Stage& stage) {
  return fmt::format("{}: {} ({:.1f} s)", printable(stage.name), stage.summary, stage.seconds);
}

std::string formatFinding(const ReportedFinding& entry) {
  return tell({&entry, {}}, entry.finding.isError(), Colour::Off);
}

std::string formatText(const Report& report, Colour colour) {
  std::string text;
  for (const Story& story : storiesOf(report)) {
    text += tell(story, report.fails(*story.cause), colour) + "\n";
  }
  appendComparison(text, report);
  appendList(text, "Undecided", report.undecided);
  appendReach(text, report);
  // The verdict comes first. A failure's is the heading of its first finding.
  if (report.verdict() == Verdict::Fail) {
    return text + conclusion(report, colour) + "\n";
  }
  return conclusion(report, colour) + (text.empty() ? "\n" : "\n\n" + text.substr(0, text.size() - 1));
}

}  // namespace kfcheck
