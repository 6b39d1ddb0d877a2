#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kfcheck {

/// The lines of a file that a report points into.
struct Listing {
  std::string file;
  std::vector<std::string> lines;

  /// Has no lines if the file is gone, is a stream or is not text. A report does not fail for that.
  static Listing read(const std::string& file);
  static Listing of(const std::string& file, const std::string& text);
  /// From 1. Empty if there is no such line.
  [[nodiscard]] std::string_view line(int number) const;
};

}  // namespace kfcheck
