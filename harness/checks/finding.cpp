#include "harness/checks/finding.h"

#include <functional>

namespace kfcheck {

std::vector<Occurrence> Finding::occurrences() const {
  std::vector<Occurrence> all{firstOccurrenceOf(*this)};
  all.insert(all.end(), repeats.begin(), repeats.end());
  return all;
}

Occurrence firstOccurrenceOf(const Finding& finding) {
  return {finding.place.core, finding.place.call, std::hash<std::string>()(finding.message)};
}

bool haveOneCause(const Finding& left, const Finding& right) {
  if (left.check != right.check || left.generalSubject() != right.generalSubject()) {
    return false;
  }
  const bool sameFunction = left.code.function == right.code.function;
  switch (left.traits().grouping) {
    case Grouping::ByLayout:
      // The subject of a proof names no operand in this way, and is tied to its function as others are.
      return sameFunction || left.generalSubject() != left.subject;
    case Grouping::BySetting:
      return sameFunction || left.subject == right.subject;
    case Grouping::ByLine:
      break;
  }
  return sameFunction;
}

}  // namespace kfcheck
