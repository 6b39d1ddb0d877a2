#pragma once

#include "cli/commands.h"
#include "fuzz/campaign/campaign.h"
#include "harness/triage/source_change.h"

namespace kfcheck {

/// A whole release, as opposed to loose headers or the model.
bool isRelease(Target& target);

/// What `verify`, `fuzz` and `prove` have in common: the target, the code before the change, and one triage.
class Search {
 public:
  /// Throws InputError.
  explicit Search(const Options& options);

  /// Runs the command's own work, and publishes the report. A target on which no case can run is a finding.
  int run(const std::function<void()>& work);

  /// Compiles both sides for generated cases, the first time.
  const SearchSpace& searchSpace();
  Campaign& campaign();
  /// Runs generated cases on a sample of the objects, before the others are compiled.
  void takeFirstLook(Campaign::Budget budget);
  /// Compiles more for both sides at once, which is quicker than one by one. What either refuses is left out.
  void prepare(std::span<const Target::Need> needs);
  /// For use once both sides are compiled.
  void judgeDeclarations();

  /// Does a part of the work, unless the search is over. The report names the parts that a signal has cut off.
  void step(const std::string& name, const std::function<void()>& work);
  /// A step that runs in this process. It is timed, and reported with the summary that it returns.
  void stage(const std::string& name, const std::function<std::string()>& work);
  /// Whether it was interrupted, or has failed fast.
  [[nodiscard]] bool isOver() const;

  /// The same search on the release's own engine. What it finds goes into this one's report.
  Search& onReleaseEngine();

  /// With `--against`, whether a changed line has code that no case has executed so far.
  bool hasUnexecutedChanges();

  [[nodiscard]] Target& target() const { return *target_; }
  /// Null without `--against`.
  [[nodiscard]] SourceTarget* before() const { return before_.get(); }
  Triage& triage() { return triage_; }
  Report& report() { return report_; }

 private:
  SearchSpace compileBothSides(SearchSpace::Breadth breadth);
  Campaign::Settings campaignSettings();
  void showProgress(const Campaign::Progress& progress);
  void noteBrokenTarget(const Finding& finding);
  /// Takes stock of the files and the lines, after more has been compiled or run.
  void lookAtSources();
  void compareWireFormats(Comparison& comparison);
  void compareReach();
  void compareWithBefore();
  void noteUntested(const std::string& file);
  void takeOverFromEngine();
  void writeBaseline() const;

  const Options& options_;
  std::unique_ptr<Target> target_;
  std::unique_ptr<SourceTarget> before_;
  Runner runner_;
  Triage triage_;
  Report report_;
  std::optional<SearchSpace> searchSpace_;
  std::optional<Campaign> campaign_;
  std::optional<SourceChange> change_;
  Options engineOptions_;
  std::unique_ptr<Search> engine_;
  std::vector<std::string> unfinishedSteps_;
  std::chrono::steady_clock::time_point lastProgress_ = std::chrono::steady_clock::now();
};

}  // namespace kfcheck
