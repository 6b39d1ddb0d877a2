// The command line, parsed. Only main.cpp knows the parser.
#pragma once

#include <chrono>
#include <filesystem>

#include "harness/sim/target.h"

namespace kfcheck {

using Seconds = std::chrono::duration<double>;

struct TargetOptions {
  std::filesystem::path headers;
  std::filesystem::path queueHeader;
  std::filesystem::path serviceHeader;
  Defines defines;
  /// These narrow a search.
  std::optional<Chip> chip;
  std::optional<TransportKind> transport;
  EngineKind engine = EngineKind::Own;
};

/// Files to write, by format. "-" is standard output.
struct ReportFiles {
  std::string json;
  std::string junit;
  std::string sarif;
  std::string markdown;
  /// Line coverage of the code under test, as lcov.
  std::string coverage;
  // Pictures of one schedule, which only `run` draws.
  std::string trace;
  std::string html;
};

struct Options {
  std::string command;
  /// Files, fuzzers, obligations or a check id, as the command takes them.
  std::vector<std::string> operands;
  TargetOptions target;
  ReportFiles reports;
  uint64_t seed = 1;

  // verify, fuzz and prove
  std::filesystem::path against;
  std::filesystem::path baseline;
  std::filesystem::path writeBaseline;
  std::filesystem::path out = "kfcheck-out";
  bool failFast = false;
  bool strict = false;
  /// Explain known findings too, instead of counting them.
  bool showKnown = false;

  // verify, fuzz and explore
  std::optional<Seconds> time;
  unsigned jobs = 1;
  ClientKind client = ClientKind::Intended;
  std::filesystem::path corpus;

  // run
  std::optional<int64_t> schedules;
  std::filesystem::path dump;
  // run, for a kernel's source
  std::vector<std::filesystem::path> includeFolders;
  std::vector<std::string> golden;
  std::optional<uint32_t> blocks;

  // explore
  uint32_t splitPosts = 0;
  std::optional<uint64_t> memoryBytes;

  // prove
  bool sweep = false;
  /// Put to Z3 also what the prover settles without it.
  bool audit = false;
  std::filesystem::path smt2;

  // minimize
  std::filesystem::path output;

  // checks
  bool markdown = false;

  /// Then nothing else may be written there.
  [[nodiscard]] bool sendsFileToStandardOutput() const;
};

/// "90", "30s", "10m", "8h" or "1h30m". Throws InputError.
Seconds parseDuration(std::string_view text);
/// "NAME=VALUE", or "NAME" for 1. Throws InputError.
void parseDefine(std::string_view text, Defines& into);

}  // namespace kfcheck
