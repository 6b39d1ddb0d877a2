#include "cli/search.h"

#include <fmt/core.h>
#include <unistd.h>

#include "harness/checks/wire_layout.h"
#include "harness/support/input_error.h"
#include "harness/triage/changed_lines.h"

namespace kfcheck {
namespace {

std::unique_ptr<SourceTarget> openBefore(const Options& options, Target& target) {
  if (options.against.empty()) {
    return nullptr;
  }
  const auto* now = target.sources();
  if (now == nullptr) {
    throw InputError("--against compares two versions of the headers, so it needs --headers too");
  }
  return openEarlierSources(options.against, *now);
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

std::string lineKey(const std::string& file, int line) { return fmt::format("\n{}:{}\n", file, line); }

}  // namespace

Search::Search(const Options& options)
    : options_(options),
      target_(openTarget(options.target)),
      before_(openBefore(options, *target_)),
      runner_(*target_),
      triage_(runner_, triageSettings(options, before_.get())),
      report_(newReport(options)) {
  for (const auto part : {&HeaderFiles::queue, &HeaderFiles::service}) {
    if (before_ && before_->files().*part) {
      const std::optional<HeaderFile>& now = target_->sources()->files().*part;
      changedLines_[now->path] = changedLines((before_->files().*part)->text, now->text);
    }
  }
  catchInterrupts();
}

const Terrain& Search::terrain() {
  // Here, because a search drops a case that it cannot prepare, and a header that does not compile must stop it.
  if (CubeHeaders* headers = target_->cubeHeaders()) {
    headers->prepare(Chip::Ascend2201);
    headers->prepare(Chip::Ascend3510);
  }
  return terrain_ ? *terrain_
                  : terrain_.emplace(*target_, options_.target.defines, options_.client, options_.target.chip);
}

void Search::prepareBefore(std::span<const Target::Need> more) {
  if (!before_) {
    return;
  }
  try {
    terrain().prepare(*before_);
    before_->prepare(more);
  } catch (const BrokenTarget&) {  // Then it gives no finding but that one, and every other is new.
  }
}

void Search::judgeDeclarations() {
  const auto* headers = target_->sources();
  const std::vector<Finding> earlier = before_ ? before_->faultyDeclarations() : std::vector<Finding>();
  for (const Finding& finding : headers != nullptr ? headers->faultyDeclarations() : std::vector<Finding>()) {
    triage_.add(finding, std::any_of(earlier.begin(), earlier.end(),
                                     [&](const Finding& each) { return each.message == finding.message; }));
  }
}

Campaign& Search::campaign() {
  if (!campaign_) {
    campaign_.emplace(
        triage_, terrain(), report_,
        Campaign::Settings{.jobs = options_.jobs,
                           .seed = options_.seed,
                           .failFast = options_.failFast,
                           .showProgress = [this](const Campaign::Progress& progress) { showProgress(progress); },
                           .lastWords = [this] { return executedChanges(); },
                           .hearLastWords = [this](std::string_view lines) { executedByWorkers_ += lines; }});
  }
  return *campaign_;
}

void Search::stage(const std::string& name, const std::function<std::string()>& work) {
  if (isOver()) {
    return;
  }
  const auto start = std::chrono::steady_clock::now();
  std::string summary = work();
  const double seconds = Seconds(std::chrono::steady_clock::now() - start).count();
  report_.seconds += seconds;
  report_.stages.push_back({name, std::move(summary), seconds});
  triage_.saveReproducers();
}

void Search::showProgress(const Campaign::Progress& progress) {
  // A log gets a plain line now and then. A terminal gets one line that is written over.
  const bool terminal = isatty(STDERR_FILENO) != 0 && std::getenv("CI") == nullptr;
  const auto now = std::chrono::steady_clock::now();
  const double interval = std::clamp(report_.seconds + progress.left.count(), 20.0, 600.0) / 10;
  if (!terminal && Seconds(now - lastProgress_).count() < interval) {
    return;
  }
  lastProgress_ = now;
  fmt::print(stderr, "{}{}: {} cases, {:.0f}/s, {}findings {} new and {} known, {:.0f} s left{}",
             terminal ? "\r\x1b[K" : "", progress.stage, progress.cases, progress.casesPerSecond,
             progress.inputs != 0 ? fmt::format("coverage {} inputs, ", progress.inputs) : "",
             triage_.count(Status::New), triage_.count(Status::Known), std::max(0.0, progress.left.count()),
             terminal ? "\r" : "\n");
}

std::string Search::executedChanges() {
  std::string keys;
  if (std::any_of(changedLines_.begin(), changedLines_.end(), [](const auto& file) { return !file.second.empty(); })) {
    SourceTarget::LineCoverage coverage = target_->sources()->coverage();
    for (const auto& [file, lines] : changedLines_) {
      for (const int line : lines) {
        keys += coverage[file][line] ? lineKey(file, line) : "";
      }
    }
  }
  return keys;
}

void Search::compareWithBefore() {
  Comparison& comparison = report_.comparison ? *report_.comparison : report_.comparison.emplace();
  try {
    comparison.wireChanges = wireDifferences(before_->wire({}), target_->wire({}));
    const std::vector<std::string> moved = limitDifferences(before_->limits({}), target_->limits({}));
    comparison.wireChanges.insert(comparison.wireChanges.end(), moved.begin(), moved.end());
  } catch (const BrokenTarget&) {  // One side has no format to compare.
  }
  if (!terrain_ || isOver()) {
    return;
  }
  const std::string executed = executedByWorkers_ + executedChanges();
  SourceTarget::LineCoverage coverage = target_->sources()->coverage();
  for (const auto& [file, lines] : changedLines_) {
    // Declarations and comments have no code to execute.
    for (const int line : lines) {
      if (coverage[file].contains(line) && executed.find(lineKey(file, line)) == std::string::npos) {
        comparison.unexecutedChanges.push_back(fmt::format("{}:{}", file, line));
      }
    }
  }
}

int Search::run(const std::function<void()>& work) {
  try {
    work();
  } catch (const BrokenTarget& broken) {
    bool alreadyBroken = false;
    try {
      before_ ? void(Terrain(*before_, options_.target.defines, options_.client)) : void();
    } catch (const BrokenTarget& earlier) {
      alreadyBroken = earlier.finding.identity() == broken.finding.identity();
    }
    triage_.add(broken.finding, alreadyBroken);
    report_.undecided.emplace_back("No case can run on these headers.");
  }
  if (isatty(STDERR_FILENO) != 0) {
    fmt::print(stderr, "\r\x1b[K");
  }
  report_.reach += runner_.reach();
  triage_.conclude(report_);
  if (before_) {
    compareWithBefore();
  }
  const int status = publish(report_, options_);
  if (!options_.writeBaseline.empty()) {
    triage_.asBaseline().save(options_.writeBaseline);
  }
  return status;
}

}  // namespace kfcheck
