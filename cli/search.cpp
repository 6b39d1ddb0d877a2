#include "cli/search.h"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

#include "harness/checks/wire_layout.h"
#include "harness/foreign/compile_cache.h"
#include "harness/foreign/release/release.h"
#include "harness/kernel/scenario/hardware.h"
#include "harness/support/input_error.h"
#include "harness/support/interrupt.h"
#include "harness/support/not_modelled.h"
#include "harness/triage/source_notes.h"

namespace kfcheck {
namespace {

/// Whether $KFCHECK_CXXFLAGS names its folder with -I.
bool liesInExtraFolder(const std::string& path) {
  const std::vector<std::string> flags = extraCompilerFlags();
  for (size_t i = 0; i < flags.size(); ++i) {
    const std::string flag = flags[i] == "-I" && i + 1 < flags.size() ? "-I" + flags[i + 1] : flags[i];
    if (flag.starts_with("-I") && *std::filesystem::proximate(path, flag.substr(2)).begin() != "..") {
      return true;
    }
  }
  return false;
}

std::unique_ptr<SourceTarget> openBefore(const Options& options, Target& target) {
  if (options.against.empty()) {
    return nullptr;
  }
  const auto* now = target.sources();
  if (now == nullptr) {
    throw InputError("--against compares two versions of the headers, so it needs --headers too");
  }
  return openEarlierSources(options.against, *now, kernel::releaseHardware(options.target.engine));
}

Triage::Settings triageSettings(const Options& options, Target* before) {
  Options replayed = options;
  // A reproducer pins its own build settings.
  replayed.target.defines.clear();
  return {.before = before,
          .baseline = options.baseline.empty() ? std::nullopt : std::optional(Baseline::load(options.baseline)),
          .strict = options.strict,
          .out = options.out,
          .seed = options.seed,
          .replayCommand = [replayed](const std::string& file) { return replayCommand(replayed, file); }};
}

/// A header may refuse one ring size or one type. The scenarios that need it are then dropped one by one.
void prepareWhatCompiles(Target& target, std::span<const Target::Need> needs) {
  try {
    target.prepare(needs);
  } catch (const InputError&) {
    if (needs.size() > 1) {
      prepareWhatCompiles(target, needs.first(needs.size() / 2));
      prepareWhatCompiles(target, needs.subspan(needs.size() / 2));
    }
  }
}

bool showsLiveProgress() { return isatty(STDERR_FILENO) != 0 && std::getenv("CI") == nullptr; }

}  // namespace

bool isRelease(Target& target) { return target.sources() != nullptr && target.sources()->files().release; }

Search::Search(const Options& options)
    : options_(options),
      target_(openTarget(options.target)),
      before_(openBefore(options, *target_)),
      runner_(*target_),
      triage_(runner_, triageSettings(options, before_.get())),
      report_(newReport(options)) {
  report_.isTriaged = true;
  report_.knowsEarlierFindings = before_ || triage_.settings().baseline;
  report_.showsKnown = options.showKnown;
}

bool Search::isOver() const {
  return wasInterrupted() ||
         (options_.failFast && (triage_.hasFailure() || (engine_ && engine_->triage_.hasFailure())));
}

Search& Search::onReleaseEngine() {
  if (!engine_) {
    engineOptions_ = options_;
    engineOptions_.target.engine = EngineKind::Release;
    // A finding on both engines would otherwise have one file for its two reproducers.
    engineOptions_.out /= "engine";
    engine_ = std::make_unique<Search>(engineOptions_);
  }
  return *engine_;
}

void Search::takeOverFromEngine() {
  Report& theirs = engine_->report_;
  engine_->triage_.conclude(theirs);
  for (ReportedFinding& entry : theirs.findings) {
    if (std::none_of(report_.findings.begin(), report_.findings.end(), [&](const ReportedFinding& own) {
          return own.finding.identity() == entry.finding.identity() && report_.fails(own) >= report_.fails(entry);
        })) {
      report_.findings.push_back(std::move(entry));
    }
  }
  report_.undecided.insert(report_.undecided.end(), theirs.undecided.begin(), theirs.undecided.end());

  // Of the files, only the engine's are news. It may have run a line of the others, though.
  SourceSummary& sources = report_.sources;
  const SourceTarget& code = *engine_->target_->sources();
  std::set<std::string> engineFiles;
  for (const SourceFile& file : code.protocolFiles()) {
    if (Release::isEngineFile(file.name) && std::count(sources.tested.begin(), sources.tested.end(), file.path) == 0) {
      engineFiles.insert(file.path);
    }
  }
  for (const SourceFile& file : code.testedFiles()) {
    if (engineFiles.contains(file.path)) {
      sources.tested.push_back(file.path);
    }
  }
  noteCoverage(report_, *engine_->target_);
  if (!before_ || wasInterrupted()) {
    return;
  }
  Comparison& comparison = *report_.comparison;
  for (const Finding& finding : theirs.comparison->repaired) {
    if (std::none_of(comparison.repaired.begin(), comparison.repaired.end(),
                     [&](const Finding& own) { return own.identity() == finding.identity(); })) {
      comparison.repaired.push_back(finding);
    }
  }
  engine_->lookAtSources();
  for (const std::string& file : engine_->change_->untestedFiles()) {
    if (engineFiles.contains(file)) {
      noteUntested(file);
    }
  }
  for (const UnexecutedChange& change : engine_->change_->unexecuted(sources.coverage)) {
    if (engineFiles.contains(change.file) && !isOver()) {
      comparison.unexecutedChanges.push_back(change);
    }
  }
}

void Search::noteUntested(const std::string& file) {
  report_.sources.changedUntested.push_back(file);
  report_.undecided.push_back(fmt::format("{} has changed, but was not tested.", file));
}

const SearchSpace& Search::searchSpace() {
  if (searchSpace_) {
    return *searchSpace_;
  }
  // Here, because a search drops a case that it cannot prepare, and a header that does not compile must stop it.
  if (CubeHeaders* headers = target_->cubeHeaders()) {
    for (const Chip chip : target_->chips()) {
      headers->prepare(chip);
    }
  }
  return searchSpace_.emplace(compileBothSides(SearchSpace::Breadth::Whole));
}

SearchSpace Search::compileBothSides(SearchSpace::Breadth breadth) {
  SearchSpace compiled(*target_, options_.target.defines, options_.client, options_.target.chip,
                       options_.target.transport, breadth);
  try {
    if (before_) {
      compiled.prepare(*before_);
    }
  } catch (const BrokenTarget&) {  // Then it gives no finding but that one, and every other is new.
  }
  lookAtSources();
  report_.impossibleCalls = compiled.impossibleCalls();
  return compiled;
}

void Search::takeFirstLook(Campaign::Budget budget) {
  const SearchSpace sample = compileBothSides(SearchSpace::Breadth::Sample);
  step("first look", [&] { Campaign(triage_, sample, report_, campaignSettings()).generate(budget, "first look"); });
}

void Search::prepare(std::span<const Target::Need> needs) {
  prepareWhatCompiles(*target_, needs);
  try {
    if (before_) {
      prepareWhatCompiles(*before_, needs);
    }
  } catch (const BrokenTarget&) {  // As in compileBothSides().
  }
  lookAtSources();
}

void Search::lookAtSources() {
  noteCoverage(report_, *target_);
  if (before_) {
    triage_.setChangedLines(change_.emplace(*before_, *target_->sources()).lines());
  }
}

bool Search::hasUnexecutedChanges() {
  if (!before_) {
    return false;
  }
  lookAtSources();
  const std::vector<UnexecutedChange> changes = change_->unexecuted(report_.sources.coverage);
  return std::any_of(changes.begin(), changes.end(), [](const UnexecutedChange& change) { return change.compiled; });
}

void Search::judgeDeclarations() {
  const auto* headers = target_->sources();
  const std::vector<Finding> earlier = before_ ? before_->faultyDeclarations() : std::vector<Finding>();
  for (const Finding& finding : headers != nullptr ? headers->faultyDeclarations() : std::vector<Finding>()) {
    triage_.add(finding, std::any_of(earlier.begin(), earlier.end(),
                                     [&](const Finding& each) { return each.message == finding.message; }));
  }
}

Campaign::Settings Search::campaignSettings() {
  return {.jobs = options_.jobs,
          .seed = options_.seed,
          .failFast = options_.failFast,
          .showProgress = [this](const Campaign::Progress& progress) { showProgress(progress); }};
}

Campaign& Search::campaign() {
  if (!campaign_) {
    campaign_.emplace(triage_, searchSpace(), report_, campaignSettings());
  }
  return *campaign_;
}

void Search::step(const std::string& name, const std::function<void()>& work) {
  try {
    if (!isOver()) {
      work();
    }
  } catch (const Interrupted&) {  // It is noted below, like a step that stops by itself.
  } catch (const NotModelled& gap) {
    report_.undecided.push_back(fmt::format("{}: {}", name, gap.what()));
  }
  if (wasInterrupted()) {
    unfinishedSteps_.push_back(name);
  }
  triage_.saveReproducers();
}

void Search::stage(const std::string& name, const std::function<std::string()>& work) {
  step(name, [&] {
    const auto start = std::chrono::steady_clock::now();
    std::string summary = work();
    const double seconds = Seconds(std::chrono::steady_clock::now() - start).count();
    report_.seconds += seconds;
    report_.stages.push_back({name, std::move(summary), seconds});
  });
}

void Search::showProgress(const Campaign::Progress& progress) {
  // A log gets a plain line now and then. A terminal gets one line that is written over.
  const bool live = showsLiveProgress();
  const double logInterval =
      std::clamp(report_.seconds + progress.left.value_or(Seconds(100)).count(), 20.0, 600.0) / 10;
  const auto now = std::chrono::steady_clock::now();
  if (Seconds(now - lastProgress_).count() < (live ? 0.5 : logInterval)) {
    return;
  }
  lastProgress_ = now;
  const std::string line = fmt::format(
      "{}: {} cases, {:.0f}/s, {}findings {} new and {} known{}", progress.stage, progress.cases,
      progress.casesPerSecond, progress.inputs != 0 ? fmt::format("coverage {} inputs, ", progress.inputs) : "",
      triage_.count(Status::New), triage_.count(Status::Known),
      progress.left ? fmt::format(", {:.0f} s left", std::max(0.0, progress.left->count())) : "");
  std::fputs((live ? "\r\x1b[K" + line + "\r" : line + "\n").c_str(), stderr);
}

void Search::compareWireFormats(Comparison& comparison) {
  try {
    // Loose headers have one queue for both chips, and a release has one for each.
    const std::vector<Chip> chips = isRelease(*target_) ? target_->chips() : std::vector{Build().chip};
    const std::vector<Chip> earlierChips = before_->chips();
    for (const Chip chip : chips) {
      if ((chips.size() > 1 && options_.target.chip.value_or(chip) != chip) ||
          std::count(earlierChips.begin(), earlierChips.end(), chip) == 0) {
        continue;
      }
      for (const TransportKind transport : {TransportKind::Gm, TransportKind::Ssbuf}) {
        const Build build{.chip = chip, .transport = transport};
        const bool inSsbuf = transport == TransportKind::Ssbuf;
        if (options_.target.transport.value_or(transport) != transport || (inSsbuf && chip != Chip::Ascend3510) ||
            before_->objectionTo({build}) || target_->objectionTo({build})) {
          continue;
        }
        const std::string place = inSsbuf ? "In the SSBuffer, " : fmt::format("On chip {}, ", profile(chip).name);
        for (const std::vector<std::string>& changes :
             {wireDifferences(before_->wire(build), target_->wire(build)),
              limitDifferences(before_->limits(build), target_->limits(build))}) {
          for (const std::string& change : changes) {
            comparison.wireChanges.push_back(chips.size() == 1 && !inSsbuf ? change : place + change);
          }
        }
      }
    }
  } catch (const BrokenTarget&) {  // One side has no format to compare.
  } catch (const NotModelled&) {   // The report says so already.
  }
}

void Search::compareReach() {
  const std::vector<std::string> lost = lostReach(triage_.runnerBefore()->reach(), report_.reach);
  // A new fault may well keep cases from going on.
  if (!lost.empty() && report_.verdict() != Verdict::Fail) {
    report_.undecided.push_back(
        fmt::format("The search reaches less than on the old code: no more {}.", fmt::join(lost, ", ")));
  }
}

void Search::compareWithBefore() {
  Comparison& comparison = report_.comparison ? *report_.comparison : report_.comparison.emplace();
  if (wasInterrupted()) {
    return;
  }
  if (isRelease(*target_) && isRelease(*before_)) {
    for (const std::string& loss : target_->sources()->files().release->lossesSince(*before_->files().release)) {
      report_.undecided.push_back(
          fmt::format("Only the old code has {}, so the new code was not tested for it.", loss));
    }
  }
  compareWireFormats(comparison);
  lookAtSources();
  for (const std::string& file : change_->untestedFiles()) {
    noteUntested(file);
  }
  for (const std::string& file : change_->sharedFiles()) {
    if (liesInExtraFolder(file)) {
      report_.undecided.push_back(fmt::format(
          "Both sides read {} through KFCHECK_CXXFLAGS, so a change to it cannot show. Give each side its own copy, or "
          "name its folder with -isystem if it is no part of the change.",
          file));
    }
  }
  if (change_->isEmpty() && (!engine_ || SourceChange(*engine_->before_, *engine_->target_->sources()).isEmpty())) {
    report_.notes.push_back(
        fmt::format("The tested code is the same as in {}, so no change was checked.", options_.against.string()));
  }
  if (searchSpace_ && !isOver()) {
    comparison.unexecutedChanges = change_->unexecuted(report_.sources.coverage);
    compareReach();
  }
}

void Search::noteBrokenTarget(const Finding& finding) {
  bool wasBroken = false;
  try {
    if (before_) {
      const SearchSpace old(*before_, options_.target.defines, options_.client, options_.target.chip,
                            options_.target.transport);
    }
  } catch (const BrokenTarget& earlier) {
    wasBroken = earlier.finding.identity() == finding.identity();
  }
  triage_.add(finding, wasBroken);
  report_.undecided.emplace_back("No case can run on these headers.");
}

void Search::writeBaseline() const {
  Baseline baseline = triage_.asBaseline();
  if (engine_) {
    baseline.add(engine_->triage_.asBaseline());
  }
  // A run that was not whole may have missed what the file accepts.
  const bool isWhole = report_.undecided.empty() && !isOver();
  std::error_code ignored;
  if (!isWhole && std::filesystem::is_regular_file(options_.writeBaseline, ignored) &&
      !std::filesystem::is_empty(options_.writeBaseline, ignored)) {
    baseline.add(Baseline::load(options_.writeBaseline));
  }
  baseline.save(options_.writeBaseline);
}

int Search::run(const std::function<void()>& work) {
  try {
    work();
  } catch (const BrokenTarget& broken) {
    noteBrokenTarget(broken.finding);
  } catch (const NotModelled& gap) {
    report_.undecided.emplace_back(gap.what());
  } catch (const Interrupted&) {
    unfinishedSteps_.emplace_back("compiling, and all that follows it");
  }
  if (showsLiveProgress()) {
    std::fputs("\r\x1b[K", stderr);
  }
  report_.reach += runner_.reach();
  triage_.conclude(report_);
  if (before_) {
    compareWithBefore();
  }
  noteSources(report_, *target_, options_.target.defines);
  if (engine_) {
    takeOverFromEngine();
  }
  if (!unfinishedSteps_.empty() || wasInterrupted()) {
    report_.interrupted = true;
    markInterrupted(report_, fmt::format("{}", fmt::join(unfinishedSteps_, ", ")));
  }
  // Neither may be lost because the other cannot be written.
  try {
    if (!options_.writeBaseline.empty()) {
      writeBaseline();
    }
  } catch (const InputError&) {
    publish(report_, options_);
    throw;
  }
  return publish(report_, options_);
}

}  // namespace kfcheck
