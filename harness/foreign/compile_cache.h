#pragma once

#include <span>
#include <vector>

#include "harness/foreign/headers/header_files.h"
#include "harness/support/files.h"

namespace kfcheck {

/// The shim, and the freestanding headers of the model that it includes.
std::span<const EmbeddedFile> shimFiles();

/// Compiles sources that include the user's headers, and keeps the results under $XDG_CACHE_HOME/kfcheck.
///
/// The compiler sees a copy of each header, among empty files that stand for everything it includes. So its relative
/// includes never reach its real neighbours, and the shim supplies what they would.
class CompileCache {
 public:
  struct Unit {
    std::string source;
    /// All but the standard, the include paths and the names of the files.
    std::vector<std::string> flags;
  };
  struct Result {
    /// Empty if the unit did not compile.
    std::filesystem::path output;
    /// With the user's paths in place of those of the copies.
    std::string diagnostics;
  };

  /// `support` can be included by path, like the shim. Throws InputError.
  explicit CompileCache(std::vector<HeaderFile> headers, std::span<const EmbeddedFile> support = {});

  /// The directive that includes one of the headers.
  [[nodiscard]] std::string include(const HeaderFile& header) const;
  /// Builds what is not cached, side by side. Throws InputError if there is no compiler.
  std::vector<Result> compile(const std::vector<Unit>& units) const;

  /// The user's header for a file that the compiler or its debug information names.
  [[nodiscard]] const HeaderFile* original(std::string_view file) const;
  /// Throws InputError if the first error of a failed unit lies in a user's header. Otherwise returns its text.
  [[nodiscard]] std::string blameFailure(const Result& result) const;
  /// Other results that depend on the headers alone may be kept here too.
  [[nodiscard]] const std::filesystem::path& folder() const { return folder_; }

 private:
  [[nodiscard]] std::filesystem::path copyOf(size_t index) const;
  void stage(std::span<const EmbeddedFile> support) const;
  [[nodiscard]] std::string withOriginalPaths(std::string text) const;

  std::vector<HeaderFile> headers_;
  std::filesystem::path folder_;
};

/// $KFCHECK_CXX, or else the clang that built kfcheck, or else any on the path.
const std::string& headerCompiler();

/// A hash for file names.
std::string contentHash(std::string_view bytes);

}  // namespace kfcheck
