// Cube programs whose output is known from first principles.
#include "properties/cube/known_answers.h"
#include "properties/rapid/properties.h"

namespace kfcheck {
namespace {

void expectKnownAnswer(Bench& bench, rc::Gen<KnownAnswer> (*programs)(Chip)) {
  const std::span<const Chip> chips = bench.searchSpace.chips();
  const KnownAnswer known = *programs(*rc::gen::element(chips.front(), chips.back()));
  for (const Finding& finding : judgeKnownAnswer(known, bench.runner.target().cubeHeaders())) {
    // The scenario alone shows a fault of the headers, but not a wrong output.
    if (!finding.code.file.empty()) {
      bench.failing = known.scenario;
    }
    RC_FAIL(fmt::format("{}: {}", finding.check, finding.message));
  }
}

}  // namespace

void img2colThenMmadConvolves(Bench& bench) { expectKnownAnswer(bench, convolutions); }
void cubeLoadsRoundTrip(Bench& bench) { expectKnownAnswer(bench, roundTrips); }

}  // namespace kfcheck
