#include "fuzz/fuzzers/state_feedback.h"

#include <bit>
#include <utility>

namespace kfcheck {
namespace {

// libFuzzer takes every byte of this section for a counter.
__attribute__((section("__libfuzzer_extra_counters"), used, no_sanitize("address"))) std::array<uint8_t, 4096>
    stateCounters;

uint64_t magnitudeOf(uint64_t count) { return static_cast<uint64_t>(std::bit_width(count)); }

}  // namespace

std::span<uint8_t> StateFeedback::counters() { return stateCounters; }

void StateFeedback::mark(uint64_t kind, uint64_t first, uint64_t second) {
  stateCounters[scramble(kind << 56 ^ first << 28 ^ second) % stateCounters.size()] = 1;
}

void StateFeedback::begin(const Watched& watched, Checkers& checkers) {
  watched_ = &watched;
  ledger_ = &checkers.ledger();
  lastServed_ = CoreId::Aiv0;
  watched.ring.posted.connect<&StateFeedback::onPosted>(this);
  watched.ring.served.connect<&StateFeedback::onServed>(this);
  watched.ring.rolledBack.connect<&StateFeedback::onRolledBack>(this);
  watched.protocol.reserved.connect<&StateFeedback::onReserved>(this);
  watched.protocol.refused.connect<&StateFeedback::onRefused>(this);
  watched.cube.signals.misused.connect<&StateFeedback::onMisused>(this);
}

uint64_t StateFeedback::functionInHand() const {
  const Posted* posted = ledger_->inHand();
  const std::optional<Function> function =
      posted != nullptr ? watched_->ring.functionOf(posted->message) : std::nullopt;
  return function ? ordinal(*function) : kFunctionCount;
}

void StateFeedback::onPosted(const Visit& visit, const Post& post) {
  const CoreId core = visit.ring;
  const size_t depth = ledger_->queued(core).size();
  const bool lastSlot = post.slot + kMessageBytes == watched_->regionsOf(core).ring.end();
  mark(1, magnitudeOf(depth) * 4 + (depth == watched_->limits.ringSlots ? 2 : 0) + (lastSlot ? 1 : 0), ordinal(core));
}

void StateFeedback::onServed(CoreId core) {
  const bool sameRing = std::exchange(lastServed_, core) == core;
  const uint64_t results = magnitudeOf(static_cast<uint64_t>(ledger_->resultsIssued()));
  mark(2, functionInHand(), results * 4 + (sameRing ? 2 : 0) + (ledger_->queued(sibling(core)).empty() ? 1 : 0));
  if (const Request* request = ledger_->inHand() != nullptr ? ledger_->inHand()->request.get() : nullptr) {
    const Signature& types = *request->signature;
    uint64_t traits = ordinal(request->answer);
    for (const bool trait : {types.isShared(), types.sharesInput(), types.stages(), request->asked.bias.has_value(),
                             request->fake, request->write.sequential}) {
      traits = 2 * traits + (trait ? 1 : 0);
    }
    mark(3, functionInHand(), traits);
  }
}

void StateFeedback::onRolledBack(const Visit& visit) {
  const CoreId core = visit.ring;
  mark(4, visit.slot.value / kMessageBytes % 8, 2 * magnitudeOf(ledger_->queued(core).size()) + ordinal(core));
}

void StateFeedback::onReserved(CoreId core, const StagedBlock& block) {
  const Range ring = watched_->regionsOf(core).staging;
  mark(5, 4 * (block.range.end() - ring.begin) / std::max<uint64_t>(1, ring.bytes),
       block.range.begin == ring.begin ? 1 : 0);
}

void StateFeedback::onRefused(CoreId /*core*/, Refusal refusal) { mark(6, functionInHand(), ordinal(refusal)); }

void StateFeedback::onMisused(const Engine& /*engine*/, Misuse misuse) { mark(7, functionInHand(), ordinal(misuse)); }

void StateFeedback::endCubeProgram(const CubeOutcome& outcome) {
  for (const uint64_t feature : outcome.features) {
    mark(9, 0, feature);
  }
}

void StateFeedback::end(const Watched& watched, Checkers& /*checkers*/) {
  for (const Finding& finding : watched.findings.all()) {
    mark(8, ordinal(finding.check));
  }
}

}  // namespace kfcheck
