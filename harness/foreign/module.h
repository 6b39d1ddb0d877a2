#pragma once

#include <filesystem>
#include <functional>
#include <unordered_map>

#include "harness/checks/finding.h"

struct Dwarf;

namespace kfcheck {

/// A compiled header, loaded into this process.
class Module {
 public:
  /// Throws InputError if the header uses a function that nothing defines.
  explicit Module(const std::filesystem::path& path);
  ~Module();
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;

  template <class Describe>
  [[nodiscard]] Describe describe() const {
    return reinterpret_cast<Describe>(describe_);
  }
  /// Its code and its data.
  [[nodiscard]] Range image() const { return image_; }

  /// With the file as the compiler saw it.
  const SourceLocation& locate(CodeSite site);
  /// Visits each line that has code, once for each piece of it.
  void forEachLine(const std::function<void(const char* file, int line, bool executed)>& visit);

 private:
  Dwarf* debugInformation();

  void* handle_;
  void* describe_ = nullptr;
  Range image_;
  /// For each basic block: a word that is 0 until it runs, and its address with some flags.
  std::span<uint32_t> guards_;
  const uintptr_t* blocks_ = nullptr;
  int descriptor_ = -1;
  Dwarf* dwarf_ = nullptr;
  std::unordered_map<CodeSite, SourceLocation> located_;
};

}  // namespace kfcheck
