#include "harness/checks/finding.h"

#include <functional>

namespace kfcheck {
namespace {

/// "setting, message, object" becomes "setting, object".
std::string withoutMessageKind(std::string subject) {
  const size_t first = subject.find(", ");
  return first == std::string::npos ? subject : subject.erase(first, subject.find(", ", first + 1) - first);
}

/// "operand, layout" becomes ", layout".
std::string_view withoutOperand(std::string_view subject) {
  const size_t comma = subject.find(", ");
  return comma == std::string_view::npos ? subject : subject.substr(comma);
}

}  // namespace

bool Finding::isRule() const {
  const CheckInfo* info = findCheck(check);
  return info != nullptr && info->isRule;
}

const CheckTraits& Finding::traits() const {
  static constexpr CheckTraits kDefaults;
  const CheckInfo* info = findCheck(check);
  return info != nullptr ? info->traits : kDefaults;
}

std::vector<Occurrence> Finding::occurrences() const {
  std::vector<Occurrence> all{firstOccurrenceOf(*this)};
  all.insert(all.end(), repeats.begin(), repeats.end());
  return all;
}

Occurrence firstOccurrenceOf(const Finding& finding) {
  return {finding.place.core, finding.place.call, std::hash<std::string>()(finding.message)};
}

std::string generalSubjectOf(const Finding& finding) {
  switch (finding.traits().grouping) {
    case Grouping::ByLayout:
      return std::string(withoutOperand(finding.subject));
    case Grouping::BySetting:
      return withoutMessageKind(finding.subject);
    case Grouping::ByLine:
      break;
  }
  return finding.subject;
}

bool haveOneCause(const Finding& left, const Finding& right) {
  if (left.check != right.check || generalSubjectOf(left) != generalSubjectOf(right)) {
    return false;
  }
  const bool sameFunction = left.code.function == right.code.function;
  switch (left.traits().grouping) {
    case Grouping::ByLayout:
      // The subject of a proof names no operand in this way, and is tied to its function as others are.
      return sameFunction || generalSubjectOf(left) != left.subject;
    case Grouping::BySetting:
      return sameFunction || left.subject == right.subject;
    case Grouping::ByLine:
      break;
  }
  return sameFunction;
}

}  // namespace kfcheck
