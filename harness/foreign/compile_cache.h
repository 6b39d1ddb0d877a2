#pragma once

#include <filesystem>
#include <span>
#include <string>
#include <vector>

#include <map>
#include "harness/foreign/rewrite/rewrite.h"
#include "harness/foreign/source_view.h"
#include "harness/support/files.h"

namespace kfcheck {

/// The device's headers, the shim, the adapters, and the freestanding headers of the model that they include.
std::span<const EmbeddedFile> shimFiles();
/// The source of the rewrite, on which every module depends.
std::span<const EmbeddedFile> rewriteSources();

/// Compiles sources that include the user's files, and keeps the results under $XDG_CACHE_HOME/kfcheck.
///
/// A result is used again as long as every file that the compiler read for it has the same contents.
class CompileCache {
 public:
  struct Unit {
    std::string source;
    /// All but the standard, the include paths and the names of the files.
    std::vector<std::string> flags;
    /// Folders of the view, in the order of search. Those in `lastFolders` come after the system's.
    std::vector<std::string> folders;
    std::vector<std::string> lastFolders;
    /// Files of the view that are empty for this unit.
    std::vector<std::string> blanked;
    /// Whether it is to be rewritten, and linked for Module to load.
    bool isModule = false;
    Code code = Code::Protocol;
  };

  struct Result {
    /// Empty if the unit did not compile.
    std::filesystem::path output;
    /// With the user's own paths.
    std::string diagnostics;
    /// The file of the first error, and all that were read, by their names in the view.
    std::string failedIn;
    std::vector<std::string> read;
  };

  /// `support` can be included by path, like the shim.
  explicit CompileCache(SourceView view, std::span<const EmbeddedFile> support = {});

  [[nodiscard]] const SourceView& view() const { return view_; }
  /// Builds what is not cached, side by side. Throws InputError if there is no compiler.
  [[nodiscard]] std::vector<Result> compile(const std::vector<Unit>& units) const;
  /// Throws InputError if the first error of a failed unit lies in a file under test. Otherwise returns its text.
  [[nodiscard]] std::string blameFailure(const Result& result) const;

 private:
  class Batch;

  [[nodiscard]] std::filesystem::path folderOf(const Unit& unit) const;
  [[nodiscard]] std::filesystem::path recordFor(const Unit& unit, const std::vector<std::string>& read) const;
  [[nodiscard]] std::optional<Result> cached(const Unit& unit) const;
  [[nodiscard]] const std::string& hashOf(const std::string& name) const;

  SourceView view_;
  /// Of all that is the same for every unit.
  std::string key_;
  mutable std::map<std::string, std::string> hashes_;
};

/// $KFCHECK_CXX, or else the clang that goes with kfcheck's LLVM, or else any on the path.
const std::string& headerCompiler();
/// The words of $KFCHECK_CXXFLAGS.
std::vector<std::string> extraCompilerFlags();

/// A hash for file names.
std::string contentHash(std::string_view bytes);

}  // namespace kfcheck
