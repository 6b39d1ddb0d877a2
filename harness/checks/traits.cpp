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
      {Check::QueueSlotOutsideRing, kRingFault},
      {Check::QueueSlotReused, kRingFault},
      {Check::QueueOutOfOrder, kRingFault},
      {Check::QueueRollback, kRingFault},
      {Check::QueuePhantom, kRingFault},
      {Check::QueueCorrupted, kRingFault},
      {Check::QueueUnwritten, kRingFault},
      {Check::QueueFreeNotVisible, kRingFault},
      {Check::QueueHeadWord, kRingFault},
      {Check::QueueLayout, kRingFault},
      {Check::QueueInterface, kRingFault},
      {Check::QueueLost, kLostMessage},
      {Check::QueueNoMessage, kLostMessage},
      {Check::QueueNoCall, kLostMessage},
      {Check::QueueRefused, {.harmsAnyCore = kLostMessage.harmsAnyCore}},
      {Check::QueueTurnOrder, {.harmsAnyCore = kNoProgress | kWrongData}},
      {Check::QueueUnknownAccepted, {.likeness = Likeness::Call, .raw = Raw::Reported}},

      {Check::CacheStaleRead,
       {.follows = kWrongValues,
        .harmsOwnCore = kWrongValues | kWrongSettings | kWrongData,
        .raw = Raw::ErrorOnChangedLine,
        .usesGarbage = true,
        .neverExcused = true}},
      {Check::CacheLostWrite, kCacheWriteFault},
      {Check::CacheDirtyLine, kCacheWriteFault},

      {Check::WorkspaceOverlap, kRingFault},
      {Check::WorkspaceMisaligned, kRingFault},
      {Check::WorkspaceOutOfBounds, kRingFault},
      {Check::WorkspaceNotCleared, kRingFault},
      {Check::WorkspaceOverCleared, kRingFault},

      {Check::StagingOverlap, kOverwrittenBlock},
      {Check::StagingEarlyRelease, kOverwrittenBlock},
      {Check::StagingOutsideRing, {.harmsAnyCore = kWrongReleases | kWrongData, .usesGarbage = true}},
      {Check::StagingWrongOwner, kWrongRelease},
      {Check::StagingBadMark, kWrongRelease},
      {Check::StagingUnreleased, {.follows = kWrongReleases, .harmsOwnCore = kNoProgress}},

      {Check::EventMissing, {.harmsAnyCore = kWrongEvents | kNoProgress}},
      {Check::EventStray, {.harmsAnyCore = kWrongEvents | kNoProgress | kWrongData}},
      {Check::EventEarly, {.harmsOwnCore = kWrongData}},
      {Check::EventWrongWake,
       {.follows = kWrongEvents, .harmsAnyCore = kWrongEvents | kNoProgress | kWrongData, .likeness = Likeness::Call}},
      {Check::EventOverflow, {.follows = kWrongEvents, .harmsAnyCore = kWrongEvents | kNoProgress}},
      {Check::EventLeftOver, {.follows = kWrongEvents}},

      {Check::LivenessDeadlock, kHang},
      {Check::LivenessLivelock, kHang},

      {Check::IterateCallOrder,
       {.follows = kWrongSettings, .harmsOwnCore = kWrongSettings | kWrongData | kWrongEvents | kNoProgress}},
      {Check::IterateTakenOver, {.harmsAnyCore = kWrongData}},
      {Check::IterateSettingLost,
       {.follows = kWrongValues, .harmsOwnCore = kWrongSettings | kWrongData, .grouping = Grouping::BySetting}},
      {Check::IterateTileCount, {.harmsOwnCore = kWrongData | kWrongEvents | kNoProgress}},

      {Check::ResultMismatch, kWrongResult},
      {Check::ResultStrayWrite, kWrongResult},

      // An access outside all memory is a bus error, which stops the core.
      {Check::MemoryOutOfBounds,
       {.follows = kWrongSettings,
        .harmsAnyCore = kWrongData | kEndOfCase,
        .likeness = Likeness::Call,
        .usesGarbage = true}},
      {Check::MemoryOutsideMessage,
       {.harmsOwnCore = kWrongNumber.harmsOwnCore, .raw = Raw::ReportedInCode, .usesGarbage = true}},
      {Check::MemoryWildAccess, kCrash},
      {Check::MemoryUndefined, {.harmsOwnCore = kWrongNumber.harmsOwnCore, .usesGarbage = true}},
      {Check::MemoryUnorderedCopy, {.harmsAnyCore = kBrokenRing, .usesGarbage = true}},

      {Check::ArithOverflow, kWrongNumber},
      {Check::ArithTruncation, kWrongNumber},
      {Check::ArithDivisionByZero, kCrash},
      {Check::ArithOffset,
       {.harmsOwnCore = kWrongSettings | kWrongData, .raw = Raw::ReportedInCode, .grouping = Grouping::ByLayout}},

      {Check::CrashAssertion, {.likeness = Likeness::CallAndQuotation, .raw = Raw::ReportedInCode}},
      {Check::CrashSignal, kCrash},
      {Check::CrashSanitizer, kCrash},
  });
  return kTable;
}

}  // namespace kfcheck
