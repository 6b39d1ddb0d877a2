#pragma once

#include <set>

#include "harness/report/report.h"
#include "harness/triage/baseline.h"
#include "harness/triage/changed_lines.h"
#include "harness/triage/old_code.h"
#include "harness/triage/reproducer.h"

namespace kfcheck {

/// Turns the findings of many cases into one for each cause, and tells new ones from known ones.
class Triage {
 public:
  struct Settings {
    /// The code before the change.
    Target* before = nullptr;
    std::optional<Baseline> baseline;
    bool strict = false;
    /// Where reproducers go.
    std::filesystem::path out;
    /// The seed of the replay commands, and the command that replays a file.
    uint64_t seed = 1;
    std::function<std::string(const std::string&)> replayCommand;
  };

  /// How to see a finding again that has no scenario here.
  struct Replay {
    std::string reproducer;
    std::string command;
  };

  enum class Result : uint8_t {
    Nothing,
    /// It gave something that no case had given before.
    News,
    /// It breaks a rule or a limit, so it says nothing of the target.
    Dropped,
  };

  Triage(Runner& runner, Settings settings);

  void setChangedLines(ChangedLines lines) { changedLines_ = std::move(lines); }

  // These take a scenario that has a seed and a schedule.

  /// Throws BrokenTarget.
  Result examine(const Scenario& scenario, Spectator* spectator = nullptr);
  /// Runs it on the old code, to learn what that gives and what the change repaired.
  Result examineBefore(const Scenario& scenario);
  /// Looks for errors that the change repairs in this scenario, even if other cases still give them.
  void lookForRepairs(const Scenario& scenario);
  /// For a scenario that breaks a rule. If it goes wrong in another way than on the old code, that is a warning.
  Result examineOutsideRules(const Scenario& scenario);

  /// A finding that no scenario gives, such as one of a proof.
  void add(const Finding& finding, bool givenBefore, Replay replay = {});

  /// Names for what the last examination added to the triage, and whether a triage has all that already.
  [[nodiscard]] const std::vector<std::string>& lastNews() const { return lastNews_; }
  [[nodiscard]] bool knows(const std::string& news) const { return news_.contains(news); }
  /// Of all the cases examined so far.
  [[nodiscard]] Effort effort() const { return effort_; }
  [[nodiscard]] Effort costOfLastCase() const { return costOfLastCase_; }

  /// Writes a reproducer, as it is, for each finding that has none yet. A killed campaign leaves these behind.
  void saveReproducers();
  /// Minimises the findings, and adds them to the report with their reproducers.
  void conclude(Report& report);

  [[nodiscard]] bool hasFailure() const;
  [[nodiscard]] size_t count(Status status) const;
  /// With all that the baseline of the settings has.
  [[nodiscard]] Baseline asBaseline() const;
  [[nodiscard]] Runner& runner() const { return runner_; }
  /// Null without old code.
  Runner* runnerBefore() { return old_ ? &old_->runner() : nullptr; }
  [[nodiscard]] const Settings& settings() const { return settings_; }

 private:
  struct Entry {
    /// As its case gives it.
    Finding finding;
    /// As the report gives it.
    Severity severity;
    Novelty novelty;
    std::optional<Scenario> scenario;
    /// The rule that the scenario breaks on purpose, if any.
    std::optional<Check> brokenRule;
    bool saved = false;
    Replay replay;
  };

  /// Starts an examination, and turns what keeps its case from running into a result.
  Result examining(const std::function<bool()>& work);
  void note(std::string news);
  void record(const std::string& key, Entry entry);
  void noteGivenBefore(const Scenario& scenario, const FindingList& findings);
  void judgeAlone(const Scenario& scenario, const FindingList& findings);
  void judgeAgainstOldCode(const Case& prepared, const FindingList& findings);
  /// Nothing if the finding is not on record at this severity.
  [[nodiscard]] std::optional<Novelty> noveltyOnRecord(const Finding& finding, Severity severity) const;
  [[nodiscard]] bool isAccepted(const Finding& finding) const;
  [[nodiscard]] bool isOnChangedLine(const Finding& finding) const;
  [[nodiscard]] bool isGivenNow(const Finding& finding) const;
  [[nodiscard]] Status statusOf(const Entry& entry) const;
  [[nodiscard]] std::filesystem::path pathOf(const Entry& entry) const;

  void settleUnclearFindings();
  void reproduce(const Entry& entry, ReportedFinding& into, Effort budget);

  Runner& runner_;
  Settings settings_;
  std::optional<OldCode> old_;
  Reproducers reproducers_;
  ChangedLines changedLines_;
  /// By identity.
  std::map<std::string, Entry> entries_;
  /// What the old code has given, by check and subject.
  std::map<std::string, Finding> givenBefore_;
  /// Those of them that the new code did not give in the same case.
  std::set<std::string> goneInSomeCase_;
  /// By check and subject: what is gone from a scenario in all schedules. The subject names that scenario.
  std::map<std::string, Finding> repairedInOneCase_;
  /// Why no pass can be claimed.
  std::set<std::string> undecided_;
  std::set<std::string> news_;
  std::vector<std::string> lastNews_;
  Effort effort_ = 0;
  Effort costOfLastCase_ = 0;
};

}  // namespace kfcheck
