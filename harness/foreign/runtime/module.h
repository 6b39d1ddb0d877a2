#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "harness/checks/finding.h"

namespace kfcheck {

/// Rewritten foreign code, loaded into this process.
class Module {
 public:
  /// A variable that outlives a call. The module's own copy keeps the initial value.
  struct Static {
    Range range;
    /// The same in every module that has this variable, as if they were linked together.
    size_t id = 0;
  };

  /// A line of the code under test, in one basic block.
  struct Site {
    CodeSite id = CodeSite::None;
    /// As the compiler saw it.
    std::string_view file;
    std::string_view function;
    int line = 0;
    uint32_t* guard = nullptr;

    [[nodiscard]] bool wasExecuted() const { return *guard != 0; }
  };

  /// Throws InputError if the code uses a function that nothing defines.
  explicit Module(const std::filesystem::path& path);
  ~Module();
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  template <class Describe>
  [[nodiscard]] Describe describe() const {
    return reinterpret_cast<Describe>(describe_);
  }

  /// Null if the module exports no such name.
  [[nodiscard]] void* symbol(const std::string& name) const;

  /// In the order of their ids.
  [[nodiscard]] const std::vector<Site>& sites() const { return sites_; }
  /// Null if it is not this module's.
  [[nodiscard]] const Site* find(CodeSite site) const;
  [[nodiscard]] const Static* staticHolding(Range range) const;

  /// The loaded module whose code or data holds a range, or null.
  static const Module* holding(Range range);

 private:
  void readMap();

  void* handle_;
  void* describe_ = nullptr;
  Range image_;
  std::vector<Site> sites_;
  std::vector<Static> statics_;
};

}  // namespace kfcheck
