#include "harness/report/report.h"

#include <fmt/core.h>

#include <algorithm>

namespace kfcheck {

std::string_view name(Status status) { return status == Status::New ? "new" : "known"; }
std::string_view name(Verdict verdict) {
  switch (verdict) {
    case Verdict::Pass:
      return "pass";
    case Verdict::Fail:
      return "fail";
    case Verdict::Undecided:
      break;
  }
  return "undecided";
}
std::string_view name(Severity severity) { return severity == Severity::Error ? "error" : "warning"; }
std::string_view name(Blame blame) { return blame == Blame::Caller ? "caller" : "implementation"; }

SourceLocation ReportedFinding::location() const {
  return !finding.code.file.empty() ? finding.code : SourceLocation{reproducer, finding.place.line, ""};
}

std::string_view ReportedFinding::advice() const {
  return finding.advice.empty() ? infoOf(finding.check).advice : finding.advice;
}

size_t countExecuted(const FileCoverage& lines) {
  return static_cast<size_t>(std::count_if(lines.begin(), lines.end(), [](const auto& line) { return line.second; }));
}

Verdict Report::verdict() const {
  if (std::any_of(findings.begin(), findings.end(), [&](const ReportedFinding& entry) { return fails(entry); })) {
    return Verdict::Fail;
  }
  return undecided.empty() && !interrupted ? Verdict::Pass : Verdict::Undecided;
}

std::vector<std::string> reachedLessOften(const Reach& reach, uint64_t times, std::span<const Op> impossible) {
  std::vector<std::string> gaps;
  for (const CallSpec& spec : callTable()) {
    // No kernel that keeps the rules has a scalar B, and the last four never get as far as the code under test.
    constexpr std::array kNoGap{Op::SetScalarB,  Op::PostRaw, Op::SetLocalWorkspace,
                                Op::PipeBarrier, Op::SetFlag, Op::WaitFlag};
    const auto isAmong = [&](std::span<const Op> ops) {
      return std::find(ops.begin(), ops.end(), spec.op) != ops.end();
    };
    if (reach.calls[ordinal(spec.op)] < times && !isAmong(kNoGap) && !isAmong(impossible)) {
      gaps.push_back(fmt::format("a form of {}", spec.name));
    }
  }
  // The forms of one call lie side by side.
  gaps.erase(std::unique(gaps.begin(), gaps.end()), gaps.end());
  for (size_t function = 0; function < kFunctionCount; ++function) {
    if (reach.messages[function] < times) {
      gaps.emplace_back(name(static_cast<Function>(function)));
    }
  }
  for (size_t corner = 0; corner < kCornerCount; ++corner) {
    if (reach.corners[corner] < times) {
      gaps.emplace_back(name(static_cast<Corner>(corner)));
    }
  }
  return gaps;
}

std::vector<std::string> lostReach(const Reach& before, const Reach& now) {
  constexpr uint64_t kTooOftenForLuck = 8;
  const std::vector<std::string> rareBefore = reachedLessOften(before, kTooOftenForLuck);
  std::vector<std::string> lost = reachedLessOften(now, 1);
  std::erase_if(lost, [&](const std::string& gap) {
    return std::find(rareBefore.begin(), rareBefore.end(), gap) != rareBefore.end();
  });
  return lost;
}

std::string describeQuirk(Quirk quirk) {
  constexpr std::array<std::string_view, ordinal(Quirk::LocalResultMishandled) + 1> kQuirks{
      "",
      "the shipped client writes a scalar B over A's address",
      "the shipped client builds setters that post in the pending message, and so wipes its settings",
      "",
      "the shipped AllocUB finds no room after a wrap if the request is as long as the lap before",
      "the shipped AllocUB cannot tell one release of half the ring from the next",
      "the shipped client's first message carries a mark of 0, not -1",
      "the service never releases the block that Init stages",
      "the service releases the staged inputs of a synchronous Iterate too early, or never",
      "the shipped client leaves parts of its state uninitialised",
      "the shipped client sees a new run only in a tensor for A or B",
      "the shipped client sends only the last SetTail of a run",
      "",
      "the shipped client reserves too little for a copy from UB to TSCM",
      "the shipped client asserts on a result in UB, and copies a result in TSCM as if it lay in GM"};
  return fmt::format("Q{}: {}.", ordinal(quirk), kQuirks[ordinal(quirk)]);
}

}  // namespace kfcheck
