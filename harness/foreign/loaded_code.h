#pragma once

#include <list>

#include <map>
#include "harness/foreign/compile_cache.h"
#include "harness/foreign/runtime/module.h"
#include "harness/foreign/source_target.h"

namespace kfcheck {

/// The modules that a target has loaded, and what they tell of the user's files.
class LoadedCode {
 public:
  explicit LoadedCode(const SourceView& view) : view_(view) {}

  /// Throws InputError.
  const Module& load(const CompileCache::Result& compiled);

  [[nodiscard]] SourceLocation locate(CodeSite site) const;
  [[nodiscard]] SourceTarget::LineCoverage coverage() const;
  SourceTarget::LineCoverage coverageOf(const std::function<void()>& work);
  /// The files under test that the compiler read from the disk. Each is named from its root.
  [[nodiscard]] std::vector<SourceFile> files() const;

 private:
  const SourceView& view_;
  std::list<Module> modules_;
  /// By path: the name in the view.
  std::map<std::string, std::string> read_;
  /// By name in the view: what testedPath() gives. Most cases have a finding to locate.
  mutable std::map<std::string_view, std::optional<std::filesystem::path>> testedPaths_;
};

}  // namespace kfcheck
