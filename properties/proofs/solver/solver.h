// The one door to Z3.
#pragma once

#include <memory>

#include "properties/proofs/solver/answer.h"
#include "properties/proofs/solver/audit.h"

namespace kfcheck::proof {

/// Its work is limited by a count of steps and not by the clock, so its answers are the same on every machine.
class Solver {
 public:
  explicit Solver(const Terms& terms, Audit audit = Audit::No);
  ~Solver();

  /// Whether any of the events can happen. A witness has been checked by evaluation.
  Answer ask(std::span<const Question> questions, const QuerySink& sink = {});
  /// Gives up sooner.
  bool isPlainlyImpossible(Question question);
  [[nodiscard]] const AuditTally& audited() const;

 private:
  struct Encodings;
  std::unique_ptr<Encodings> encodings_;
};

}  // namespace kfcheck::proof
