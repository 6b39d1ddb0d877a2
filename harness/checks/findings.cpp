#include "harness/checks/findings.h"

#include <algorithm>
#include <stdexcept>

namespace kfcheck {

void Findings::add(Finding finding) {
  const auto repeats = [&](const Finding& earlier) {
    return earlier.site == finding.site && earlier.check == finding.check && earlier.subject == finding.subject &&
           earlier.severity >= finding.severity;
  };
  const CheckInfo* check = findCheck(finding.check);
  if (check == nullptr) {
    throw std::logic_error("the catalogue lacks " + finding.check);
  }
  ++complaints_;
  finding.severity = std::min(finding.severity, check->severity);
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
