#include "harness/checks/subject.h"

namespace kfcheck {
namespace {

constexpr std::string_view kSeparator = ", ";

}  // namespace

Subject Subject::ofOperand(std::string_view operand, std::string_view layout, bool isPadded) {
  return Subject(fmt::format("{}{}{}{}", operand, kSeparator, layout, isPadded ? ", padded" : ""));
}

Subject Subject::ofSetting(std::string_view setting, std::string_view message, bool onSharedObject) {
  return Subject(fmt::format("{}{}{}{}", setting, kSeparator, message, onSharedObject ? ", shared" : ""));
}

// It works on the key, which is all that a baseline has.
Subject Subject::general(Grouping grouping) const {
  const size_t first = key_.find(kSeparator);
  if (first == std::string::npos) {
    return *this;
  }
  switch (grouping) {
    case Grouping::ByLayout:
      return Subject(key_.substr(first));
    case Grouping::BySetting:
      return Subject(std::string(key_).erase(first, key_.find(kSeparator, first + 1) - first));
    case Grouping::ByLine:
      break;
  }
  return *this;
}

}  // namespace kfcheck
