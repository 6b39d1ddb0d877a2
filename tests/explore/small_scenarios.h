// Scenarios and targets that the explorer's tests share.
#pragma once

#include <fmt/core.h>

#include "harness/foreign/headers/header_target.h"
#include "harness/scenario/text/scenario_parser.h"
#include "properties/explore/explore.h"
#include "tests/support/files.h"

namespace kfcheck {

inline const std::string kOperands = "mm.SetTensorA(a); mm.SetTensorB(b); ";
inline const std::string kAwaited = kOperands + "mm.IterateAll(c); ";
inline const std::string kUnawaited = kOperands + "mm.IterateAll<false>(sum, enAtomic=1); ";

struct SmallKernel {
  std::string aiv0;
  std::string aiv1;
  std::string setUp;
  std::string operands = "a = 'half'\nb = 'half'";

  [[nodiscard]] std::string text() const {
    return fmt::format(
        "{}\ndefines = {{ MAX_MSG_COUNT = 8 }}\n[[matmul]]\nname = 'mm'\n{}\nc = 'float'\n"
        "tiling = {{ M = 16, N = 16, Ka = 16 }}\n[calls]\naiv0 = '{}'\n{}",
        setUp, operands, aiv0, aiv1.empty() ? "" : "aiv1 = '" + aiv1 + "'");
  }
  [[nodiscard]] Scenario scenario() const { return parseScenario(text(), "small.toml"); }
};

inline Exploration exploreOn(Target& target, const Scenario& scenario, const ExploreOptions& options = {}) {
  Runner runner(target);
  return explore(runner, runner.prepare(scenario), options);
}

inline HeaderTarget headersIn(const std::filesystem::path& folder) {
  return HeaderTarget(HeaderFiles::find(folder, {}, {}));
}

inline std::set<std::string> checksOf(const Exploration& exploration) {
  std::set<std::string> checks;
  for (const FailingSchedule& failing : exploration.counterexamples) {
    for (const Finding& finding : failing.findings) {
      checks.emplace(name(finding.check));
    }
  }
  return checks;
}

}  // namespace kfcheck
