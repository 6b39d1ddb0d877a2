#pragma once

#include <fmt/core.h>

#include "harness/checks/findings.h"
#include "harness/reference/plan.h"
#include "harness/support/input_error.h"

namespace kfcheck {

/// What every group of rules works from, and writes to.
struct RuleBook {
  const Scenario& scenario;
  const Plan& plan;
  const TransportLimits& limits;
  Findings findings;
  /// The call, or the line of the object, that is being judged.
  Place place;

  /// `subject` tells the clauses of a rule apart.
  void report(Severity severity, Check rule, Subject subject, std::string message, std::string advice = {}) {
    findings.add(place, {.check = rule,
                         .subject = std::move(subject),
                         .message = std::move(message),
                         .advice = std::move(advice),
                         .severity = severity,
                         .blame = Blame::Caller});
  }
  void broken(Check rule, Subject subject, std::string message, std::string advice = {}) {
    report(Severity::Error, rule, std::move(subject), std::move(message), std::move(advice));
  }
  void warn(Check rule, Subject subject, std::string message, std::string advice = {}) {
    report(Severity::Warning, rule, std::move(subject), std::move(message), std::move(advice));
  }
  /// What kfcheck cannot model is not the caller's fault, so it is no finding.
  [[noreturn]] void refuse(std::string_view what) const {
    throw InputError(scenario.file, place.line, fmt::format("{} is real, but is not modelled", what));
  }
  /// The rule is in no manual. It exists to avoid a fault of the shipped code.
  void meetsShippedFault(std::optional<Quirk> quirk, Check rule, Subject subject, std::string message,
                         Severity severity = Severity::Error) {
    findings.add(place, {.check = rule,
                         .subject = std::move(subject),
                         .message = std::move(message),
                         .severity = severity,
                         .quirk = quirk});
  }

  [[nodiscard]] bool shipped() const { return scenario.client == ClientKind::Shipped; }
  [[nodiscard]] CoreId core() const { return *place.core; }
  [[nodiscard]] const std::string& nameOf(InstanceId object) const { return scenario.object(object).name; }
  [[nodiscard]] const Signature& typesOf(const Call& call) const { return scenario.object(call.object).signature; }
  /// Whether either core ever calls the setter on the object.
  [[nodiscard]] bool everSets(InstanceId object, Setter setter) const {
    const auto& byCore = plan.settersUsed[ordinal(object)];
    return (byCore[0] | byCore[1])[ordinal(setter)];
  }
  /// "mm.Iterate"
  [[nodiscard]] std::string nameOf(const Call& call) const {
    return specOf(call.op).onObject() ? fmt::format("{}.{}", nameOf(call.object), specOf(call.op).name)
                                      : std::string(specOf(call.op).name);
  }
};

/// An error needs a consequence: an assertion, a hang, an overrun or a wrong result. Without one it is a warning.
constexpr Severity errorIf(bool hasConsequence) { return hasConsequence ? Severity::Error : Severity::Warning; }

}  // namespace kfcheck
