#include "harness/checks/findings.h"

#include <algorithm>

namespace kfcheck {

void Findings::add(Finding finding) {
  const auto repeats = [&](const Finding& earlier) {
    return earlier.site == finding.site && earlier.check == finding.check && earlier.subject == finding.subject &&
           earlier.severity >= finding.severity;
  };
  ++complaints_;
  finding.severity = std::min(finding.severity, infoOf(finding.check).severity);
  const auto earlier = std::find_if(findings_.begin(), findings_.end(), repeats);
  if (earlier == findings_.end()) {
    findings_.push_back(std::move(finding));
    return;
  }
  const Occurrence again = firstOccurrenceOf(finding);
  if (again != (earlier->repeats.empty() ? firstOccurrenceOf(*earlier) : earlier->repeats.back())) {
    earlier->repeats.push_back(again);
  }
}

void Findings::add(Place place, Finding finding) {
  finding.place = place;
  add(std::move(finding));
}

}  // namespace kfcheck
