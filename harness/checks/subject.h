#pragma once

#include <fmt/format.h>

#include <string>
#include <string_view>

#include "harness/checks/traits.h"

namespace kfcheck {

/// What a finding concerns: a field, an operand, a layout, a kind of message.
///
/// Users' baselines hold its key. So a key is never reworded, and has no number that varies between cases.
class Subject {
 public:
  Subject() = default;
  /// A word of the check's own.
  Subject(const char* word) : key_(word) {}
  /// From names that a table has, or that the code under test has.
  explicit Subject(std::string_view key) : key_(key) {}

  /// For a check with Grouping::ByLayout.
  static Subject ofOperand(std::string_view operand, std::string_view layout, bool isPadded);
  /// For a check with Grouping::BySetting.
  static Subject ofSetting(std::string_view setting, std::string_view message, bool onSharedObject);

  [[nodiscard]] const std::string& key() const { return key_; }
  /// Without the operand or the message under which one cause shows in several forms.
  [[nodiscard]] Subject general(Grouping grouping) const;

  auto operator<=>(const Subject&) const = default;

 private:
  std::string key_;
};

template <class Json>
void to_json(Json& json, const Subject& subject) {
  json = subject.key();
}

}  // namespace kfcheck

template <>
struct fmt::formatter<kfcheck::Subject> : formatter<std::string_view> {
  auto format(const kfcheck::Subject& subject, format_context& context) const {
    return formatter<std::string_view>::format(subject.key(), context);
  }
};
