#pragma once

#include "harness/report/report.h"
#include "harness/triage/baseline.h"

namespace kfcheck {

/// Turns the findings of many cases into one for each cause, and tells new ones from known ones.
class Triage {
 public:
  struct Settings {
    /// The headers before the change.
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

  /// Runs a scenario that has a seed and a schedule. Throws BrokenTarget.
  Result examine(const Scenario& scenario, Spectator* spectator = nullptr);
  /// Runs it on the headers before the change, to find what the change repaired.
  Result examineBefore(const Scenario& scenario);
  /// A finding that no scenario gives, such as one of a proof.
  void add(const Finding& finding, bool givenBefore, Replay replay = {});

  /// Writes a reproducer, as it is, for each finding that has none yet. A killed campaign leaves these behind.
  void saveReproducers();
  /// Minimises the findings, and adds them to the report with their reproducers.
  void conclude(Report& report);

  [[nodiscard]] bool hasFailure() const;
  [[nodiscard]] size_t count(Status status) const;
  [[nodiscard]] Baseline asBaseline() const;
  [[nodiscard]] Runner& runner() const { return runner_; }
  [[nodiscard]] const Settings& settings() const { return settings_; }

 private:
  enum class Standing : uint8_t {
    Known,
    /// The old headers do not give it for this case, but may for another: they stopped sooner, or have other sizes.
    Doubtful,
    New,
  };
  struct Entry {
    Finding finding;
    Standing standing;
    std::optional<Scenario> scenario;
    bool saved = false;
    Replay replay;
  };
  class OldSide;

  [[nodiscard]] bool counts(const Scenario& scenario, const Finding& finding) const;
  std::optional<Standing> standingOf(const Case& prepared, const Outcome& outcome, const Finding& finding,
                                     OldSide& old);
  bool needsNoLuck(const Case& prepared, const Finding& finding);
  [[nodiscard]] bool isGivenNow(const std::string& kind) const;
  [[nodiscard]] Status statusOf(const Entry& entry) const;
  [[nodiscard]] std::filesystem::path pathOf(const Entry& entry) const;
  void reproduce(const Entry& entry, ReportedFinding& into, double patience);

  Runner& runner_;
  Settings settings_;
  std::optional<Runner> before_;
  /// By identity.
  std::map<std::string, Entry> entries_;
  /// By check and subject, since a change may rename or split a function: what the old headers have given.
  std::map<std::string, Finding> givenBefore_;
  std::set<std::string> goneInSomeCase_;
};

}  // namespace kfcheck
