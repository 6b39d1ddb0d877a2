#include "harness/kernel/host/kernel_outcome.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>
#include <sstream>

namespace kfcheck {

template <class Archive>
std::string save_minimal(const Archive& /*archive*/, const Subject& subject) {
  return subject.key();
}

template <class Archive>
void load_minimal(const Archive& /*archive*/, Subject& subject, const std::string& key) {
  subject = Subject(key);
}

template <class Archive>
void serialize(Archive& archive, Finding& finding) {
  archive(finding.check, finding.subject, finding.message, finding.advice, finding.severity, finding.blame,
          finding.code.file, finding.code.line, finding.code.function, finding.place.core, finding.cause);
}

template <class Archive>
void serialize(Archive& archive, Moment& moment) {
  archive(moment.kind, moment.core, moment.label, moment.line, moment.end, moment.causes);
}

}  // namespace kfcheck

namespace kfcheck::kernel {

template <class Archive>
void serialize(Archive& archive, KernelOutcome& outcome) {
  archive(outcome.findings, outcome.undecided, outcome.notes, outcome.summaries, outcome.launches, outcome.schedules,
          outcome.products.compared, outcome.products.unchecked, outcome.failedCalls, outcome.matchedGolden,
          outcome.timeline.moments, outcome.coverage, outcome.neededMixNum, outcome.inputError, outcome.isComplete);
}

bool KernelOutcome::hasError() const {
  return std::any_of(findings.begin(), findings.end(), std::mem_fn(&Finding::isError));
}

void KernelOutcome::add(Finding finding) {
  const auto isSame = [&](const Finding& other) {
    return other.identity() == finding.identity() && other.code.file == finding.code.file &&
           other.code.line == finding.code.line;
  };
  finding.blame = Blame::Caller;
  if (const auto same = std::find_if(findings.begin(), findings.end(), isSame); same == findings.end()) {
    findings.push_back(std::move(finding));
  } else if (finding.severity > same->severity) {
    *same = std::move(finding);
  }
}

std::string saveOutcome(const KernelOutcome& outcome) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive{stream}(outcome);
  return stream.str();
}

KernelOutcome loadOutcome(std::string_view saved) {
  std::istringstream stream{std::string(saved)};
  KernelOutcome outcome;
  cereal::BinaryInputArchive{stream}(outcome);
  return outcome;
}

}  // namespace kfcheck::kernel
