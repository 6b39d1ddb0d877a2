#pragma once

#include "harness/sim/runner.h"

namespace kfcheck {

/// What led up to a finding, and where it left the cores.
struct Explanation {
  struct Step {
    int line = 0;
    std::string call;
    /// What became of it.
    std::string note;
  };

  /// The last calls of the core concerned, up to the one that the finding is about.
  std::vector<Step> steps;
  /// The last calls of each other vector core that may have a part in it.
  std::vector<std::pair<CoreId, std::vector<Step>>> otherCores;
  /// By core. Empty if the kernel finished.
  std::array<std::string, kCoreCount> cores;
};

/// Keeps what a run leaves behind, to explain its findings afterwards.
class Witness : public Spectator {
 public:
  void end(const Watched& watched, Checkers& checkers) override;
  [[nodiscard]] Explanation explain(const Case& prepared, const Finding& finding) const;

 private:
  [[nodiscard]] std::vector<Explanation::Step> stepsUpTo(const Case& prepared, CoreId core, size_t lastCall,
                                                         size_t most) const;
  [[nodiscard]] std::string noteOn(CoreId core, const Call& call, const Effect& effect) const;

  std::array<std::vector<CallRecord>, kMaxVectorCores> records_;
  /// Whether the core was in the middle of its last call.
  std::array<bool, kMaxVectorCores> stuck_{};
  std::array<std::string, kCoreCount> cores_;
  bool halted_ = false;
};

}  // namespace kfcheck
