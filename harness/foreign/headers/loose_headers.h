#pragma once

#include <map>
#include <set>

#include "harness/foreign/compile_cache.h"
#include "harness/foreign/headers/header_files.h"

namespace kfcheck {

/// Headers that are compiled where they lie, among their real neighbours.
///
/// The shim stands in for the vendor's API, so an include of one of that API's files finds nothing in it. Nor does an
/// include of a file that does not exist.
class LooseHeaders {
 public:
  explicit LooseHeaders(std::vector<HeaderFile> headers, std::span<const EmbeddedFile> support = {});

  [[nodiscard]] const CompileCache& cache() const { return cache_; }
  /// The directive that includes one of the headers.
  [[nodiscard]] std::string include(const HeaderFile& header) const;
  [[nodiscard]] static CompileCache::Unit unit(std::string source, std::vector<std::string> flags);
  /// The names of the includes that find nothing.
  [[nodiscard]] const std::set<std::string>& stoodIn() const { return stoodIn_; }
  /// Of a header, and of the neighbours that it includes.
  [[nodiscard]] std::vector<std::string> textsOf(const HeaderFile& header) const;

 private:
  SourceView makeView();
  void followIncludes(SourceView& view, size_t root, const std::string& name, const std::string& text);
  [[nodiscard]] size_t rootOf(const HeaderFile& header) const;

  std::vector<HeaderFile> headers_;
  std::set<std::string> stoodIn_;
  /// For each header: the texts of it and its neighbours, by name.
  std::vector<std::map<std::string, std::string>> reached_;
  CompileCache cache_;
};

}  // namespace kfcheck
