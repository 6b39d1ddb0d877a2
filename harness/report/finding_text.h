// One finding told in full.
#pragma once

#include "harness/report/report.h"

namespace kfcheck {

/// A finding, with the other findings of the report that it causes.
struct Story {
  const ReportedFinding* cause;
  std::vector<const ReportedFinding*> effects;
};

/// Of the new findings, errors first.
std::vector<Story> storiesOf(const Report& report);

/// All but its first word, which is the verdict.
std::string tellStory(const Story& story);

/// With the verdict, for the formats that quote it.
std::string formatFinding(const ReportedFinding& entry);

/// "file:line", or as much of that as is known.
std::string formatLocation(const SourceLocation& location);

/// Breaks the lines that are too long to read. The rest of a broken line is indented.
std::string wrapLongLines(std::string_view text);

}  // namespace kfcheck
