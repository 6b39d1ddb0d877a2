// One scenario under several schedules: what `kfcheck run` does with a file.
#pragma once

#include "harness/report/report.h"

namespace kfcheck {

struct TrialOptions {
  /// For the data, unless the scenario has its own, and for the schedules, unless it pins one.
  uint64_t seed = 1;
  /// By default, as many as fit in about a second, by a fixed count of work.
  std::optional<int64_t> schedules;
  /// Sees the first schedule that gives an error, or else the first of all, in a run of its own.
  Spectator* spectator = nullptr;
};

struct Trial {
  /// The union over the schedules. Each names the scenario's file as its reproducer.
  std::vector<ReportedFinding> findings;
  int64_t schedules = 0;
  /// The one that the spectator would see.
  Schedule telling;
  /// For the notes of the report.
  std::vector<std::string> notes;

  [[nodiscard]] bool found(Check check) const;
  /// By its id, as in a scenario's `expect`.
  [[nodiscard]] bool found(std::string_view id) const { return found(checkNamed(id).value_or(Check::None)); }
  [[nodiscard]] bool passed() const;
};

/// Throws InputError. A target that is broken gives a finding.
Trial runTrial(Runner& runner, const Scenario& scenario, const TrialOptions& options = {});

}  // namespace kfcheck
