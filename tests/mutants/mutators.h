// Mechanical edits of a header, made from its text alone.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kfcheck {

struct Mutant {
  /// The enclosing function or struct, the edit, and which of its kind it is there. It outlives moved lines.
  std::string id;
  int line = 0;
  /// The bytes of the header that it replaces.
  size_t offset = 0;
  size_t length = 0;
  std::string replacement;
};

/// Deleted statements, changed comparisons, constants and widths, and like-named identifiers swapped. Some of them
/// do not compile. Comments, directives and assertions are left alone.
std::vector<Mutant> mutantsOf(std::string_view header);

}  // namespace kfcheck
