// Sentences about a report that several formats share.
#pragma once

#include "harness/report/report.h"

namespace kfcheck {

/// Such as "1 case" and "2 cases".
std::string counted(size_t count, std::string_view noun);

/// The tested files with the lines that were reached, and the files that were stood in for.
std::vector<std::string> describeSources(const SourceSummary& sources);

/// What the reference compared and what it could not follow. Empty if it had nothing to do.
std::string describeResults(const Reach& reach);

/// The report's notes, and then a sentence for each file with changed lines that were never executed or compiled.
std::vector<std::string> warningsOf(const Report& report);

/// The new findings of one check in one function. A fault often shows for several operands, messages and proofs.
struct CauseGroup {
  std::vector<const ReportedFinding*> members;

  /// The one that explains the group best.
  [[nodiscard]] const ReportedFinding& example() const;
  /// As many of their subjects as fit in a short line.
  [[nodiscard]] std::string subjects() const;
};

/// Errors come first, and among them those that lie on a changed line.
std::vector<CauseGroup> causeGroupsOf(const Report& report);

}  // namespace kfcheck
