#pragma once

#include <functional>
#include <map>

#include "harness/foreign/headers/header_files.h"
#include "harness/sim/target.h"

namespace kfcheck {

/// A file of the code under test.
struct SourceFile {
  /// As the user named it, and as findings and coverage name it.
  std::string path;
  /// What the same file is called in another version of the code.
  std::string name;
  std::string text;
};

/// A target that is compiled from the user's files.
class SourceTarget : public Target {
 public:
  /// By path and line: whether any case has executed it.
  using LineCoverage = std::map<std::string, std::map<int, bool>>;

  [[nodiscard]] virtual const HeaderFiles& files() const = 0;

  /// The files that have been compiled so far.
  [[nodiscard]] virtual std::vector<SourceFile> testedFiles() const = 0;
  /// The files of the KFC layer, be they compiled or not.
  [[nodiscard]] virtual std::vector<SourceFile> protocolFiles() const = 0;
  /// The names of the files in whose place kfcheck's own code was compiled.
  [[nodiscard]] virtual std::vector<std::string> stoodInFiles() const = 0;

  /// The lines that have code in what has been compiled so far.
  virtual LineCoverage coverage() = 0;
  /// The same for one piece of work alone.
  virtual LineCoverage coverageOf(const std::function<void()>& work) = 0;
  /// Faults of the declarations in what has been compiled so far, which no case would show.
  [[nodiscard]] virtual std::vector<Finding> faultyDeclarations() const = 0;
};

}  // namespace kfcheck
