#include "properties/rapid/properties.h"

#include <rapidcheck.h>
#include <rapidcheck/detail/TestListenerAdapter.h>

#include <iostream>
#include <sstream>

#include "harness/scenario/text/scenario_parser.h"
#include "harness/scenario/text/scenario_printer.h"
#include "properties/generate/generator.h"

namespace kfcheck {

std::span<const Property> allProperties() {
  static constexpr std::array kProperties{
      Property{"the ring acts as a plain queue", Check::QueueOutOfOrder, ringActsAsAQueue, true},
      Property{"head words survive packing", Check::QueueHeadWord, headWordsSurvive, true},
      Property{"messages survive the ring", Check::QueueCorrupted, messagesSurvive, true},
      Property{"the staging ring serves any sequence", Check::StagingOverlap, stagingRingServesAnySequence, true},
      Property{"the iterate machine serves any sequence", Check::IterateCallOrder, iterateServesAnySequence},
      Property{"the iterate machine serves any sequence through the SSBuffer", Check::IterateCallOrder,
               iterateServesAnySequenceInSsbuf},
      Property{"img2col then Mmad is a convolution", Check::ResultMismatch, img2colThenMmadConvolves},
      Property{"cube loads and transposes round-trip", Check::ResultMismatch, cubeLoadsRoundTrip},
  };
  return kProperties;
}

std::optional<std::string> falsify(const Property& property, Bench& bench, uint64_t seed, int tests) {
  // RapidCheck announces a seed of its own when it first reads its settings. That is not the one in use.
  std::streambuf* errors = std::cerr.rdbuf(nullptr);
  rc::detail::configuration();
  std::cerr.rdbuf(errors);

  rc::detail::TestParams params;
  params.seed = seed;
  params.maxSuccess = tests;
  params.maxSize = 40;
  rc::detail::TestListenerAdapter silent;
  bench.failing.reset();
  const rc::detail::TestResult result =
      rc::detail::checkTestable([&] { property.test(bench); }, rc::detail::TestMetadata(), params, silent);
  if (result.is<rc::detail::SuccessResult>()) {
    return std::nullopt;
  }
  std::ostringstream text;
  rc::detail::printResultMessage(result, text);
  return text.str();
}

std::vector<uint8_t> arbitraryChoices(size_t count) {
  return *rc::gen::container<std::vector<uint8_t>>(count,
                                                   rc::gen::resize(rc::kNominalSize, rc::gen::arbitrary<uint8_t>()))
              .as("choices");
}

Scenario arbitraryMachine(const Bench& bench, const Signature& types) {
  const std::vector<uint8_t> bytes = arbitraryChoices(9);
  Choices choices(bytes);
  return bench.searchSpace.emptyScenario(choices, types);
}

void scenariosPrintBack(Bench& bench) {
  const std::vector<uint8_t> bytes = arbitraryChoices(400);
  Choices choices(bytes);
  const Scenario scenario = generateScenario(choices, bench.searchSpace);
  const std::string text = printScenario(scenario);
  const Scenario read = parseScenario(text, "printed");
  RC_ASSERT(printScenario(read) == text);
  RC_ASSERT(read.launch == scenario.launch && read.seed == scenario.seed && read.schedule == scenario.schedule);
  // Tensors are numbered afresh, so the programs are compared by what they do.
  const Plan planned = makePlan(scenario);
  const Plan replanned = makePlan(read);
  RC_ASSERT(replanned.calls == planned.calls && replanned.work == planned.work &&
            replanned.memoryBytes == planned.memoryBytes);
}

}  // namespace kfcheck
