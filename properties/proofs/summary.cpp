#include "properties/proofs/summary.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>

namespace kfcheck {
namespace {

/// An offset that wrapped reads better as the negative number that it is.
std::string readable(const std::string& value) {
  const uint64_t number = std::strtoull(value.c_str(), nullptr, 10);
  return number > INT64_MAX ? std::to_string(static_cast<int64_t>(number)) : value;
}

std::string buildOf(const ObligationResult& result) {
  const std::string chip = result.chip.empty() ? "" : " on chip " + result.chip;
  return result.ringSlots == 0 ? chip
                               : fmt::format("{} with MAX_MSG_COUNT {}{}", chip, result.ringSlots,
                                             result.ratio == 1 ? " and ratio 1" : "");
}

ProofStatus worstOf(std::span<const ObligationResult> results) {
  ProofStatus worst = ProofStatus::Proved;
  for (const ObligationResult& result : results) {
    worst = std::max(worst, result.status());
  }
  return worst;
}

std::string statusByRingSize(std::span<const ObligationResult> builds) {
  std::map<uint32_t, ProofStatus> bySize;
  for (const ObligationResult& build : builds) {
    bySize[build.ringSlots] = std::max(bySize[build.ringSlots], build.status());
  }
  std::map<ProofStatus, std::vector<uint32_t>> sizes;
  for (const auto& [slots, status] : bySize) {
    sizes[status].push_back(slots);
  }
  std::vector<std::string> parts;
  parts.reserve(sizes.size());
  for (const auto& [status, slots] : sizes) {
    parts.push_back(
        fmt::format("{} for {}{}", name(status), parts.empty() ? "MAX_MSG_COUNT " : "", fmt::join(slots, ", ")));
  }
  return fmt::format("{}", fmt::join(parts, "; "));
}

}  // namespace

std::string describeRefutation(const ObligationResult& result, const LabelResult& label) {
  constexpr size_t kFewValues = 20;
  const bool skipsOnes = label.values.size() > kFewValues;
  std::vector<std::string> values;
  std::string outcome;
  for (const auto& [name, value] : label.values) {
    if (name == "got" || name == "expected") {
      outcome += fmt::format("{} {}", name == "got" ? ": got" : ", expected", readable(value));
    } else if (!skipsOnes || value != "1") {
      values.push_back(fmt::format("{} = {}", name, readable(value)));
    }
  }
  return fmt::format("{} refutes \"{}\"{}{}{}{}.", result.name, label.label, outcome, values.empty() ? "" : ", for ",
                     fmt::join(values, ", "), skipsOnes ? ", and 1 for the rest" : "");
}

std::string describeObligation(std::span<const ObligationResult> builds, bool inFull) {
  const ObligationResult& worst = *std::find_if(
      builds.begin(), builds.end(), [&](const ObligationResult& build) { return build.status() == worstOf(builds); });
  std::string text = worst.ringSlots != 0 ? statusByRingSize(builds) : std::string(name(worst.status()));
  if (!inFull) {
    return worst.assumptions.empty() || worst.status() != ProofStatus::Proved
               ? text
               : fmt::format("{}, given that {}", text, fmt::join(worst.assumptions, "; "));
  }
  text += fmt::format("\n    claim      {}", worst.claim);
  for (const LabelResult& label : worst.labels) {
    text += fmt::format("\n    {:<11}{}", name(label.status), label.label);
  }
  for (const std::string& assumption : worst.assumptions) {
    text += fmt::format("\n    given      {}", assumption);
  }
  for (const auto& [input, range] : worst.inputs) {
    text += fmt::format("\n    for any    {} from {}", input, range);
  }
  return text + fmt::format("\n    cases      {}{}", worst.cases, buildOf(worst));
}

std::vector<std::string> describeUndecided(std::span<const ObligationResult> results) {
  std::vector<std::string> sentences;
  for (const ObligationResult& result : results) {
    for (const LabelResult& label : result.labels) {
      // A lemma that fails beside a refutation has nothing to add.
      if (label.status == ProofStatus::Undecided &&
          !(label.check == Check::None && result.status() == ProofStatus::Refuted && label.label != kWholeObligation)) {
        const std::string where = label.code.line != 0 ? fmt::format(" ({}:{})", label.code.file, label.code.line) : "";
        const std::string what = label.label == kWholeObligation ? "" : fmt::format(", \"{}\"", label.label);
        sentences.push_back(
            fmt::format("The proof of {}{}{}{}: {}.", result.name, buildOf(result), what, where, label.reason));
      }
    }
  }
  return sentences;
}

std::string describeTally(std::span<const ObligationResult> results) {
  std::map<ProofStatus, size_t> counts;
  std::string caveats;
  proof::AuditTally audit;
  for (const ObligationResult& result : results) {
    audit += result.audit;
  }
  if (const uint64_t lemmas = audit.confirmed + audit.open + audit.contradicted; lemmas != 0) {
    caveats = fmt::format("; of {} audited lemmas Z3 confirms {}, leaves {} open and contradicts {}", lemmas,
                          audit.confirmed, audit.open, audit.contradicted);
  }
  for (const auto builds : byObligation(results)) {
    ++counts[worstOf(builds)];
    caveats += builds.front().onlyShortLoops ? fmt::format("; {} only for short loops", builds.front().name) : "";
  }
  return fmt::format("{} proved, {} refuted, {} undecided{}", counts[ProofStatus::Proved], counts[ProofStatus::Refuted],
                     counts[ProofStatus::Undecided], caveats);
}

std::vector<std::span<const ObligationResult>> byObligation(std::span<const ObligationResult> results) {
  std::vector<std::span<const ObligationResult>> runs;
  for (size_t first = 0, next = 1; first < results.size(); ++next) {
    if (next == results.size() || results[next].name != results[first].name) {
      runs.push_back(results.subspan(first, next - first));
      first = next;
    }
  }
  return runs;
}

}  // namespace kfcheck
