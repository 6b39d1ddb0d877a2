#pragma once

#include <functional>
#include <set>

#include "fuzz/fuzzers/fuzzer.h"

namespace kfcheck {

/// The inputs that campaigns keep: a folder for each fuzzer, and a file for each input, named by its hash. Two such
/// folders merge by copying one over the other.
class CorpusFolder {
 public:
  /// With an empty path the inputs last as long as the object. Throws InputError.
  explicit CorpusFolder(const std::filesystem::path& kept);
  ~CorpusFolder();
  CorpusFolder(const CorpusFolder&) = delete;
  CorpusFolder& operator=(const CorpusFolder&) = delete;

  [[nodiscard]] std::filesystem::path inputsOf(const Fuzzer& fuzzer) const { return root_ / fuzzer.name; }
  [[nodiscard]] const std::filesystem::path& scratch() const { return scratch_; }
  [[nodiscard]] bool isKept() const { return root_ != scratch_; }
  [[nodiscard]] size_t count(const Fuzzer& fuzzer) const { return list(fuzzer).size(); }

  /// Deletes the inputs that have come since the folder was opened, and for which `addsNothing` holds. It sees the
  /// older ones first, then the others from the shortest up.
  void prune(const Fuzzer& fuzzer, const std::function<bool(Bytes)>& addsNothing) const;

 private:
  [[nodiscard]] std::vector<std::filesystem::path> list(const Fuzzer& fuzzer) const;

  std::filesystem::path scratch_;
  std::filesystem::path root_;
  std::set<std::filesystem::path> inherited_;
};

}  // namespace kfcheck
