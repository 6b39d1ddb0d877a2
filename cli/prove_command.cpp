#include "cli/prove_command.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>

#include "harness/foreign/compile_cache.h"
#include "harness/scenario/text/scenario_parser.h"
#include "harness/scenario/text/scenario_printer.h"
#include "harness/support/input_error.h"
#include "harness/triage/trial.h"
#include "properties/proofs/summary.h"

namespace kfcheck {
namespace {

bool isProveCommand(const Options& options) { return options.command == "prove"; }

std::string proveAsAsked(const Options& options, const Search& search, unsigned jobs) {
  const auto* headers = search.target().sources();
  const HeaderFiles files = headers != nullptr ? headers->files() : HeaderFiles{};
  ProofSettings settings{.defines = options.target.defines,
                         .sweep = options.sweep,
                         .smt2 = options.smt2,
                         .audit = options.audit ? proof::Audit::Yes : proof::Audit::No,
                         .jobs = jobs};
  if (options.audit) {
    // Z3 then gets thousands of questions more.
    settings.timePerObligation *= 20;
  }
  // All of the old code is proved, so that a proof which drops out is noticed.
  ChangeSettings change{.findRepairs = true};
  if (search.before() != nullptr) {
    change.before = search.before()->files();
  }
  if (isProveCommand(options)) {
    settings.names = options.operands;
  }
  if (options.failFast && options.baseline.empty()) {
    change.stopsAt = [&](const Finding& finding) { return options.strict || finding.isError(); };
  }
  const ProofOutcome outcome = proveChange(files, settings, change);
  return storeResults(outcome.results) + "\n" + storeResults(outcome.before);
}

/// Returns the file, or nothing if the counterexample is too large to run or its run shows nothing like it.
std::string saveScenario(const Refutation& refutation, Target& target, const Options& options) {
  const Finding& refuted = refutation.finding;
  const std::filesystem::path file =
      options.out / fmt::format("{}-{}.toml", refutation.obligation, contentHash(refuted.subject.key()).substr(0, 6));
  std::optional<Scenario> scenario;
  try {
    scenario = parseScenario(refutation.scenario, file);
    applyDefines(*scenario, options.target.defines);
    target.adopt(*scenario);
    Runner runner(target);
    const std::vector<ReportedFinding> shown = runTrial(runner, *scenario, {options.seed, 4}).findings;
    const auto same = [&](const ReportedFinding& entry) { return entry.finding.check == refuted.check; };
    const auto symptom = [](const ReportedFinding& entry) { return entry.finding.traits().isVisibleEffect; };
    auto telling = std::find_if(shown.begin(), shown.end(), same);
    telling = telling != shown.end() ? telling : std::find_if(shown.begin(), shown.end(), symptom);
    const auto breaksRule = [](const ReportedFinding& entry) {
      return entry.finding.isRule() && entry.finding.isError();
    };
    if (telling == shown.end() || std::any_of(shown.begin(), shown.end(), breaksRule)) {
      return "";
    }
    scenario->expectOnHeaders = name(telling->finding.check);
  } catch (const InputError&) {
    return "";
  }
  writeFile(file, printScenario(*scenario));
  return file;
}

std::string proveAgainCommand(const Refutation& refutation, Options options) {
  if (refutation.ringSlots != 0 && refutation.ringSlots != kDefaultRingSlots) {
    options.target.defines["MAX_MSG_COUNT"] = std::to_string(refutation.ringSlots);
  }
  const std::string family = refutation.obligation.substr(0, refutation.obligation.find('.'));
  return fmt::format("kfcheck prove {}{}{}",
                     refutation.obligation.ends_with(kInterfaceSuffix) ? family : refutation.obligation,
                     options.sweep ? " --all" : "", targetArguments(options));
}

double secondsOf(std::span<const ObligationResult> results) {
  return std::accumulate(results.begin(), results.end(), 0.0,
                         [](double sum, const ObligationResult& result) { return sum + result.seconds; });
}

}  // namespace

ProofStage::ProofStage(const Options& options, Search& search, unsigned jobs)
    : options_(options), search_(search), prover_(ChildJob([&] { return proveAsAsked(options, search, jobs); })) {}

void ProofStage::finishIfDone() {
  if (prover_.hasEnded()) {
    finish();
  }
}

void ProofStage::finish() {
  if (std::exchange(finished_, true)) {
    return;
  }
  search_.step("proofs", [&] {
    const std::string text = prover_.result();
    const size_t newline = text.find('\n');
    handOver({loadResults(text.substr(0, newline)).value(), loadResults(text.substr(newline)).value()});
  });
}

void ProofStage::handOver(const ProofOutcome& outcome) {
  Triage& triage = search_.triage();
  const std::optional<Baseline>& baseline = triage.settings().baseline;
  for (const Refutation& refutation : refutationsOf(outcome)) {
    const bool known = refutation.known || (baseline && baseline->contains(refutation.finding));
    const std::string file =
        known || refutation.scenario.empty() ? "" : saveScenario(refutation, search_.target(), options_);
    triage.add(refutation.finding, known,
               {file, file.empty() ? proveAgainCommand(refutation, options_) : replayCommand(options_, file)});
  }
  Report& report = search_.report();
  for (std::string& sentence : describeUndecided(outcome.results)) {
    report.undecided.push_back(std::move(sentence));
  }
  // Proofs that stop at a new refutation leave the rest out on purpose.
  if (!triage.hasFailure()) {
    const std::vector<std::string> lost = lostProofsOf(outcome);
    report.undecided.insert(report.undecided.end(), lost.begin(), lost.end());
  }
  for (Finding& repair : repairsOf(outcome)) {
    (report.comparison ? *report.comparison : report.comparison.emplace()).repaired.push_back(std::move(repair));
  }
  if (isProveCommand(options_)) {
    for (const auto builds : byObligation(outcome.results)) {
      report.stages.push_back(
          {builds.front().name, describeObligation(builds, !options_.operands.empty()), secondsOf(builds)});
    }
  }
  report.stages.push_back({"proofs", describeTally(outcome.results), secondsOf(outcome.results)});
}

int proveCommand(const Options& options) {
  Search search(options);
  const auto isAboutCube = [](const std::string& name) { return name.substr(0, name.find('.')) == "cube"; };
  if (search.target().sources() != nullptr &&
      std::any_of(options.operands.begin(), options.operands.end(), isAboutCube)) {
    search.report().notes.emplace_back("The cube proofs are about kfcheck's model, and say nothing of these headers.");
  }
  return search.run([&] {
    // Only the compiler can tell which of a release's files a build has in it.
    if (isRelease(search.target())) {
      std::vector<Target::Need> needs;
      for (const Chip chip : search.target().chips()) {
        needs.push_back({{.chip = chip}, {Signature{}}});
      }
      search.prepare(needs);
    }
    ProofStage(options, search, options.jobs).finish();
  });
}

}  // namespace kfcheck
