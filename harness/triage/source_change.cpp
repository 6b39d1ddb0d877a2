#include "harness/triage/source_change.h"

#include "harness/triage/code_text.h"

namespace kfcheck {

SourceChange::SourceChange(const SourceTarget& before, const SourceTarget& now) {
  std::map<std::string, std::string> oldTexts;
  std::set<std::string> oldPaths;
  for (const std::vector<SourceFile>& files : {before.testedFiles(), before.protocolFiles()}) {
    for (const SourceFile& file : files) {
      oldTexts.emplace(file.name, file.text);
      oldPaths.insert(file.path);
    }
  }
  std::set<std::string> tested;
  for (const SourceFile& file : now.testedFiles()) {
    tested.insert(file.name);
    if (oldPaths.contains(file.path)) {
      shared_.push_back(file.path);
    }
    if (differInCode(oldTexts[file.name], file.text)) {
      lines_[file.path] = changedLines(oldTexts[file.name], file.text);
      texts_[file.path] = file.text;
    }
  }
  for (const SourceFile& file : now.protocolFiles()) {
    if (!tested.contains(file.name) && differInCode(oldTexts[file.name], file.text)) {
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
