#include "harness/report/finding_text.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "harness/report/escape.h"

namespace kfcheck {
namespace {

/// An author whose kernel breaks a rule sees the hang or the wrong result first.
const ReportedFinding& leadOf(const Story& story) {
  const ReportedFinding* lead = story.cause;
  const auto weight = [](const ReportedFinding* entry) {
    const CheckTraits& traits = entry->finding.traits();
    return std::pair(traits.isVisibleEffect, traits.isVisibleEffect && (traits.harms() & kEndOfCase) != 0);
  };
  for (const ReportedFinding* effect : story.effects) {
    if (story.cause->finding.isRule() && weight(effect) > weight(lead)) {
      lead = effect;
    }
  }
  return *lead;
}

std::string listSteps(const std::vector<Explanation::Step>& steps) {
  size_t width = 0;
  for (const Explanation::Step& step : steps) {
    width = std::max(width, step.call.size());
  }
  std::string text;
  for (const Explanation::Step& step : steps) {
    text += fmt::format("{:>4} | {:<{}}{}\n", step.line, step.call, step.note.empty() ? 0 : width + 4, step.note);
  }
  return text;
}

std::string explanationText(const ReportedFinding& entry) {
  const Explanation& explanation = entry.explanation;
  const std::optional<CoreId> own = entry.finding.place.core;
  std::string text;
  if (!explanation.steps.empty()) {
    const bool needsHeading = own && (!entry.finding.code.file.empty() || !explanation.otherCores.empty());
    text += needsHeading ? fmt::format("\n  {} of {}:\n", name(*own), printable(entry.reproducer)) : "\n";
    text += listSteps(explanation.steps);
  }
  for (const auto& [core, steps] : explanation.otherCores) {
    text += fmt::format("{}  {}:\n{}", text.empty() ? "\n" : "", name(core), listSteps(steps));
  }
  std::string states;
  for (const CoreId core : kCores) {
    const bool isInMessage = own == core && entry.finding.check == Check::LivenessDeadlock;
    if (!explanation.cores[ordinal(core)].empty() && !isInMessage) {
      states += fmt::format("  {:<6}{}\n", name(core), explanation.cores[ordinal(core)]);
    }
  }
  return states.empty() ? text : text + "\n" + states;
}

std::string consequencesText(const Story& story, const ReportedFinding& lead) {
  std::vector<const Finding*> others;
  others.reserve(story.effects.size() + story.cause->consequences.size());
  for (const ReportedFinding* effect : story.effects) {
    others.push_back(&effect->finding);
  }
  for (const Finding& consequence : story.cause->consequences) {
    others.push_back(&consequence);
  }
  // One stale line or bad offset can be met at every later use. The first few of each check tell the story.
  constexpr int kShownOfOneCheck = 3;
  std::string text;
  std::map<Check, int> counts;
  for (const Finding* other : others) {
    if (other != &lead.finding && ++counts[other->check] <= kShownOfOneCheck) {
      text += fmt::format("Also: {}  {}{}\n", other->check,
                          other->code.line != 0 ? formatLocation(other->code) + "  " : "", other->message);
    }
  }
  for (const auto& [check, count] : counts) {
    text += count > kShownOfOneCheck ? fmt::format("Also: {}  {} more\n", check, count - kShownOfOneCheck) : "";
  }
  return text;
}

}  // namespace

std::vector<Story> storiesOf(const Report& report) {
  std::vector<Story> stories;
  for (const ReportedFinding& entry : report.findings) {
    if (entry.status != Status::New) {
      continue;
    }
    const auto story = std::find_if(stories.begin(), stories.end(), [&](const Story& each) {
      return each.cause->reproducer == entry.reproducer && each.cause->finding.identity() == entry.finding.cause;
    });
    if (story != stories.end()) {
      story->effects.push_back(&entry);
    } else {
      stories.push_back({&entry, {}});
    }
  }
  std::stable_partition(stories.begin(), stories.end(),
                        [](const Story& story) { return story.cause->finding.isError(); });
  return stories;
}

std::string tellStory(const Story& story) {
  const ReportedFinding& lead = leadOf(story);
  const ReportedFinding& cause = *story.cause;
  const SourceLocation where = lead.location();
  std::string text = fmt::format(" {}  {}{}{}\n{}{}\n", lead.finding.check, formatLocation(where),
                                 where.function.empty() ? "" : " in " + where.function,
                                 lead.onChangedLine ? ", on a changed line" : "",
                                 wrapLongLines(lead.finding.message + "\n"), explanationText(lead));
  if (&lead != &cause) {
    text += fmt::format("Cause: {}  {}  {}\n", cause.finding.check, formatLocation(cause.location()),
                        cause.finding.message);
  }
  text += consequencesText(story, lead);
  if (!cause.alsoConcerns.empty()) {
    text += wrapLongLines(fmt::format("The same for: {}.\n", fmt::join(cause.alsoConcerns, "; ")));
  }
  if (const std::optional<Quirk> quirk = lead.finding.quirk ? lead.finding.quirk : cause.finding.quirk) {
    text += fmt::format("Quirk {}\n", describeQuirk(*quirk));
  }
  text += cause.before.empty() ? "" : wrapLongLines(fmt::format("Before the change: {}\n", cause.before));
  const std::string check(name(cause.finding.check));
  text += fmt::format("{}: {}\n", cause.finding.isRule() ? "Rule " + check.substr(check.find('.') + 1) : "Advice",
                      cause.advice());
  text += lead.replay.empty() ? "" : fmt::format("Replay: {}\n", printable(lead.replay));
  return printable(text, LineBreaks::Keep);
}

std::string formatFinding(const ReportedFinding& entry) {
  return (entry.finding.isError() ? "FAIL" : "WARN") + tellStory({&entry, {}});
}

std::string formatLocation(const SourceLocation& location) {
  return printable(location.line > 0 ? fmt::format("{}:{}", location.file, location.line) : location.file);
}

std::string wrapLongLines(std::string_view text) {
  constexpr size_t kWidth = 160;
  std::string wrapped;
  while (!text.empty()) {
    const size_t length = std::min(text.find('\n'), text.size() - 1) + 1;
    const size_t space = length > kWidth ? text.rfind(' ', kWidth - 4) : std::string_view::npos;
    if (space == std::string_view::npos || space < kWidth / 4) {
      wrapped += text.substr(0, length);
      text.remove_prefix(length);
    } else {
      wrapped.append(text.substr(0, space)).append("\n    ");
      text.remove_prefix(space + 1);
    }
  }
  return wrapped;
}

}  // namespace kfcheck
