#pragma once

#include "cli/commands.h"
#include "fuzz/campaign/campaign.h"

namespace kfcheck {

/// What `verify`, `fuzz` and `prove` have in common: the target, the headers before the change, and one triage.
class Search {
 public:
  /// Throws InputError.
  explicit Search(const Options& options);

  /// Runs the command's own work, and publishes the report. A target on which no case can run is a finding.
  int run(const std::function<void()>& work);

  /// Compiles the target for generated cases, the first time.
  const Terrain& terrain();
  Campaign& campaign();
  /// Compiles the old headers for the same cases at once, which is quicker than one by one.
  void prepareBefore(std::span<const Target::Need> more = {});
  /// For use once both sides are compiled.
  void judgeDeclarations();
  /// Times a stage that runs in this process, and adds it to the report with the summary that it returns.
  void stage(const std::string& name, const std::function<std::string()>& work);
  /// Whether it was interrupted, or has failed fast.
  [[nodiscard]] bool isOver() const { return interrupted() || (options_.failFast && triage_.hasFailure()); }

  [[nodiscard]] Target& target() const { return *target_; }
  /// Null without `--against`.
  [[nodiscard]] SourceTarget* before() const { return before_.get(); }
  Triage& triage() { return triage_; }
  Report& report() { return report_; }

 private:
  void showProgress(const Campaign::Progress& progress);
  void compareWithBefore();
  /// The changed lines that this process has executed, one to a line.
  std::string executedChanges();

  const Options& options_;
  std::unique_ptr<Target> target_;
  std::unique_ptr<SourceTarget> before_;
  Runner runner_;
  Triage triage_;
  Report report_;
  std::optional<Terrain> terrain_;
  std::optional<Campaign> campaign_;
  /// By file.
  std::map<std::string, std::vector<int>> changedLines_;
  std::string executedByWorkers_;
  std::chrono::steady_clock::time_point lastProgress_ = std::chrono::steady_clock::now();
};

}  // namespace kfcheck
