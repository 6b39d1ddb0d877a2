// What each check stands for.
#pragma once

#include <fmt/format.h>

#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "harness/checks/traits.h"

namespace kfcheck {

/// An error can be reached by a caller who keeps the documented rules, or is a rule that a scenario breaks. A warning
/// needs a malformed message or an unsupported setting, or is an advisory rule.
enum class Severity : uint8_t { Warning, Error };

/// The caller must keep to a rule, and the code under test to an invariant.
enum class CheckKind : uint8_t { Invariant, CallRule, TilingRule };

struct CheckInfo {
  Check check = Check::None;
  /// As reports, scenarios and baselines spell it.
  std::string_view id;
  /// What holds when the check passes.
  std::string_view holds;
  /// What to look at, or to change, when it does not.
  std::string_view advice;
  /// The highest that a finding of this check can have.
  Severity severity = Severity::Error;

  // allChecks() fills these in.
  CheckKind kind = CheckKind::Invariant;
  CheckTraits traits{};

  [[nodiscard]] bool isRule() const { return kind != CheckKind::Invariant; }
};

/// In the order of the manual.
std::span<const CheckInfo> allChecks();
const CheckInfo& infoOf(Check check);
inline std::string_view name(Check check) { return infoOf(check).id; }
std::optional<Check> checkNamed(std::string_view id);

// In JSON a check is its id.
template <class Json>
void to_json(Json& json, const Check& check) {
  json = name(check);
}
template <class Json>
void from_json(const Json& json, Check& check) {
  check = checkNamed(json.template get<std::string>()).value_or(Check::None);
}

// The parts of the catalogue.
std::vector<CheckInfo> invariantChecks();
std::vector<CheckInfo> contractChecks();
std::vector<CheckInfo> variantChecks();
std::vector<CheckInfo> tilingChecks();
std::vector<CheckInfo> kernelChecks();

}  // namespace kfcheck

template <>
struct fmt::formatter<kfcheck::Check> : formatter<std::string_view> {
  auto format(kfcheck::Check check, format_context& context) const {
    return formatter<std::string_view>::format(name(check), context);
  }
};
