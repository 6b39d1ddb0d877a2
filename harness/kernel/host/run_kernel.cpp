#include "harness/kernel/host/run_kernel.h"

#include <fmt/core.h>
#include <sys/wait.h>

#include <cstring>

#include "harness/kernel/host/host_session.h"
#include "harness/kernel/launch/decoders.h"
#include "harness/report/summaries.h"
#include "harness/support/process.h"

namespace kfcheck::kernel {
namespace {

KernelOutcome runProgram(const KernelSource& source, const KernelBuild& build, const KernelSettings& settings) {
  const TemporaryFolder folder("kernel");
  const std::filesystem::path record = folder.path() / "outcome";
  int status = 0;
  try {
    Child(ChildJob([&]() -> std::string { HostSession(source, build, settings, record).run(); })).result();
  } catch (const ChildDied& death) {
    status = death.waitStatus;
  }
  KernelOutcome outcome = loadOutcome(readFile(record, INT64_MAX));
  if (!outcome.inputError.empty()) {
    throw InputError(outcome.inputError);
  }
  if (outcome.isComplete) {
    return outcome;
  }
  if (WIFSIGNALED(status) && WTERMSIG(status) != SIGKILL) {
    outcome.add({.check = Check::KernelMainFailed,
                 .subject = "signal",
                 .message = fmt::format("The program stops with SIG{} ({}), after {}.", sigabbrev_np(WTERMSIG(status)),
                                        sigdescr_np(WTERMSIG(status)),
                                        outcome.launches == 0 ? "no launch has ended" : "its last launch that ended"),
                 .code = {source.file}});
  } else {
    outcome.undecided.emplace_back("The program was killed, perhaps for lack of memory, or left through _exit.");
  }
  return outcome;
}

/// A pass must not stand for results that nothing has checked.
void judgeCoverage(KernelOutcome& outcome, bool isOperator) {
  if (outcome.launches == 0 && outcome.undecided.empty()) {
    outcome.undecided.emplace_back("The program launched no kernel.");
  }
  for (const auto& [reason, count] : outcome.products.unchecked) {
    const std::string gap = fmt::format("The reference did not check {}, because {}.",
                                        counted(static_cast<size_t>(count), "Matmul product"), reason);
    outcome.matchedGolden ? outcome.notes.push_back(gap)
                          : outcome.undecided.push_back(gap + " Compare the output with --golden.");
  }
  if (outcome.undecided.empty() && !outcome.matchedGolden && !outcome.hasError()) {
    outcome.summaries.push_back(fmt::format("no golden file, so {} has judged the arithmetic outside Matmul",
                                            isOperator ? "nothing" : "only main"));
  }
}

/// A rule on tilings or types foretells what the engine would do. Here the release's engine has done it, and been
/// watched. Such a rule is broken without harm by a tiling with room for a bias that is never set, or by a transposed
/// half whose type does not say so.
void judgeEngineRulesByTheRun(KernelOutcome& outcome) {
  const auto isOtherError = [](const Finding& finding) {
    return finding.isError() && infoOf(finding.check).kind != CheckKind::TilingRule && finding.check != Check::C18;
  };
  if (!outcome.undecided.empty() || std::any_of(outcome.findings.begin(), outcome.findings.end(), isOtherError)) {
    return;
  }
  for (Finding& finding : outcome.findings) {
    if (finding.isError()) {
      finding.severity = Severity::Warning;
      finding.message +=
          " With this kernel's calls, the release's engine ran it without a fault that kfcheck could see.";
    }
  }
}

/// A wrong output is most likely the effect of an error that came before it.
void linkEffects(std::vector<Finding>& findings) {
  const auto cause = std::find_if(findings.begin(), findings.end(), std::mem_fn(&Finding::isError));
  for (auto effect = cause; effect != findings.end(); ++effect) {
    const bool isOfOutput = effect->check == Check::KernelUnstableOutput || effect->check == Check::KernelMainFailed ||
                            effect->check == Check::ResultMismatch;
    effect->cause = isOfOutput && effect != cause ? cause->identity() : effect->cause;
  }
}

void describeSources(const KernelBuild& build, KernelOutcome& outcome, SourceSummary& sources) {
  for (const std::string& name : build.vector.read) {
    if (const std::optional<std::filesystem::path> path = build.view.testedPath(name);
        path && std::count(sources.tested.begin(), sources.tested.end(), *path) == 0) {
      sources.tested.push_back(*path);
    }
  }
  for (const auto& [file, lines] : outcome.coverage) {
    sources.testedProtocol.push_back(file);
    // Generated code may name a file that the compiler has not read.
    if (std::count(sources.tested.begin(), sources.tested.end(), file) == 0) {
      sources.tested.emplace_back(file);
    }
  }
  sources.coverage.merge(outcome.coverage);
  sources.stoodIn.insert(sources.stoodIn.end(), build.stoodIn.begin(), build.stoodIn.end());
}

}  // namespace

bool isKernelSource(const std::filesystem::path& file) {
  constexpr std::array kExtensions{".asc", ".cpp", ".cc", ".cxx", ".cce"};
  return std::find(kExtensions.begin(), kExtensions.end(), file.extension()) != kExtensions.end();
}

Timeline runKernel(const KernelSource& source, const KernelSettings& settings, Report& report) {
  KernelBuild build = buildKernel(source, intrinsicNames());
  const auto start = std::chrono::steady_clock::now();
  KernelOutcome outcome = runProgram(source, build, settings);
  if (outcome.neededMixNum != 0) {
    build = buildKernel(source, intrinsicNames(), outcome.neededMixNum);
    outcome = runProgram(source, build, settings);
  }
  judgeEngineRulesByTheRun(outcome);
  judgeCoverage(outcome, source.isOperator);
  if (settings.takeFailedCalls && !outcome.failedCalls.empty() && outcome.hasError()) {
    settings.takeFailedCalls(outcome.failedCalls);
  }
  linkEffects(outcome.findings);
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  report.seconds += seconds;
  report.stages.push_back({source.file, fmt::format("{}", fmt::join(outcome.summaries, "; ")), seconds});
  for (Finding& finding : outcome.findings) {
    finding.code.file = finding.code.file.empty() ? source.file.string() : finding.code.file;
    finding.place.line = finding.code.file == source.file ? finding.code.line : 0;
    report.findings.push_back({.finding = std::move(finding), .reproducer = source.file});
  }
  report.undecided.insert(report.undecided.end(), outcome.undecided.begin(), outcome.undecided.end());
  report.notes.insert(report.notes.end(), outcome.notes.begin(), outcome.notes.end());
  report.reach.cases += outcome.schedules;
  report.reach.resultsCompared += static_cast<uint64_t>(outcome.products.compared);
  for (const auto& [reason, count] : outcome.products.unchecked) {
    report.reach.resultsNotFollowed += static_cast<uint64_t>(count);
  }
  describeSources(build, outcome, report.sources);
  return std::move(outcome.timeline);
}

}  // namespace kfcheck::kernel
