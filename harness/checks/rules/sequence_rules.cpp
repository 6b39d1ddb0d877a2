#include "harness/checks/rules/sequence_rules.h"

#include <algorithm>
#include <utility>

#include "harness/reference/copies.h"

namespace kfcheck {
namespace {

bool hasSet(const Setters& setters, Setter setter) { return setters[ordinal(setter)]; }

/// Whether the run has tiles to come or to fetch. A single tile may be held across setters, to add partial sums to it.
bool isInMidRun(const Run& run) {
  const bool goesOn = run.kind != Run::Kind::SyncTiles ? run.fetched < run.results
                                                       : run.begun < run.results || (run.holdsTile && run.results > 1);
  return run.isTileByTile() && !run.ended && goesOn;
}

}  // namespace

void SequenceRules::check(const Call& call) {
  checkQueueLock(call);
  if (!specOf(call.op).onObject()) {
    return;
  }
  const ObjectIntent& object = intent_.object(call.object);
  switch (kindOf(call.op)) {
    case CallKind::Setter:
      return checkSetter(call, object);
    case CallKind::Run:
    case CallKind::BatchRun:
      return call.op == Op::Iterate ? checkIterate(call, object) : checkRunStart(call, object);
    case CallKind::TileFetch:
      return checkTileFetch(call, object);
    case CallKind::BatchFetch:
      return checkAsyncFetch(call, object, Run::Kind::AsyncLoops);
    case CallKind::Wait:
      return checkWait(call, object);
    case CallKind::End:
      return checkEnd(call, object);
    case CallKind::Payload:
    case CallKind::Local:
    case CallKind::Statement:
      return;
  }
}

void SequenceRules::checkEnd(const Call& call, const ObjectIntent& object) {
  checkSetterOrder(call, object);
  if (object.run.holdsTile) {
    book_.broken(Check::C8, "unfetched",
                 fmt::format("{} drops a tile that GetTensorC has not fetched.", book_.nameOf(call)));
  }
  if (unended_ == call.object) {
    unended_.reset();
  }
}

bool SequenceRules::posts(const Call& call) const {
  if (book_.scenario.isDualMaster()) {
    return false;
  }
  if (call.op == Op::End) {
    const RequestPtr& last = intent_.object(call.object).run.request;
    return last ? !last->asynchronous : book_.shipped();
  }
  if (isDataCopy(call.op)) {
    const bool isDirect = book_.scenario.launch.usesSsbuf() && book_.plan.position(call.tensors[1]) == Position::Ub;
    return book_.plan.position(call.tensors[0]) == Position::Tscm && !isDirect;
  }
  return call.op == Op::Init || (setsOrgShape(call.op) && !book_.scenario.launch.usesSsbuf()) ||
         call.op == Op::SetHf32 || call.op == Op::SetUserDefInfo || kindOf(call.op) == CallKind::Payload ||
         startsRun(call.op);
}

bool SequenceRules::siblingComputes() const {
  return std::any_of(book_.plan.settersUsed.begin(), book_.plan.settersUsed.end(),
                     [&](const auto& byCore) { return byCore[ordinal(sibling(book_.core()))].any(); });
}

void SequenceRules::checkQueueLock(const Call& call) {
  if (!lock_) {
    return;
  }
  const std::string& holder = book_.nameOf(*lock_);
  if ((call.op == Op::SyncAll || call.op == Op::CrossCoreWaitFlag) && book_.scenario.launch.ratio > 1) {
    book_.report(
        errorIf(siblingComputes()), Check::C10, "wait",
        fmt::format("{} waits for the other core while {}'s synchronous run keeps the cube core from serving it.",
                    book_.nameOf(call), holder));
  }
  const bool own = specOf(call.op).onObject() && call.object == *lock_;
  if (!posts(call) || (own && call.op == Op::Iterate)) {
    return;
  }
  const Run& run = intent_.object(*lock_).run;
  const bool finished = run.kind == Run::Kind::SyncTiles && run.begun >= run.results && !run.holdsTile;
  const bool canEnd = book_.scenario.object(*lock_).signature.config.enableEnd;
  if (!(own && call.op == Op::End) && (!finished || canEnd)) {
    book_.broken(Check::C8, "posts",
                 fmt::format("{} posts a message before {}'s synchronous run has its End, and so lets the other core "
                             "at the cube's buffers.",
                             book_.nameOf(call), holder));
  }
  lock_.reset();
}

void SequenceRules::checkSetter(const Call& call, const ObjectIntent& object) {
  checkSetterOrder(call, object);
  objects_[ordinal(call.object)].setsOrgShape |= setsOrgShape(call.op);
  if (isInMidRun(object.run)) {
    book_.report(errorIf(call.op != Op::SetSelfDefineData), Check::C7, "mid-run",
                 fmt::format("{} comes in the middle of a run of {} tiles.", book_.nameOf(call), object.run.results));
  }
  if (setsOrgShape(call.op) && !call.orgShape().positive()) {
    book_.broken(Check::C7, "org shape", fmt::format("{} has an extent that is not positive.", book_.nameOf(call)));
  }
  if (!setsTail(call.op)) {
    return;
  }
  const std::array extents{call.tail().m, call.tail().n, call.tail().k};
  for (size_t i = 0; i < extents.size(); ++i) {
    if (extents[i] < 1 && extents[i] != Shape::kKeep) {
      book_.broken(Check::C7, "tail",
                   fmt::format("{} has an extent of {}; it must be positive, or -1 to keep the old one.",
                               book_.nameOf(call), extents[i]));
    } else if (book_.shipped() && extents[i] == Shape::kKeep && object.pending[ordinal(Setter::TailM) + i]) {
      book_.meetsShippedFault(
          Quirk::TailsNotMerged, Check::C7, "two tails",
          fmt::format(
              "{} replaces an earlier tail of the same run in the message, although the client counts tiles with both.",
              book_.nameOf(call)));
    }
  }
}

void SequenceRules::checkSetterOrder(const Call& call, const ObjectIntent& object) {
  const bool afterOperands = hasSet(object.pending, Setter::A) || hasSet(object.pending, Setter::B);
  const bool orgShape = setsOrgShape(call.op) && posts(call);
  if ((orgShape && object.isFresh()) || (call.op == Op::SetSelfDefineData && afterOperands)) {
    // The self-defined data has a field of its own, and travels with the run wherever it is set.
    book_.report(errorIf(orgShape), Check::C5, Subject(specOf(call.op).name),
                 fmt::format("{} comes after other setters of its run.", book_.nameOf(call)));
  } else if (book_.shipped() && object.isFresh() && posts(call)) {
    book_.meetsShippedFault(
        Quirk::SettersShareMessage, Check::C5, Subject(specOf(call.op).name),
        fmt::format("{} comes after other setters of its run, and its post wipes them.", book_.nameOf(call)));
  }
}

void SequenceRules::checkIterate(const Call& call, const ObjectIntent& object) {
  const Run& run = object.run;
  const bool sync = call.sync() == Sync::Yes;
  const bool fresh = object.isFresh();
  const bool goesOn = run.isTileByTile() && run.begun < run.results;
  if (call.flag(Param::PartialSum) && (fresh || goesOn)) {
    if (!run.holdsTile || run.results != 1 || !sync) {
      book_.broken(
          Check::C8, "partial sum",
          fmt::format("{} adds a partial sum, which needs a synchronous run of one tile that has not been fetched.",
                      book_.nameOf(call)));
    }
  } else if (run.holdsTile && (fresh || goesOn)) {
    book_.broken(Check::C8, "unfetched",
                 fmt::format("{} is called again before GetTensorC has fetched the last tile.", book_.nameOf(call)));
  }
  if (fresh) {
    checkRunStart(call, object);
  } else if (!run.isTileByTile() || run.exhausted || (run.ended && goesOn)) {
    book_.broken(
        Check::C6, "no new operand",
        fmt::format("{} starts no run, because neither A nor B has been set since the last one.", book_.nameOf(call)));
  } else if (goesOn && sync != (run.kind == Run::Kind::SyncTiles)) {
    book_.broken(
        Check::C9, "mode",
        fmt::format("{} changes between synchronous and asynchronous in the middle of a run.", book_.nameOf(call)));
  }
  const bool startsAhead = fresh && !object.workspace && book_.scenario.launch.usesSsbuf();
  if ((sync && (fresh || goesOn)) || startsAhead) {
    lock_ = call.object;
  }
}

void SequenceRules::checkRunStart(const Call& call, const ObjectIntent& object) {
  const Signature& types = book_.typesOf(call);
  checkOperandsSet(call, object);
  checkWaitsBefore(call, object);
  requireAllFetched(call.object);
  warnOfLostBuffers(call, object);
  objects_[ordinal(call.object)].run = book_.place;

  const bool usesSsbuf = book_.scenario.launch.usesSsbuf();
  const bool asyncTiles = call.op == Op::Iterate && call.sync() == Sync::No && (object.workspace || !usesSsbuf);
  if ((asyncTiles || call.op == Op::IterateNBatch) && !object.workspace) {
    book_.broken(Check::C11, "no workspace", fmt::format("{} has no workspace for its results.", book_.nameOf(call)));
  }
  if (asyncTiles && types.c.position != Position::Ub) {
    book_.broken(
        Check::C11, "position",
        fmt::format("{} is asynchronous, which needs C in UB, not in {}.", book_.nameOf(call), spell(types.c.position)),
        "Declare C with pos = \"UB\".");
  }
  if (call.op == Op::IterateAll && book_.plan.position(call.tensors[0]) != Position::Gm &&
      ((call.sync() == Sync::No && !usesSsbuf) || call[Param::Atomic] != 0)) {
    book_.broken(Check::C9, "local",
                 fmt::format("{} into a local tensor must {}.", book_.nameOf(call),
                             usesSsbuf ? "not be atomic" : "be synchronous and not atomic"));
  }
  if (unended_ && *unended_ != call.object && book_.scenario.object(*unended_).signature.config.enableEnd) {
    // The service ends the engine itself after IterateAll and after an asynchronous Iterate.
    const Run& last = intent_.object(*unended_).run;
    const bool tileByTile = last.kind == Run::Kind::SyncTiles;
    if (tileByTile || (last.request && last.request->isBatch())) {
      book_.report(errorIf(tileByTile), Check::C23, tileByTile ? "synchronous run" : "whole run",
                   fmt::format("{} computes before {} has called End.", book_.nameOf(call), book_.nameOf(*unended_)));
    }
  }
  unended_ = call.object;
}

// The client ends a synchronous run without the engine's last step, which would free the pieces that L1 keeps.
void SequenceRules::warnOfLostBuffers(const Call& call, const ObjectIntent& object) {
  if (!book_.typesOf(call).config.isMdl() || object.run.kind != Run::Kind::SyncTiles || !object.run.ended ||
      !object.asked.tiling || book_.scenario.launch.usesSsbuf()) {
    return;
  }
  const Tiling& tiling = *object.asked.tiling;
  const int64_t lost = ++objects_[ordinal(call.object)].endedTileRuns;
  const auto hasNoneLeft = [&](int64_t stepK, int64_t step, int64_t depth) {
    return tiling.singleCoreK <= stepK * tiling.baseK && lost * stepK >= depth / std::max<int64_t>(1, step);
  };
  if (hasNoneLeft(tiling.stepKa, tiling.stepM, tiling.depthA1) ||
      hasNoneLeft(tiling.stepKb, tiling.stepN, tiling.depthB1)) {
    book_.warn(Check::IterateQuirk, "MDL",
               fmt::format("{} waits for ever in the vendor's engine: with MDL and all of K in L1, each End of a "
                           "synchronous Iterate loses a buffer.",
                           book_.nameOf(call)),
               "Use IterateAll, an asynchronous Iterate or the NORM template.");
  }
}

void SequenceRules::checkOperandsSet(const Call& call, const ObjectIntent& object) {
  const Signature& types = book_.typesOf(call);
  const Asked& asked = object.asked;
  const auto setsTensor = [&](Role role, Setter setter) {
    return hasSet(object.pending, setter) && asked.input(role).tensor;
  };
  if (!setsTensor(Role::A, Setter::A) && !setsTensor(Role::B, Setter::B)) {
    book_.findings.add(
        book_.place,
        {.check = Check::C6,
         .subject = "no new operand",
         .message = fmt::format("{} starts a run that sets neither A nor B as a tensor.", book_.nameOf(call)),
         .blame = Blame::Caller,
         .quirk = book_.shipped() && object.isFresh() ? std::optional(Quirk::ScalarDoesNotStartRun) : std::nullopt});
  }
  if (call.op == Op::IterateAll && call.flag(Param::Fake)) {
    return;
  }
  if (!asked.a.isSet() || !asked.b.isSet()) {
    book_.broken(Check::C6, "never set",
                 fmt::format("{} runs before {} has been set.", book_.nameOf(call), asked.a.isSet() ? "B" : "A"));
  }
  if (types.quantises() && asked.quantMode == QuantMode::Off) {
    book_.broken(
        Check::C6, "quantisation",
        fmt::format("{} converts to {} with no quantisation parameters.", book_.nameOf(call), spell(types.c.element)),
        "Call SetQuantScalar or SetQuantVector, and again after Init.");
  }
  // A partial sum follows its first part under the queue lock, so the other core cannot come between.
  if (!types.isShared() || call.flag(Param::PartialSum)) {
    return;
  }
  constexpr std::array<std::string_view, ordinal(Setter::OrgShape)> kNames{
      "A", "B", "the bias", "the tail in M", "the tail in N", "the tail in K", "the quantisation"};
  const Setters bySibling = book_.plan.settersUsed[ordinal(call.object)][ordinal(sibling(book_.core()))];
  for (size_t setter = 0; setter < kNames.size(); ++setter) {
    if (bySibling[setter] && !object.pending[setter]) {
      book_.broken(Check::C6, "shared",
                   fmt::format("{} does not set {}, which the other core changes on this shared object.",
                               book_.nameOf(call), kNames[setter]));
    }
  }
  if (hasSet(bySibling, Setter::OrgShape) && !objects_[ordinal(call.object)].setsOrgShape) {
    book_.warn(
        Check::C6, "shared org shape",
        fmt::format("{} relies on the tiling's org shape, while the other core sets its own on this shared object.",
                    book_.nameOf(call)));
  }
}

void SequenceRules::checkWaitsBefore(const Call& call, const ObjectIntent& object) {
  const bool async = call.sync() == Sync::No;
  const bool signals =
      async && (call.flag(Param::Wait) || (call.flag(Param::Fake) && book_.typesOf(call).sharesInput()));
  const bool consumesEvents = !async || call.op == Op::Iterate || (call.op == Op::IterateNBatch && !signals);
  objects_[ordinal(call.object)].askedForNoEvent = !consumesEvents && !signals;
  if (consumesEvents && !object.unawaited.empty()) {
    book_.broken(
        Check::C13, "missing wait",
        fmt::format(
            "{} comes before the wait for the request on line {}, and will take that request's event for its own.",
            book_.nameOf(call), object.unawaited.front()->line),
        "Wait for the earlier request first.");
  }
  if (signals) {
    objects_[ordinal(call.object)].unawaited.push_back(book_.place);
  }
  if (signals && object.unawaited.size() >= kMaxEventCount) {
    book_.broken(Check::C13, "too many",
                 fmt::format("{} is the 16th request that signals and has not been waited for.", book_.nameOf(call)),
                 "Wait before 15 are outstanding: an event counter has 4 bits.");
  }
}

void SequenceRules::checkWait(const Call& call, const ObjectIntent& object) {
  std::list<Place>& unawaited = objects_[ordinal(call.object)].unawaited;
  if (object.unawaited.empty() && objects_[ordinal(call.object)].askedForNoEvent) {
    book_.broken(Check::C13, "wait without flag",
                 fmt::format("{} waits for a request that asked for no event.", book_.nameOf(call)));
  } else if (object.unawaited.empty()) {
    book_.broken(Check::C13, "extra wait",
                 fmt::format("{} has no request to wait for: none that signals is outstanding.", book_.nameOf(call)));
  } else if (!unawaited.empty()) {
    unawaited.pop_front();
  }
}

void SequenceRules::checkTileFetch(const Call& call, const ObjectIntent& object) {
  const Run& run = object.run;
  const bool hasTensor = call.op == Op::GetTensorC || call.op == Op::GetTensorCAndCopy;
  const bool local = call.op == Op::GetTensorC && book_.plan.position(call.tensors[0]) != Position::Gm;
  const auto mode = [&](const char* subject, std::string_view fault) {
    book_.broken(Check::C9, subject, fmt::format("{} {}.", book_.nameOf(call), fault));
  };
  if (local && call[Param::Atomic] != 0) {
    mode("local", "into a local tensor cannot be atomic");
  }
  if (hasTensor && run.kind == Run::Kind::AheadTiles) {
    checkAsyncFetch(call, object, Run::Kind::AheadTiles);
    if (call.op == Op::GetTensorCAndCopy) {
      mode("mode", "copies into UB in an asynchronous run");
    }
    if (run.fetched + 1 >= run.results) {
      lock_.reset();
    }
    return;
  }
  if (!hasTensor || (local && run.kind == Run::Kind::AsyncTiles)) {
    checkAsyncFetch(call, object, Run::Kind::AsyncTiles);
    return;
  }
  if (run.kind == Run::Kind::AsyncTiles) {
    mode("mode", "writes to GM in an asynchronous run");
  } else if (!run.holdsTile) {
    book_.broken(
        Check::C8, "no tile",
        fmt::format("{} has no tile to fetch: no true Iterate came since the last fetch.", book_.nameOf(call)));
  } else if (object.isFresh()) {
    book_.broken(Check::C7, "mid-run", fmt::format("A setter comes between Iterate and {}.", book_.nameOf(call)));
  }
  if (call.sync() == Sync::No && (local || call.op == Op::GetTensorCAndCopy)) {
    mode("not awaited", "copies into UB without waiting for the tile");
  }
}

void SequenceRules::checkAsyncFetch(const Call& call, const ObjectIntent& object, Run::Kind kind) {
  const Run& run = object.run;
  if (run.kind != kind) {
    book_.broken(kind == Run::Kind::AsyncTiles ? Check::C9 : Check::C12, "mode",
                 fmt::format("{} needs {}.", book_.nameOf(call),
                             kind == Run::Kind::AsyncTiles ? "an asynchronous Iterate"
                                                           : "an asynchronous IterateNBatch with no wait flag"));
  } else if (run.fetched >= run.results) {
    book_.broken(Check::C12, "too many",
                 fmt::format("{} fetches more than the {} results of its run.", book_.nameOf(call), run.results));
  } else if (object.isFresh()) {
    book_.broken(Check::C7, "mid-run",
                 fmt::format("A setter comes between the start of a run and {}.", book_.nameOf(call)));
  }
}

void SequenceRules::requireAllFetched(InstanceId id) {
  const Run& run = intent_.object(id).run;
  const bool holdsCube = run.kind == Run::Kind::AheadTiles;
  if ((run.isFetched() || holdsCube) && run.fetched < run.results) {
    const Place now = std::exchange(book_.place, objects_[ordinal(id)].run);
    // Only the first results of a run have events, which would be left to wake a later wait.
    book_.report(
        errorIf(holdsCube || run.fetched < book_.limits.eventWindow), Check::C12, "too few",
        fmt::format("{}'s run makes {} results, and only {} are fetched.", book_.nameOf(id), run.results, run.fetched));
    book_.place = now;
  }
}

void SequenceRules::finish() {
  for (size_t n = 0; n < objects_.size(); ++n) {
    const auto id = static_cast<InstanceId>(n);
    const Run& run = intent_.object(id).run;
    requireAllFetched(id);
    if (run.kind == Run::Kind::SyncTiles && !run.ended &&
        (run.holdsTile || book_.scenario.object(id).signature.config.enableEnd)) {
      book_.place = objects_[n].run;
      // QUIT gives the lock back, and a run whose tiles are all fetched has nothing left to lose.
      book_.report(
          errorIf(run.holdsTile || run.begun < run.results), Check::C8, "no End",
          fmt::format("{}'s synchronous run never ends, so the cube core serves this core alone until it quits.",
                      book_.nameOf(id)));
    }
    if (!intent_.object(id).unawaited.empty() && !objects_[n].unawaited.empty()) {
      book_.place = objects_[n].unawaited.front();
      book_.broken(Check::C13, "missing wait",
                   fmt::format("{}'s request signals when it is done, and is never waited for.", book_.nameOf(id)),
                   "Add WaitIterateAll or WaitIterateBatch, or drop the wait flag.");
    }
  }
}

}  // namespace kfcheck
