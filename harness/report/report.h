// What a command has to say, before it takes any format.
#pragma once

#include <map>

#include "harness/report/explanation.h"

namespace kfcheck {

enum class Status : uint8_t { New, Known };
/// The value is the exit status.
enum class Verdict : uint8_t { Pass = 0, Fail = 1, Undecided = 3 };

std::string_view name(Status status);
std::string_view name(Verdict verdict);
std::string_view name(Severity severity);
std::string_view name(Blame blame);

struct ReportedFinding {
  Finding finding;
  Status status = Status::New;
  /// The scenario that gives it, to which the lines of `finding.place` and `explanation` refer. May be empty.
  std::string reproducer;
  /// The command that shows it again.
  std::string replay;
  Explanation explanation;
  /// What else the reproducer gives because of it, unless those are findings of the report themselves.
  std::vector<Finding> consequences;
  /// Other subjects of the same check at the same line.
  std::vector<Subject> alsoConcerns;
  /// With `--against`: what the old code does with the reproducer, in a sentence.
  std::string before;
  bool onChangedLine = false;

  /// The header's line if there is one, or else the scenario's.
  [[nodiscard]] SourceLocation location() const;
  /// Its own, or else the catalogue's.
  [[nodiscard]] std::string_view advice() const;
};

/// One part of a command's work: a scenario file, the corpus, a fuzzer, the proofs.
struct Stage {
  std::string name;
  /// What it covered, and within which bounds.
  std::string summary;
  double seconds = 0;
};

/// A changed line with a statement that no case executed.
struct UnexecutedChange {
  std::string file;
  int line = 0;
  /// False if no build has code for it.
  bool compiled = true;
};

/// By line with code: whether any case has executed it.
using FileCoverage = std::map<int, bool>;
size_t countExecuted(const FileCoverage& lines);

/// The files that a verdict is about. All is empty for the model.
struct SourceSummary {
  std::vector<std::string> tested;
  /// Those of `tested` that make up the KFC layer.
  std::vector<std::string> testedProtocol;
  /// The files in whose place kfcheck's own code was compiled.
  std::vector<std::string> stoodIn;
  std::vector<std::string> changedUntested;
  std::map<std::string, FileCoverage> coverage;
};

/// What `--against` says besides which findings are new.
struct Comparison {
  std::vector<Finding> repaired;
  std::vector<std::string> wireChanges;
  std::vector<UnexecutedChange> unexecutedChanges;
};

/// The calls, kinds of message and corners that cases got to fewer than this many times.
std::vector<std::string> reachedLessOften(const Reach& reach, uint64_t times, std::span<const Op> impossible = {});
/// Those that the old code got to often, and the new code never.
std::vector<std::string> lostReach(const Reach& before, const Reach& now);

struct Report {
  std::string command;
  /// "the model", or the headers' paths.
  std::string target;
  uint64_t seed = 0;
  /// Whether a new warning fails the run.
  bool strict = false;

  std::vector<ReportedFinding> findings;
  /// Why no pass can be claimed, if none can.
  std::vector<std::string> undecided;
  std::vector<Stage> stages;
  std::optional<Comparison> comparison;

  Reach reach;
  /// Whether the command sets out to reach everything, so that a gap deserves a word.
  bool searches = false;
  /// The target lacks them, on the chips and transports that are searched.
  std::vector<Op> impossibleCalls;
  /// Spent running cases, without compiling.
  double seconds = 0;

  SourceSummary sources;
  /// What the user may take to have been checked, and was not. They do not change the verdict.
  std::vector<std::string> notes;
  /// Whether a signal cut the work short.
  bool interrupted = false;
  /// Whether the findings come from kfcheck's own cases and proofs, and not from files of the user's.
  bool isTriaged = false;
  /// Whether there was old code or a baseline to tell known findings by.
  bool knowsEarlierFindings = false;
  bool showsKnown = false;

  [[nodiscard]] bool fails(const ReportedFinding& entry) const {
    return entry.status == Status::New && (strict || entry.finding.isError());
  }
  [[nodiscard]] Verdict verdict() const;
  [[nodiscard]] std::vector<std::string> neverReached() const { return reachedLessOften(reach, 1, impossibleCalls); }
};

/// What a quirk of the shipped client does, in a sentence that starts with its name.
std::string describeQuirk(Quirk quirk);

}  // namespace kfcheck
