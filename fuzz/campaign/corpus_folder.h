#pragma once

#include <functional>
#include <map>
#include <set>

#include "fuzz/fuzzers/fuzzer.h"

namespace kfcheck {

/// The inputs that campaigns keep: a folder for each fuzzer, and a file for each input, named by its hash. Two such
/// folders merge by copying one over the other. The folder is read once, so that others may change it meanwhile.
class CorpusFolder {
 public:
  struct Input {
    std::string name;
    std::string bytes;
  };

  /// With an empty path the inputs last as long as the object. Throws InputError if the folder cannot be written.
  explicit CorpusFolder(std::filesystem::path kept);

  [[nodiscard]] bool isKept() const { return !root_.empty(); }
  /// The older ones first, in an order that does not depend on the file system.
  [[nodiscard]] const std::vector<Input>& inputsOf(const Fuzzer& fuzzer) const { return inputs_.at(&fuzzer); }

  /// Writes the file, if the folder is kept.
  void save(const Fuzzer& fuzzer, const Input& input);
  /// From now on inputsOf() has it.
  void add(const Fuzzer& fuzzer, Input input);

  /// Deletes the inputs that this object has written, and for which `addsNothing` holds. It sees the others first, and
  /// then these from the shortest up.
  void prune(const Fuzzer& fuzzer, const std::function<bool(Bytes)>& addsNothing);

  /// Why each file that is no input was passed over.
  [[nodiscard]] const std::vector<std::string>& unreadable() const { return unreadable_; }
  /// Why each input that could not be saved was not.
  [[nodiscard]] const std::vector<std::string>& unsaved() const { return unsaved_; }

 private:
  void load(const Fuzzer& fuzzer);
  [[nodiscard]] std::filesystem::path pathOf(const Fuzzer& fuzzer, const Input& input) const {
    return root_ / fuzzer.name / input.name;
  }

  std::filesystem::path root_;
  std::map<const Fuzzer*, std::vector<Input>> inputs_;
  std::set<std::pair<const Fuzzer*, std::string>> contents_;
  std::set<std::filesystem::path> written_;
  std::vector<std::string> unreadable_;
  std::vector<std::string> unsaved_;
};

}  // namespace kfcheck
