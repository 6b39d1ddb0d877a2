#include "harness/report/summaries.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>

namespace kfcheck {
namespace {

std::string joinFirst(const std::vector<std::string>& items, size_t most) {
  const size_t shown = std::min(most, items.size());
  return fmt::format("{}{}", fmt::join(std::span(items).first(shown), ", "),
                     shown < items.size() ? fmt::format(" and {} more", items.size() - shown) : "");
}

/// "3, 7-9" for 3, 7, 8 and 9.
std::string lineRanges(const std::vector<int>& lines) {
  std::vector<std::string> ranges;
  for (size_t first = 0, next = 1; first < lines.size(); ++next) {
    if (next == lines.size() || lines[next] != lines[next - 1] + 1) {
      ranges.push_back(next - first == 1 ? std::to_string(lines[first])
                                         : fmt::format("{}-{}", lines[first], lines[next - 1]));
      first = next;
    }
  }
  return joinFirst(ranges, 12);
}

}  // namespace

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::vector<std::string> describeSources(const SourceSummary& sources) {
  std::vector<std::string> named;
  for (const std::string& file : sources.testedProtocol) {
    const auto lines = sources.coverage.find(file);
    named.push_back(std::filesystem::path(file).filename().string());
    if (lines != sources.coverage.end()) {
      named.back() += fmt::format(" ({} of {} lines)", countExecuted(lines->second), lines->second.size());
    }
  }
  if (const size_t others = sources.tested.size() - sources.testedProtocol.size(); others != 0) {
    named.push_back(counted(others, named.empty() ? "file" : "other file"));
  }
  std::vector<std::string> sentences;
  if (!named.empty()) {
    sentences.push_back(fmt::format("tested: {}", fmt::join(named, ", ")));
  }
  if (!sources.stoodIn.empty()) {
    sentences.push_back("stood in for: " + joinFirst(sources.stoodIn, 6));
  }
  return sentences;
}

std::string describeResults(const Reach& reach) {
  return reach.resultsCompared + reach.resultsNotFollowed == 0
             ? ""
             : fmt::format("{} compared with the reference, {} that it could not follow",
                           counted(reach.resultsCompared, "result"), reach.resultsNotFollowed);
}

std::vector<std::string> warningsOf(const Report& report) {
  std::vector<std::string> warnings = report.notes;
  if (!report.comparison) {
    return warnings;
  }
  std::map<std::pair<std::string, bool>, std::vector<int>> byFile;
  for (const UnexecutedChange& change : report.comparison->unexecutedChanges) {
    byFile[{change.file, change.compiled}].push_back(change.line);
  }
  for (const auto& [key, lines] : byFile) {
    warnings.push_back(fmt::format("Changed lines that {}: {}:{}",
                                   key.second ? "no case executed" : "were never compiled", key.first,
                                   lineRanges(lines)));
  }
  return warnings;
}

const ReportedFinding& CauseGroup::example() const {
  const auto withCalls = std::find_if(members.begin(), members.end(),
                                      [](const ReportedFinding* each) { return !each->explanation.steps.empty(); });
  return withCalls != members.end() ? **withCalls : *members.front();
}

std::string CauseGroup::subjects() const {
  constexpr size_t kWidth = 56;
  const ReportedFinding& first = example();
  std::string text = first.finding.subject.key();
  size_t omitted = 0;
  for (const ReportedFinding* member : members) {
    const std::string& subject = member->finding.subject.key();
    omitted += member->alsoConcerns.size();
    if (member != &first && text.size() + subject.size() > kWidth) {
      ++omitted;
    } else if (member != &first) {
      text += "; " + subject;
    }
  }
  return omitted == 0 ? text : fmt::format("{} (+{})", text, omitted);
}

std::vector<CauseGroup> causeGroupsOf(const Report& report) {
  std::vector<CauseGroup> groups;
  for (const ReportedFinding& entry : report.findings) {
    if (entry.status != Status::New) {
      continue;
    }
    const auto group = std::find_if(groups.begin(), groups.end(), [&](const CauseGroup& each) {
      const Finding& first = each.members.front()->finding;
      return first.check == entry.finding.check && first.severity == entry.finding.severity &&
             first.code.function == entry.finding.code.function && first.code.file == entry.finding.code.file;
    });
    (group != groups.end() ? *group : groups.emplace_back()).members.push_back(&entry);
  }
  const auto weight = [](const CauseGroup& group) {
    const ReportedFinding& example = group.example();
    return std::tuple(example.finding.isError(), example.onChangedLine, !example.explanation.steps.empty(),
                      example.finding.code.line != 0);
  };
  std::stable_sort(groups.begin(), groups.end(),
                   [&](const CauseGroup& left, const CauseGroup& right) { return weight(left) > weight(right); });
  return groups;
}

}  // namespace kfcheck
