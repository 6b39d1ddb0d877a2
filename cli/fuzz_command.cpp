#include <fmt/core.h>

#include <algorithm>

#include "cli/search.h"

namespace kfcheck {
namespace {

void noteTroubleWithCorpus(const CorpusFolder& corpus, Report& report) {
  if (!corpus.unreadable().empty()) {
    report.notes.push_back(fmt::format("Files of the corpus that were passed over: {}. The first is {}",
                                       corpus.unreadable().size(), corpus.unreadable().front()));
  }
  if (!corpus.unsaved().empty()) {
    report.undecided.push_back(fmt::format("Inputs that could not be saved in the corpus: {}. The first is {}",
                                           corpus.unsaved().size(), corpus.unsaved().front()));
  }
}

}  // namespace

int fuzzCommand(const Options& options) {
  constexpr Seconds kDefaultBudget{60};
  std::vector<const Fuzzer*> fuzzers;
  for (const Fuzzer& fuzzer : allFuzzers()) {
    const auto names = [&](const std::string& name) { return &fuzzerNamed(name) == &fuzzer; };
    if (std::count_if(options.operands.begin(), options.operands.end(), names) != 0 || options.operands.empty()) {
      fuzzers.push_back(&fuzzer);
    }
  }
  Search search(options);
  CorpusFolder corpus(options.corpus);
  const auto runs = [&](std::string_view name) {
    return std::find(fuzzers.begin(), fuzzers.end(), &fuzzerNamed(name)) != fuzzers.end();
  };
  search.report().searches = runs("scenario");
  if (runs("cube") && search.target().sources() != nullptr && search.target().cubeHeaders() == nullptr) {
    search.report().notes.emplace_back("No cube header was found, so the fuzzer cube tested only kfcheck's model.");
  }
  return search.run([&] {
    Campaign& campaign = search.campaign();
    if (options.operands.empty()) {
      const bool takesRawMessages = search.target().engine() == EngineKind::Own;
      std::erase_if(fuzzers, [&](const Fuzzer* fuzzer) {
        return !fuzzer->suits(search.searchSpace()) || (!takesRawMessages && fuzzer == &fuzzerNamed("message"));
      });
    }
    search.step("fuzzing", [&] { campaign.fuzz(fuzzers, options.time.value_or(kDefaultBudget), corpus); });
    search.step("corpus merge", [&] { campaign.merge(fuzzers, corpus); });
    noteTroubleWithCorpus(corpus, search.report());
    if (search.report().reach.cases == 0) {
      search.report().undecided.emplace_back("No case was run.");
    }
  });
}

}  // namespace kfcheck
