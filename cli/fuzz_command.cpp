#include "cli/search.h"

namespace kfcheck {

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
  const CorpusFolder corpus(options.corpus);
  search.report().searches = std::find(fuzzers.begin(), fuzzers.end(), &fuzzerNamed("scenario")) != fuzzers.end();
  return search.run([&] {
    search.terrain();
    search.prepareBefore();
    search.campaign().fuzz(fuzzers, options.time.value_or(kDefaultBudget), corpus);
    search.campaign().merge(fuzzers, corpus);
    if (search.report().reach.cases == 0) {
      search.report().undecided.emplace_back("No case was run.");
    }
  });
}

}  // namespace kfcheck
