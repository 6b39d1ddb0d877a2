// Proves the obligations for one target.
#pragma once

#include <chrono>
#include <functional>

#include "harness/foreign/headers/header_files.h"
#include "harness/scenario/scenario.h"
#include "properties/proofs/result.h"

namespace kfcheck {

struct ProofSettings {
  using Clock = std::chrono::steady_clock;

  Defines defines;
  /// Obligations such as "ring.receive", or families such as "ring". None means all.
  std::vector<std::string> names;
  /// More ring sizes, types and layouts.
  bool sweep = false;
  /// A folder for the queries. Cached results are then not used.
  std::filesystem::path smt2;
  /// Cached results are then not used either.
  proof::Audit audit = proof::Audit::No;
  unsigned jobs = 1;
  /// The outer timers. What they stop is undecided, and is not cached.
  Clock::duration timePerObligation = std::chrono::minutes(3);
  Clock::time_point deadline = Clock::time_point::max();
  /// Sees each result as it comes. If it returns true, the obligations that are not done are left out.
  std::function<bool(const ObligationResult&)> stopAfter;
};

/// Sorted by name and build. Results are cached by the content of the headers. Throws InputError.
std::vector<ObligationResult> proveTarget(const HeaderFiles& files, const ProofSettings& settings);

}  // namespace kfcheck
