// The one runner: files, generators, fuzzers and the explorer all have their scenarios executed and judged here.
#pragma once

#include <map>
#include "harness/cube/cube_runner.h"
#include "harness/sim/simulator.h"
#include "harness/sim/target.h"

namespace kfcheck {

/// A scenario with all that is the same in each of its schedules.
struct Case {
  const Scenario& scenario;
  Build build;
  Plan plan;
  /// The broken rules.
  std::vector<Finding> rules;
  /// If not, a broken rule keeps it from running on the target at all.
  bool compiles = true;

  [[nodiscard]] bool keepsTheRules() const;
};

/// Sees a run from inside, for reports and searches.
class Spectator {
 public:
  virtual ~Spectator() = default;
  /// Before any core runs. The time to connect to signals.
  virtual void begin(const Watched& /*watched*/, Checkers& /*checkers*/) {}
  /// After the last check, with the cores still where they stopped.
  virtual void end(const Watched& /*watched*/, Checkers& /*checkers*/) {}
  /// In place of both, for a cube program.
  virtual void endCubeProgram(const CubeOutcome& /*outcome*/) {}
};

struct Outcome {
  /// Broken rules first, then the others as they came up.
  std::vector<Finding> findings;
  Ending ending = Ending::Completed;
  int64_t steps = 0;
};

class Runner {
 public:
  explicit Runner(Target& target) : target_(target) {}
  Runner(const Runner&) = delete;
  Runner& operator=(const Runner&) = delete;

  /// Compiles what the scenario needs. Throws InputError and BrokenTarget.
  Case prepare(const Scenario& scenario);
  Outcome run(const Case& prepared, uint64_t dataSeed, const Schedule& schedule, Spectator* spectator = nullptr);
  Outcome run(const Case& prepared, uint64_t dataSeed, Chooser& chooser, Spectator* spectator = nullptr);

  [[nodiscard]] Target& target() const { return target_; }
  Reach& reach() { return *reach_; }
  /// From now on, in place of the runner's own counts.
  void countInto(Reach& reach) { reach_ = &reach; }

 private:
  struct KnownBuild {
    TransportLimits limits;
    BuildFacts buildFacts;
  };

  Outcome runCube(const Scenario& scenario, uint64_t dataSeed, Spectator* spectator);
  const KnownBuild& know(const Build& build);

  Target& target_;
  std::map<Build, KnownBuild> builds_;
  Reach ownReach_;
  Reach* reach_ = &ownReach_;
};

}  // namespace kfcheck
