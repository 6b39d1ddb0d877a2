#pragma once

#include <fmt/core.h>

#include "harness/checks/findings.h"
#include "harness/reference/plan.h"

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
  void broken(const char* rule, std::string subject, std::string message, std::string advice = {}) {
    findings.add(place,
                 {rule, std::move(subject), std::move(message), std::move(advice), Severity::Error, Blame::Caller});
  }
  /// The rule is broken by its letter, in a way that cannot change a result.
  void bent(const char* rule, std::string subject, std::string message) {
    findings.add(place, {rule, std::move(subject), std::move(message), {}, Severity::Warning, Blame::Caller});
  }
  /// The rule is in no manual. It exists to avoid a fault of the shipped code.
  void tripsOver(std::optional<Quirk> quirk, const char* rule, std::string subject, std::string message,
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
  /// "mm.Iterate"
  [[nodiscard]] std::string nameOf(const Call& call) const {
    return specOf(call.op).onObject() ? fmt::format("{}.{}", nameOf(call.object), specOf(call.op).name)
                                      : std::string(specOf(call.op).name);
  }
};

constexpr bool isSetter(Op op) { return op <= Op::SetWorkspace; }
constexpr bool isTileFetch(Op op) { return op >= Op::GetTensorC && op <= Op::AsyncGetTensorC; }
constexpr bool isBatchFetch(Op op) { return op == Op::GetBatchTensorC || op == Op::GetBatchTensorCInWorkspace; }
constexpr bool isBatchRun(Op op) { return op == Op::IterateBatch || op == Op::IterateNBatch; }
constexpr bool isIterateCall(Op op) { return op == Op::Iterate || op == Op::IterateAll || isBatchRun(op); }

}  // namespace kfcheck
