#include "properties/proofs/change.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "properties/proofs/suite.h"
#include "properties/proofs/summary.h"

namespace kfcheck {
namespace {

/// The queue header allows multiples of this, and no other ring size.
constexpr uint32_t kRingSizeUnit = 8;

const ObligationResult* counterpartOf(const ObligationResult& result, const std::vector<ObligationResult>& others) {
  const auto found = std::find_if(others.begin(), others.end(), [&](const ObligationResult& other) {
    return other.name == result.name && other.chip == result.chip && other.ringSlots == result.ringSlots &&
           other.ratio == result.ratio;
  });
  return found != others.end() ? &*found : nullptr;
}

bool refutes(const ObligationResult* result, const std::string& label) {
  const LabelResult* found = result != nullptr ? result->find(label) : nullptr;
  return found != nullptr && found->status == ProofStatus::Refuted;
}

Finding findingOf(const ObligationResult& result, const LabelResult& label) {
  const bool unsupported = result.ringSlots % kRingSizeUnit != 0;
  return {.check = label.check,
          .subject = Subject(fmt::format("{}: {}", result.name, label.label)),
          .message = describeRefutation(result, label),
          .severity = unsupported ? Severity::Warning : infoOf(label.check).severity,
          .code = label.code};
}

/// Runs a counterexample of the new headers on the old ones.
bool oldHeadersPass(const HeaderFiles& before, const ProofSettings& settings, const ObligationResult& result,
                    const LabelResult& label) {
  for (const proof::SuiteEntry& entry : proof::suiteEntries(before, settings.defines, settings.sweep)) {
    if (result.name.starts_with(entry.name + ".") &&
        (!entry.variesWithChip || profile(entry.build.chip).name == result.chip) &&
        (!entry.variesWithRing || entry.build.ringSlots == result.ringSlots) &&
        (!entry.variesWithRatio || entry.build.mixNum == result.ratio)) {
      const proof::SuiteSources sources(before);
      return sources.programFor(entry, settings.sweep).run(result.name, label.awaited, label.inputs).outcome ==
             "passed";
    }
  }
  return false;
}

/// The old headers may refute a label for other inputs than the new ones do, which makes the new refutation a new one.
void dropUnlikeRefutations(ProofOutcome& outcome, const HeaderFiles& before, const ProofSettings& settings) {
  for (ObligationResult& old : outcome.before) {
    const ObligationResult* now = counterpartOf(old, outcome.results);
    std::erase_if(old.labels, [&](const LabelResult& label) {
      if (label.status != ProofStatus::Refuted || !refutes(now, label.label)) {
        return false;
      }
      const LabelResult& counterexample = *now->find(label.label);
      return counterexample.inputs != label.inputs && oldHeadersPass(before, settings, *now, counterexample);
    });
  }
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
        repairs.emplace(finding.subject.key(), finding);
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

std::vector<std::string> lostProofsOf(const ProofOutcome& outcome) {
  std::set<std::string> sentences;
  for (const ObligationResult& old : outcome.before) {
    const ObligationResult* now = counterpartOf(old, outcome.results);
    if (now == nullptr && old.status() == ProofStatus::Proved) {
      sentences.insert(fmt::format("The proofs of {}{} hold for the old code, but do not compile with the new.",
                                   old.name.substr(0, old.name.find('.')),
                                   old.ringSlots != 0 ? fmt::format(" with MAX_MSG_COUNT {}", old.ringSlots) : ""));
    }
    for (const LabelResult& label : old.labels) {
      if (now != nullptr && now->status() == ProofStatus::Proved && label.isRequirement &&
          label.status == ProofStatus::Proved && now->find(label.label) == nullptr) {
        sentences.insert(fmt::format("The proof of {} no longer reaches \"{}\", which it proves for the old code.",
                                     old.name, label.label));
      }
    }
  }
  return {sentences.begin(), sentences.end()};
}

ProofOutcome proveChange(const HeaderFiles& files, ProofSettings settings, const ChangeSettings& change) {
  ProofSettings forOld = settings;
  forOld.smt2.clear();
  forOld.audit = proof::Audit::No;
  const auto compare = [&](std::vector<ObligationResult> results, bool withAllOfOld) {
    ProofOutcome outcome{std::move(results), {}};
    std::set<std::string> refuted;
    for (const ObligationResult& result : outcome.results) {
      if (result.status() == ProofStatus::Refuted && !result.name.ends_with(kInterfaceSuffix)) {
        refuted.insert(result.name);
      }
    }
    forOld.names = withAllOfOld ? settings.names : std::vector(refuted.begin(), refuted.end());
    if (change.before && (withAllOfOld || !refuted.empty())) {
      outcome.before = proveTarget(*change.before, forOld);
      dropUnlikeRefutations(outcome, *change.before, forOld);
    }
    return outcome;
  };

  bool stopped = false;
  if (change.stopsAt) {
    settings.stopAfter = [&](const ObligationResult& result) {
      const std::vector<Refutation> found = refutationsOf(compare({result}, false));
      stopped = std::any_of(found.begin(), found.end(), [&](const Refutation& refutation) {
        return !refutation.known && change.stopsAt(refutation.finding);
      });
      return stopped;
    };
  }
  std::vector<ObligationResult> results = proveTarget(files, settings);
  return compare(std::move(results), change.findRepairs && !stopped);
}

}  // namespace kfcheck
