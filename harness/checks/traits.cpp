#include "harness/checks/traits.h"

#include <array>

namespace kfcheck {
namespace {

using Raw = UnderRawMessages;

constexpr CheckTraits kRingFault{.harmsAnyCore = kBrokenRing, .raw = Raw::Error, .usesGarbage = true};
constexpr CheckTraits kLostMessage{.harmsAnyCore = kNoProgress | kWrongData | kWrongEvents | kWrongReleases,
                                   .raw = Raw::Error};
constexpr CheckTraits kCacheWriteFault{
    .harmsAnyCore = kBrokenRing, .raw = Raw::ErrorOnChangedLine, .usesGarbage = true, .neverExcused = true};
constexpr CheckTraits kOverwrittenBlock{.follows = kWrongReleases,
                                        .harmsOwnCore = kWrongValues | kWrongData,
                                        .likeness = Likeness::Call,
                                        .usesGarbage = true};
constexpr CheckTraits kWrongRelease{.harmsAnyCore = kWrongReleases | kNoProgress | kWrongData,
                                    .likeness = Likeness::Call};
constexpr CheckTraits kWrongResult{.follows = kWrongData, .likeness = Likeness::Call, .isVisibleEffect = true};
constexpr CheckTraits kWrongNumber{.harmsOwnCore = kWrongValues | kWrongSettings | kWrongData,
                                   .raw = Raw::ReportedInCode};
constexpr CheckTraits kCrash{.harmsAnyCore = kEndOfCase, .raw = Raw::ReportedInCode};
constexpr CheckTraits kHang{.follows = kNoProgress,
                            .harmsAnyCore = kEndOfCase,
                            .likeness = Likeness::Call,
                            .raw = Raw::ReportedInCode,
                            .isVisibleEffect = true};

}  // namespace

std::span<const TraitsOfCheck> traitTable() {
  static constexpr auto kTable = std::to_array<TraitsOfCheck>({
      {"queue.slot-outside-ring", kRingFault},
      {"queue.slot-reused", kRingFault},
      {"queue.out-of-order", kRingFault},
      {"queue.rollback", kRingFault},
      {"queue.phantom", kRingFault},
      {"queue.corrupted", kRingFault},
      {"queue.unwritten", kRingFault},
      {"queue.free-not-visible", kRingFault},
      {"queue.head-word", kRingFault},
      {"queue.layout", kRingFault},
      {"queue.interface", kRingFault},
      {"queue.lost", kLostMessage},
      {"queue.no-message", kLostMessage},
      {"queue.no-call", kLostMessage},
      {"queue.refused", {.harmsAnyCore = kLostMessage.harmsAnyCore}},
      {"queue.turn-order", {.harmsAnyCore = kNoProgress | kWrongData}},
      {"queue.unknown-accepted", {.likeness = Likeness::Call, .raw = Raw::Reported}},

      {"cache.stale-read",
       {.follows = kWrongValues,
        .harmsOwnCore = kWrongValues | kWrongSettings | kWrongData,
        .raw = Raw::ErrorOnChangedLine,
        .usesGarbage = true,
        .neverExcused = true}},
      {"cache.lost-write", kCacheWriteFault},
      {"cache.dirty-line", kCacheWriteFault},

      {"workspace.overlap", kRingFault},
      {"workspace.misaligned", kRingFault},
      {"workspace.out-of-bounds", kRingFault},
      {"workspace.not-cleared", kRingFault},
      {"workspace.over-cleared", kRingFault},

      {"staging.overlap", kOverwrittenBlock},
      {"staging.early-release", kOverwrittenBlock},
      {"staging.outside-ring", {.harmsAnyCore = kWrongReleases | kWrongData, .usesGarbage = true}},
      {"staging.wrong-owner", kWrongRelease},
      {"staging.bad-mark", kWrongRelease},
      {"staging.unreleased", {.follows = kWrongReleases, .harmsOwnCore = kNoProgress}},

      {"event.missing", {.harmsAnyCore = kWrongEvents | kNoProgress}},
      {"event.stray", {.harmsAnyCore = kWrongEvents | kNoProgress | kWrongData}},
      {"event.early", {.harmsOwnCore = kWrongData}},
      {"event.wrong-wake",
       {.follows = kWrongEvents, .harmsAnyCore = kWrongEvents | kNoProgress | kWrongData, .likeness = Likeness::Call}},
      {"event.overflow", {.follows = kWrongEvents, .harmsAnyCore = kWrongEvents | kNoProgress}},
      {"event.left-over", {.follows = kWrongEvents}},

      {"liveness.deadlock", kHang},
      {"liveness.livelock", kHang},

      {"iterate.call-order",
       {.follows = kWrongSettings, .harmsOwnCore = kWrongSettings | kWrongData | kWrongEvents | kNoProgress}},
      {"iterate.taken-over", {.harmsAnyCore = kWrongData}},
      {"iterate.setting-lost",
       {.follows = kWrongValues, .harmsOwnCore = kWrongSettings | kWrongData, .grouping = Grouping::BySetting}},
      {"iterate.tile-count", {.harmsOwnCore = kWrongData | kWrongEvents | kNoProgress}},

      {"result.mismatch", kWrongResult},
      {"result.stray-write", kWrongResult},

      // An access outside all memory is a bus error, which stops the core.
      {"memory.out-of-bounds",
       {.follows = kWrongSettings,
        .harmsAnyCore = kWrongData | kEndOfCase,
        .likeness = Likeness::Call,
        .usesGarbage = true}},
      {"memory.outside-message",
       {.harmsOwnCore = kWrongNumber.harmsOwnCore, .raw = Raw::ReportedInCode, .usesGarbage = true}},
      {"memory.wild-access", kCrash},
      {"memory.undefined", {.harmsOwnCore = kWrongNumber.harmsOwnCore, .usesGarbage = true}},
      {"memory.unordered-copy", {.harmsAnyCore = kBrokenRing, .usesGarbage = true}},

      {"arith.overflow", kWrongNumber},
      {"arith.truncation", kWrongNumber},
      {"arith.division-by-zero", kCrash},
      {"arith.offset",
       {.harmsOwnCore = kWrongSettings | kWrongData, .raw = Raw::ReportedInCode, .grouping = Grouping::ByLayout}},

      {"crash.assertion", {.likeness = Likeness::CallAndQuotation, .raw = Raw::ReportedInCode}},
      {"crash.signal", kCrash},
      {"crash.sanitizer", kCrash},
  });
  return kTable;
}

}  // namespace kfcheck
