// The files of obligations, and the builds that each is proved for.
#pragma once

#include "harness/foreign/headers/loose_headers.h"
#include "harness/foreign/release/release_sources.h"
#include "properties/proofs/program.h"

namespace kfcheck::proof {

/// What a file of obligations is compiled with. The model stands in for a header that is absent.
enum class Part : uint8_t { Model, Queue, Client, Service };

struct SuiteEntry {
  /// obligations/NAME.cpp, whose obligations are called NAME.something.
  std::string name;
  Part part = Part::Model;
  Build build;
  bool variesWithRing = false;
  bool variesWithRatio = false;
  /// Not the ring size that the user builds with. A header may refuse it.
  bool swept = false;
  bool variesWithChip = false;
};

/// The costly entries come first. A setting that is among the defines is not swept.
std::vector<SuiteEntry> suiteEntries(const HeaderFiles& files, const Defines& defines, bool sweep);

/// The user's files, with the obligations beside them.
class SuiteSources {
 public:
  explicit SuiteSources(const HeaderFiles& files);

  [[nodiscard]] const CompileCache& cache() const { return release_ ? release_->cache() : loose_->cache(); }
  /// Whether an entry is about any of the user's code.
  [[nodiscard]] bool involves(Part part) const;
  [[nodiscard]] ObligationProgram programFor(const SuiteEntry& entry, bool sweep) const;
  /// Throws if the fault is not in the interface of loose headers, and else returns its text.
  [[nodiscard]] std::string blameFailure(const CompileCache::Result& result) const;

 private:
  [[nodiscard]] CompileCache::Unit preludeFor(const SuiteEntry& entry) const;

  const HeaderFiles& files_;
  std::optional<LooseHeaders> loose_;
  std::optional<ReleaseSources> release_;
};

}  // namespace kfcheck::proof
