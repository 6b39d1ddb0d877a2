// What became of an obligation.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "harness/checks/finding.h"
#include "properties/proofs/solver/audit.h"

namespace kfcheck {

/// In the order of weight: an obligation has the greatest status of its labels.
enum class ProofStatus : uint8_t { Proved, Undecided, Refuted };

using NamedValues = std::vector<std::pair<std::string, std::string>>;

/// The label of what stops an obligation as a whole.
constexpr std::string_view kWholeObligation = "the obligation";
/// Ends the name of the result that stands for a family which does not compile with the headers.
constexpr std::string_view kInterfaceSuffix = ".interface";

/// All the `require`s with one label, or all the places of one kind of undefined behaviour.
struct LabelResult {
  /// None for a lemma.
  Check check = Check::None;
  std::string label;
  ProofStatus status = ProofStatus::Proved;
  /// Why it is undecided.
  std::string reason;

  /// Of a counterexample, as its native run printed them.
  NamedValues values;
  SourceLocation code;
  /// The text of a scenario file, if the obligation has one for the counterexample.
  std::string scenario;
  /// What the native program takes to run the counterexample: the label or hazard to wait for, and the inputs.
  std::string awaited;
  NamedValues inputs;

  /// Whether the obligation states it. The other labels are hazards and steps of the proof, which come and go with
  /// the code.
  bool isRequirement = false;
};

struct ObligationResult {
  std::string name;
  std::string claim;
  /// The build, or 0 for a setting that the obligation does not depend on.
  uint32_t ringSlots = 0;
  uint32_t ratio = 0;
  /// Empty unless the code differs between chips.
  std::string chip;

  std::vector<std::string> assumptions;
  /// The range of each input.
  NamedValues inputs;
  /// Only labels that some input reaches.
  std::vector<LabelResult> labels;
  /// Some label holds only for a few turns of a loop. An assumption says which.
  bool onlyShortLoops = false;
  uint32_t cases = 0;
  /// 0 if the result is from the cache.
  double seconds = 0;
  proof::AuditTally audit;

  [[nodiscard]] ProofStatus status() const;
  [[nodiscard]] const LabelResult* find(std::string_view label) const;
  /// Adds a label for the obligation as a whole.
  void leaveUndecided(std::string reason);
};

std::string_view name(ProofStatus status);

/// For the cache, and between processes.
std::string storeResults(const std::vector<ObligationResult>& results);
/// Nothing if the text is damaged or of another version.
std::optional<std::vector<ObligationResult>> loadResults(std::string_view text);

}  // namespace kfcheck
