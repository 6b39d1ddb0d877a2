// Edits of the kinds that real pull requests have, done rightly and done subtly wrong. Which is which is
// model-labelled.
#pragma once

#include "tests/support/files.h"

namespace kfcheck {

struct NamedEdit {
  std::string name;
  std::vector<HeaderEdit> edits;
  /// Files to add beside the headers, by name.
  std::vector<std::pair<std::string, std::string>> newFiles;
};

/// Repairs of the documented faults, new messages, fields and files, and caches and shortcuts.
std::vector<NamedEdit> harmlessPullRequests();
/// Each of those with one slip in it, and faults placed just behind a known one.
std::vector<NamedEdit> faultyPullRequests();

}  // namespace kfcheck
