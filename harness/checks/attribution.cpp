#include "harness/checks/attribution.h"

#include <algorithm>

namespace kfcheck {
namespace {

bool concernsCore(const Finding& finding, CoreId core) {
  const std::vector<Occurrence> occurrences = finding.occurrences();
  return std::any_of(occurrences.begin(), occurrences.end(), [&](const Occurrence& occurrence) {
    return occurrence.core.value_or(CoreId::Aic) == CoreId::Aic || occurrence.core == core;
  });
}

bool canFollow(const Finding& later, const Finding& earlier) {
  if (!earlier.isError() || later.isRule()) {
    return false;
  }
  // Once the caller has left the rules, the protocol promises nothing.
  if (earlier.isRule() || earlier.blame == Blame::Caller) {
    return !later.traits().neverExcused;
  }
  const unsigned follows = later.traits().follows | kBrokenRing;
  const CoreId core = later.place.core.value_or(CoreId::Aic);
  return (earlier.traits().harmsAnyCore & follows) != 0 ||
         ((earlier.traits().harmsOwnCore & follows) != 0 && (core == CoreId::Aic || concernsCore(earlier, core)));
}

/// The first that explains it. One that the caller is to blame for goes before the others.
const Finding* causeOf(const Finding& finding, std::span<const Finding> earlier) {
  const Finding* cause = nullptr;
  for (const Finding& each : earlier) {
    if (canFollow(finding, each) &&
        (cause == nullptr || (cause->blame != Blame::Caller && each.isRule() && each.blame == Blame::Caller))) {
      cause = &each;
    }
  }
  return cause;
}

}  // namespace

void attribute(std::vector<Finding>& findings, const Scenario& scenario, std::span<const Quirk> quirks) {
  if (findings.empty()) {
    return;
  }
  // A race is noticed while the case runs, but it is a rule like the others.
  std::stable_partition(findings.begin(), findings.end(), [](const Finding& finding) { return finding.isRule(); });
  const bool raw = scenario.postsRawMessages();
  for (size_t i = 0; i < findings.size(); ++i) {
    Finding& finding = findings[i];
    if (raw && finding.traits().raw != UnderRawMessages::Error) {
      finding.severity = Severity::Warning;
    }
    if (const Finding* cause = causeOf(finding, std::span(findings).first(i))) {
      finding.cause = cause->cause.empty() ? cause->identity() : cause->cause;
      finding.blame = cause->blame;
      finding.quirk = finding.quirk ? finding.quirk : cause->quirk;
    }
    if (!finding.quirk && !quirks.empty() && !finding.isRule() && finding.blame == Blame::Implementation &&
        !finding.traits().neverExcused) {
      finding.quirk = quirks.front();
    }
  }
}

}  // namespace kfcheck
