#pragma once

#include <array>
#include <filesystem>
#include <set>

#include "harness/checks/finding.h"

namespace kfcheck {

/// Findings that a team has accepted. They are named by identity and not by line, so the file outlives edits.
class Baseline {
 public:
  static constexpr int kFormatVersion = 1;

  /// Throws InputError.
  static Baseline load(const std::filesystem::path& path);
  void save(const std::filesystem::path& path) const;

  void add(const Finding& finding);
  void add(const Baseline& other) { entries_.insert(other.entries_.begin(), other.entries_.end()); }
  /// Whether it lists a finding with the same cause.
  [[nodiscard]] bool contains(const Finding& finding) const;

 private:
  /// Check, function and subject, as text: a file may name a check of a later release.
  std::set<std::array<std::string, 3>> entries_;
};

}  // namespace kfcheck
