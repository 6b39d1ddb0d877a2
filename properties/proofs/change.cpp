#include "properties/proofs/change.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "properties/proofs/summary.h"

namespace kfcheck {
namespace {

/// The queue header allows multiples of this, and no other ring size.
constexpr uint32_t kRingSizeUnit = 8;

const ObligationResult* counterpartOf(const ObligationResult& result, const std::vector<ObligationResult>& others) {
  const auto found = std::find_if(others.begin(), others.end(), [&](const ObligationResult& other) {
    return other.name == result.name && other.ringSlots == result.ringSlots && other.ratio == result.ratio;
  });
  return found != others.end() ? &*found : nullptr;
}

bool refutes(const ObligationResult* result, const std::string& label) {
  const LabelResult* found = result != nullptr ? result->find(label) : nullptr;
  return found != nullptr && found->status == ProofStatus::Refuted;
}

Finding findingOf(const ObligationResult& result, const LabelResult& label) {
  const CheckInfo* check = findCheck(label.check);
  const bool unsupported = result.ringSlots % kRingSizeUnit != 0;
  return {.check = label.check,
          .subject = fmt::format("{}: {}", result.name, label.label),
          .message = describeRefutation(result, label),
          .severity = unsupported ? Severity::Warning : (check != nullptr ? check->severity : Severity::Error),
          .code = label.code};
}

}  // namespace

std::vector<Refutation> refutationsOf(const ProofOutcome& outcome) {
  std::vector<Refutation> refutations;
  const auto weight = [](const Refutation& refutation) {
    return std::pair(!refutation.known, refutation.finding.isError());
  };
  for (const ObligationResult& result : outcome.results) {
    for (const LabelResult& label : result.labels) {
      if (label.status != ProofStatus::Refuted) {
        continue;
      }
      Refutation next{findingOf(result, label), refutes(counterpartOf(result, outcome.before), label.label),
                      result.name, result.ringSlots, label.scenario};
      const auto same = std::find_if(refutations.begin(), refutations.end(), [&](const Refutation& earlier) {
        return earlier.finding.subject == next.finding.subject;
      });
      if (same == refutations.end()) {
        refutations.push_back(std::move(next));
      } else if (weight(next) > weight(*same)) {
        *same = std::move(next);
      }
    }
  }
  return refutations;
}

std::vector<Finding> repairsOf(const ProofOutcome& outcome) {
  std::map<std::string, Finding> repairs;
  for (const ObligationResult& old : outcome.before) {
    const ObligationResult* now = counterpartOf(old, outcome.results);
    for (const LabelResult& label : old.labels) {
      const LabelResult* same = now != nullptr ? now->find(label.label) : nullptr;
      if (label.status == ProofStatus::Refuted && same != nullptr && same->status == ProofStatus::Proved) {
        const Finding finding = findingOf(old, label);
        repairs.emplace(finding.subject, finding);
      }
    }
  }
  std::vector<Finding> findings;
  findings.reserve(repairs.size());
  for (const auto& [subject, finding] : repairs) {
    findings.push_back(finding);
  }
  return findings;
}

ProofOutcome proveChange(const HeaderFiles& files, ProofSettings settings, const ChangeSettings& change) {
  ProofSettings forOld = settings;
  forOld.smt2.clear();
  const auto proveOld = [&](const std::vector<ObligationResult>& results) -> std::vector<ObligationResult> {
    std::set<std::string> refuted;
    for (const ObligationResult& result : results) {
      if (result.status() == ProofStatus::Refuted && !result.name.ends_with(kInterfaceSuffix)) {
        refuted.insert(result.name);
      }
    }
    forOld.names.assign(refuted.begin(), refuted.end());
    return change.before && !refuted.empty() ? proveTarget(*change.before, forOld) : std::vector<ObligationResult>();
  };

  bool stopped = false;
  if (change.stopsAt) {
    settings.stopAfter = [&](const ObligationResult& result) {
      const std::vector<Refutation> found = refutationsOf({{result}, proveOld({result})});
      return stopped = std::any_of(found.begin(), found.end(), [&](const Refutation& refutation) {
               return !refutation.known && change.stopsAt(refutation.finding);
             });
    };
  }
  ProofOutcome outcome{proveTarget(files, settings), {}};
  forOld.names = settings.names;
  outcome.before =
      change.before && change.findRepairs && !stopped ? proveTarget(*change.before, forOld) : proveOld(outcome.results);
  return outcome;
}

}  // namespace kfcheck
