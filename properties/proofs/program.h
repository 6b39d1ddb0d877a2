// A source file of obligations, compiled twice: to LLVM IR for the prover, and to a program that replays.
#pragma once

#include "harness/foreign/compile_cache.h"
#include "properties/proofs/ir/module.h"
#include "properties/proofs/result.h"

namespace kfcheck {

/// The obligations, and the parts of the model that they call.
std::span<const EmbeddedFile> obligationFiles();

}  // namespace kfcheck

namespace kfcheck::proof {

struct NativeRun {
  /// "failed" if what was awaited did fail.
  std::string outcome;
  NamedValues notes;
};

class ObligationProgram {
 public:
  /// The cache has obligationFiles(). Lines of the headers are blamed, and those of the model if `blamesModel`.
  ObligationProgram(const CompileCache& cache, CompileCache::Unit unit, bool blamesModel)
      : cache_(&cache), unit_(std::move(unit)), blamesModel_(blamesModel) {}

  [[nodiscard]] const CompileCache& cache() const { return *cache_; }
  [[nodiscard]] CompileCache::Unit bitcodeUnit() const;
  [[nodiscard]] IrModule read(const std::filesystem::path& bitcode) const;

  /// Stops when the label or the hazard `awaited` fails. An input that is not given has its least value.
  [[nodiscard]] NativeRun run(const std::string& obligation, const std::string& awaited,
                              const NamedValues& inputs) const;
  /// A user's file has its name in the view, which is the same wherever it lies, and a file of the model from the root
  /// of the project.
  [[nodiscard]] SourceLocation locate(const CodePlace& place) const;

 private:
  const CompileCache* cache_;
  CompileCache::Unit unit_;
  bool blamesModel_;
};

}  // namespace kfcheck::proof
