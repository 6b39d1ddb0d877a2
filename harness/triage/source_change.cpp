#include "harness/triage/source_change.h"

#include "harness/triage/code_text.h"

namespace kfcheck {

namespace {

/// By name. A file that it lacks is empty.
class OldFiles {
 public:
  explicit OldFiles(const SourceTarget& before) {
    for (const std::vector<SourceFile>& files : {before.testedFiles(), before.protocolFiles()}) {
      for (const SourceFile& file : files) {
        texts_.emplace(file.name, file.text);
        paths_.insert(file.path);
      }
    }
  }

  const std::string& textOf(const SourceFile& file) { return texts_[file.name]; }
  bool differFrom(const SourceFile& file) { return differInCode(textOf(file), file.text); }
  [[nodiscard]] bool sharePlaceOf(const SourceFile& file) const { return paths_.contains(file.path); }

 private:
  std::map<std::string, std::string> texts_;
  std::set<std::string> paths_;
};

}  // namespace

std::vector<std::string> changedProtocolFiles(const SourceTarget& before, const SourceTarget& now) {
  OldFiles old(before);
  std::vector<std::string> names;
  for (const SourceFile& file : now.protocolFiles()) {
    if (old.differFrom(file)) {
      names.push_back(file.name);
    }
  }
  return names;
}

SourceChange::SourceChange(const SourceTarget& before, const SourceTarget& now) {
  OldFiles old(before);
  std::set<std::string> tested;
  for (const SourceFile& file : now.testedFiles()) {
    tested.insert(file.name);
    if (old.sharePlaceOf(file)) {
      shared_.push_back(file.path);
    }
    if (old.differFrom(file)) {
      lines_[file.path] = changedLines(old.textOf(file), file.text);
      texts_[file.path] = file.text;
    }
  }
  for (const SourceFile& file : now.protocolFiles()) {
    if (!tested.contains(file.name) && old.differFrom(file)) {
      untested_.push_back(file.path);
    }
  }
}

std::vector<UnexecutedChange> SourceChange::unexecuted(const SourceTarget::LineCoverage& coverage) const {
  static const FileCoverage kNoCode;
  std::vector<UnexecutedChange> changes;
  for (const auto& [file, lines] : lines_) {
    const FileCoverage& compiled = coverage.contains(file) ? coverage.at(file) : kNoCode;
    const std::set<int> uncompiled = uncompiledStatements(texts_.at(file), compiled);
    for (const int line : lines) {
      if (const auto code = compiled.find(line); code != compiled.end() ? !code->second : uncompiled.contains(line)) {
        changes.push_back({file, line, code != compiled.end()});
      }
    }
  }
  return changes;
}

}  // namespace kfcheck
