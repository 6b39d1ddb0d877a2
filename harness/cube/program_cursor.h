#pragma once

#include "harness/scenario/scenario.h"

namespace kfcheck {

/// A statement that is no loop, in one turn of the loops round it.
struct ProgramStep {
  const CubeStatement* statement = nullptr;
  std::vector<int64_t> indices;

  /// Throws InputError.
  [[nodiscard]] int64_t valueOf(const Expr& expr, const std::string& file) const;
};

/// Unrolls one core's program, a step at a time, so that several cores can take turns.
class ProgramCursor {
 public:
  ProgramCursor(const Scenario& scenario, CoreId core);

  /// Nothing at the end. Throws InputError past the limit on steps.
  std::optional<ProgramStep> next();

 private:
  struct Frame {
    const std::vector<CubeStatement>* block = nullptr;
    size_t position = 0;
    /// Null for the program itself.
    const CubeStatement* loop = nullptr;
    int64_t index = 0;
    int64_t end = 0;
  };

  [[nodiscard]] ProgramStep stepAt(const CubeStatement& statement) const;
  void count(int line);

  const std::string& file_;
  std::vector<Frame> frames_;
  int64_t steps_ = 0;
};

}  // namespace kfcheck
