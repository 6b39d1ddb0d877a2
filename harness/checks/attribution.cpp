#include "harness/checks/attribution.h"

#include <algorithm>

namespace kfcheck {
namespace {

bool startsWithAny(const Finding& finding, std::initializer_list<std::string_view> prefixes) {
  return std::any_of(prefixes.begin(), prefixes.end(),
                     [&](std::string_view prefix) { return finding.check.starts_with(prefix); });
}

/// No message, however malformed, excuses these.
bool concernsTheRing(const Finding& finding) {
  return startsWithAny(finding, {"workspace.", "queue."}) &&
         !startsWithAny(finding, {"queue.refused", "queue.unknown-accepted", "queue.turn-order"});
}

}  // namespace

void attribute(std::vector<Finding>& findings, const Scenario& scenario, std::span<const Quirk> quirks) {
  if (findings.empty()) {
    return;
  }
  // A race is noticed while the case runs, but it is a rule like the others.
  std::stable_partition(findings.begin(), findings.end(), [](const Finding& finding) { return finding.isRule(); });
  const bool raw = scenario.postsRawMessages();
  const Finding* first = nullptr;
  for (Finding& finding : findings) {
    if (raw && !concernsTheRing(finding)) {
      finding.severity = Severity::Warning;
    }
    // A broken rule explains what goes wrong in the protocol, but not a cache that is handled wrongly.
    const bool independent =
        finding.isRule() || (first != nullptr && first->isRule() && finding.check.starts_with("cache."));
    if (first != nullptr && !independent) {
      finding.cause = first->identity();
      finding.blame = first->blame;
      finding.quirk = finding.quirk ? finding.quirk : first->quirk;
    }
    if (!finding.quirk && !quirks.empty() && !independent && finding.blame == Blame::Implementation &&
        !finding.check.starts_with("cache.")) {
      finding.quirk = quirks.front();
    }
    if (finding.isError() &&
        (first == nullptr || (finding.isRule() && first->blame != Blame::Caller && finding.blame == Blame::Caller))) {
      first = &finding;
    }
  }
}

}  // namespace kfcheck
