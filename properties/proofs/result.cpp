#include "properties/proofs/result.h"

#include <algorithm>
#include <nlohmann/json.hpp>

namespace kfcheck {
namespace {

constexpr int kResultsVersion = 2;

}  // namespace

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(LabelResult, check, label, status, reason, values, code.file, code.line,
                                   code.function, scenario, awaited, inputs, isRequirement)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(ObligationResult, name, claim, ringSlots, ratio, chip, assumptions, inputs, labels,
                                   onlyShortLoops, cases, seconds, audit.confirmed, audit.open, audit.contradicted)

ProofStatus ObligationResult::status() const {
  ProofStatus worst = ProofStatus::Proved;
  for (const LabelResult& label : labels) {
    worst = std::max(worst, label.status);
  }
  return worst;
}

const LabelResult* ObligationResult::find(std::string_view label) const {
  const auto found =
      std::find_if(labels.begin(), labels.end(), [&](const LabelResult& result) { return result.label == label; });
  return found != labels.end() ? &*found : nullptr;
}

void ObligationResult::leaveUndecided(std::string reason) {
  labels.push_back(
      {.label = std::string(kWholeObligation), .status = ProofStatus::Undecided, .reason = std::move(reason)});
}

std::string_view name(ProofStatus status) { return std::array{"proved", "undecided", "refuted"}[ordinal(status)]; }

std::string storeResults(const std::vector<ObligationResult>& results) {
  return nlohmann::json{{"version", kResultsVersion}, {"results", results}}.dump(
      -1, ' ', false, nlohmann::json::error_handler_t::replace);
}

std::optional<std::vector<ObligationResult>> loadResults(std::string_view text) {
  try {
    const nlohmann::json stored = nlohmann::json::parse(text);
    if (stored.at("version") == kResultsVersion) {
      return stored.at("results").get<std::vector<ObligationResult>>();
    }
    return std::nullopt;
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace kfcheck
