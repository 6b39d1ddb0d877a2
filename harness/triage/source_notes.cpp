#include "harness/triage/source_notes.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>

#include "harness/foreign/source_target.h"

namespace kfcheck {
namespace {

bool mentionsWord(std::string_view text, std::string_view word) {
  const auto continuesWord = [&](size_t at) {
    return at < text.size() && (std::isalnum(static_cast<unsigned char>(text[at])) != 0 || text[at] == '_');
  };
  for (size_t at = text.find(word); at != std::string_view::npos; at = text.find(word, at + 1)) {
    if ((at == 0 || !continuesWord(at - 1)) && !continuesWord(at + word.size())) {
      return true;
    }
  }
  return false;
}

void noteIdleDefines(Report& report, const Defines& defines, const std::vector<SourceFile>& tested) {
  Scenario settings;
  applyDefines(settings, defines);
  // The build keeps those that kfcheck does not read itself.
  const Build build = Build::of(settings);
  for (const auto& define : build.defines) {
    if (std::none_of(tested.begin(), tested.end(),
                     [&](const SourceFile& file) { return mentionsWord(file.text, define.first); })) {
      report.notes.push_back(fmt::format("-D {} names a macro that no tested file mentions.", define.first));
    }
  }
}

}  // namespace

void noteCoverage(Report& report, Target& target) {
  if (target.sources() == nullptr) {
    return;
  }
  for (const auto& [file, lines] : target.sources()->coverage()) {
    for (const auto& [line, executed] : lines) {
      report.sources.coverage[file][line] |= executed;
    }
  }
}

void noteSources(Report& report, Target& target, const Defines& defines) {
  SourceTarget* code = target.sources();
  const std::vector<SourceFile> tested = code != nullptr ? code->testedFiles() : std::vector<SourceFile>();
  noteIdleDefines(report, defines, tested);
  if (code == nullptr) {
    return;
  }
  SourceSummary& sources = report.sources;
  for (const SourceFile& file : tested) {
    sources.tested.push_back(file.path);
  }
  std::vector<std::string> untested;
  for (const SourceFile& file : code->protocolFiles()) {
    const bool isTested = std::find(sources.tested.begin(), sources.tested.end(), file.path) != sources.tested.end();
    (isTested ? sources.testedProtocol : untested).push_back(file.path);
  }
  // One scenario uses only a part of a release, and nobody takes it for more.
  if (!untested.empty() && report.isTriaged) {
    report.notes.push_back(fmt::format("Protocol files that were not tested: {}", fmt::join(untested, ", ")));
  }
  sources.stoodIn = code->stoodInFiles();
  noteCoverage(report, target);
}

}  // namespace kfcheck
