#pragma once

#include "harness/foreign/source_target.h"
#include "harness/report/report.h"
#include "harness/triage/changed_lines.h"

namespace kfcheck {

/// The names of the protocol files that are new or differ in their code, whether or not they have been compiled.
std::vector<std::string> changedProtocolFiles(const SourceTarget& before, const SourceTarget& now);

/// How two versions of the code under test differ, as far as they have been compiled.
class SourceChange {
 public:
  SourceChange(const SourceTarget& before, const SourceTarget& now);

  /// Of the tested files.
  [[nodiscard]] const ChangedLines& lines() const { return lines_; }
  /// The changed files of the KFC layer that have not been compiled.
  [[nodiscard]] const std::vector<std::string>& untestedFiles() const { return untested_; }
  /// Those that both versions read from one place, so that no change to them can show.
  [[nodiscard]] const std::vector<std::string>& sharedFiles() const { return shared_; }
  [[nodiscard]] bool isEmpty() const { return lines_.empty() && untested_.empty(); }

  [[nodiscard]] std::vector<UnexecutedChange> unexecuted(const SourceTarget::LineCoverage& coverage) const;

 private:
  /// A file that only lost lines has an empty list.
  ChangedLines lines_;
  std::map<std::string, std::string> texts_;
  std::vector<std::string> untested_;
  std::vector<std::string> shared_;
};

}  // namespace kfcheck
