#include "harness/checks/rules/flag_rules.h"

#include "model/client/user_flags.h"
#include "model/queue/ssbuf_layout.h"

namespace kfcheck {

void FlagRules::check(const Call& call) {
  if (call.op == Op::CrossCoreSetFlag || call.op == Op::CrossCoreWaitFlag) {
    checkCrossCoreFlag(call);
  } else if (call.op == Op::SyncAll) {
    checkSyncAll(call);
  } else if (call.op == Op::SetFlag || call.op == Op::WaitFlag) {
    checkPipeFlag(call);
  }
}

void FlagRules::count(Tally& tally, const Call& call, bool sets) const {
  tally.balance += sets ? 1 : -1;
  if (tally.place.line != call.line || tally.call.empty()) {
    tally.call = call.print(book_.scenario);
  }
  tally.place = book_.place;
}

void FlagRules::checkCrossCoreFlag(const Call& call) {
  const bool sets = call.op == Op::CrossCoreSetFlag;
  if (!isFlagMode(call[Param::Mode])) {
    throw InputError(book_.scenario.file, call.line, "modeId must be 0, 1, 2 or 4");
  }
  if (static_cast<FlagMode>(call[Param::Mode]) == FlagMode::CubeAndOneVectorCore) {
    if (book_.scenario.launch.chip != Chip::Ascend3510) {
      book_.broken(Check::C3, "mode", fmt::format("{} has mode 4, which only chip 3510 has.", book_.nameOf(call)),
                   "Use mode 2.");
    } else if (!sets) {
      book_.broken(Check::C10, "cube core",
                   fmt::format("{} waits for the cube core, which only serves the matmul objects.", book_.nameOf(call)),
                   "Wait for the request instead.");
    } else if (const size_t id = numberOf(eventId(call.uint32(Param::Id)));
               book_.scenario.launch.usesSsbuf() &&
               (id < ssbuf::kFirstUbFreeFlag + book_.scenario.objects.size() || id == ssbuf::kDoorbellFlag)) {
      book_.broken(
          Check::C3, "flag",
          fmt::format("{} uses flag {} of mode 4, which belongs to the SSBuffer transport.", book_.nameOf(call), id));
    }
    return;
  }
  const size_t id = ordinal(eventId(static_cast<uint64_t>(call[Param::Id])));
  // With the SSBuffer, the objects have flags of mode 4 alone.
  const bool usesEvents = !book_.scenario.launch.usesSsbuf();
  const bool ofObject = usesEvents && id < 2 * book_.scenario.objects.size();
  const bool reachesCube = sets && static_cast<FlagMode>(call[Param::Mode]) == FlagMode::CubeAndVectorCores;
  if (usesEvents && reachesCube && eventId(id) == kBothReadyEvent &&
      (book_.scenario.isDualMaster() || book_.scenario.sharesBothInputs())) {
    book_.broken(Check::C3, "flag",
                 fmt::format("{} uses event {}, with which the vector cores start a run.", book_.nameOf(call), id));
  }
  // Start-up is over before a program's first call.
  if (ofObject || (usesEvents && id == book_.limits.startupEvent)) {
    book_.report(errorIf(ofObject), Check::C3, "flag",
                 fmt::format("{} uses event {}, which belongs to {}.", book_.nameOf(call), id,
                             ofObject ? book_.scenario.objects[id / 2].name : "start-up"));
  }
  count(crossCoreFlags_[id], call, sets);
}

void FlagRules::checkSyncAll(const Call& call) {
  callsSyncAll_ = true;
  const size_t id = ordinal(kSyncAllEvent);
  if (!call.flag(Param::Mode)) {
    book_.broken(Check::C10, "cube core",
                 "SyncAll<false> waits for the cube core, which only serves the matmul objects and never joins.",
                 "Call SyncAll<true>, which is for the vector cores alone.");
  } else if (id < 2 * book_.scenario.objects.size()) {
    book_.broken(Check::C3, "SyncAll",
                 fmt::format("SyncAll uses event {}, which belongs to {}.", id, book_.scenario.objects[id / 2].name),
                 "Use fewer objects.");
  } else if (crossCoreFlags_[id].balance > 0) {
    book_.broken(Check::C3, "SyncAll",
                 fmt::format("SyncAll waits on event {}, and can take the flag that line {} set for its own.", id,
                             crossCoreFlags_[id].place.line));
  }
}

void FlagRules::checkPipeFlag(const Call& call) {
  Tally& tally = pipeFlags_[{call[Param::Mode], call[Param::Id]}];
  if (call[Param::Id] >= kPipeFlagIds) {
    book_.broken(Check::C25, "id", fmt::format("{} has an id above 7.", call.print(book_.scenario)));
  }
  if (call.op == Op::SetFlag && tally.balance > 0) {
    book_.broken(Check::C25, "set twice",
                 fmt::format("{} finds the flag still set from line {}. It has one bit, so one of the two is lost.",
                             call.print(book_.scenario), tally.place.line));
  }
  count(tally, call, call.op == Op::SetFlag);
}

void FlagRules::finish() {
  for (const auto& [key, tally] : pipeFlags_) {
    book_.place = tally.place;
    if (tally.balance < 0) {
      book_.broken(Check::C25, "never set",
                   fmt::format("{} waits for ever: the flag is set less often than it is waited for.", tally.call));
    } else if (tally.balance > 0) {
      book_.warn(Check::C25, "left set",
                 fmt::format("{} is never waited for, and the next kernel inherits the flag.", tally.call));
    }
  }
  for (size_t id = 0; id < crossCoreFlags_.size(); ++id) {
    const Tally& tally = crossCoreFlags_[id];
    book_.place = tally.place;
    if (tally.balance > kMaxEventCount) {
      book_.warn(Check::C3, "overflow",
                 fmt::format("Event {} is set {} times more than it is waited for, and its counter holds 15.", id,
                             tally.balance),
                 "Wait for each flag that is set.");
    }
    if (callsSyncAll_ && !tally.call.empty() && id >= ordinal(kFirstSyncAllEvent) && id <= ordinal(kSyncAllEvent)) {
      book_.warn(Check::C3, "SyncAll's ids",
                 fmt::format("{} uses one of the ids 11 to 14, which the manual reserves for SyncAll.", tally.call));
    }
  }
}

}  // namespace kfcheck
