// Running scenarios in tests, and saying what they should find.
#pragma once

#include <fmt/core.h>
#include <gmock/gmock.h>

#include <set>

#include "harness/scenario/text/scenario_parser.h"
#include "harness/support/input_error.h"
#include "harness/triage/trial.h"
#include "tests/support/files.h"

namespace kfcheck {

/// By its path under corpus/, without the extension.
inline Scenario fromCorpus(const std::string& name, const Defines& defines = {}) {
  Scenario scenario = loadScenario(sourceDir() / "corpus" / (name + ".toml"));
  applyDefines(scenario, defines);
  return scenario;
}

inline Trial trialOn(Target& target, const Scenario& scenario, int64_t schedules = 16) {
  Runner runner(target);
  return runTrial(runner, scenario, {.schedules = schedules});
}

inline Trial trialOnModel(const Scenario& scenario, int64_t schedules = 16) {
  ModelTarget model;
  return trialOn(model, scenario, schedules);
}

/// The first finding of a check, or an empty one.
inline Finding findingOf(const Trial& trial, std::string_view check) {
  for (const ReportedFinding& entry : trial.findings) {
    if (name(entry.finding.check) == check) {
      return entry.finding;
    }
  }
  return {};
}

inline void PrintTo(Check check, std::ostream* out) { *out << name(check); }
inline void PrintTo(const Subject& subject, std::ostream* out) { *out << subject.key(); }

inline void PrintTo(const Trial& trial, std::ostream* out) {
  *out << trial.findings.size() << " findings";
  for (const ReportedFinding& entry : trial.findings) {
    const Finding& finding = entry.finding;
    *out << fmt::format("\n  {} {}:{} {}", finding.check, finding.code.function, finding.code.line, finding.message);
  }
}

/// A scenario's `expect`: "pass" allows warnings, and a check id allows other findings beside it.
MATCHER_P(Gives, verdict, "") { return std::string_view(verdict) == "pass" ? arg.passed() : arg.found(verdict); }

/// The text of the InputError that `action` throws.
template <class Action>
std::string inputErrorOf(Action action) {
  try {
    action();
  } catch (const InputError& error) {
    return error.what();
  }
  return "no error";
}

}  // namespace kfcheck
