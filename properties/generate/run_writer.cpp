#include "properties/generate/run_writer.h"

#include <algorithm>
#include <utility>

namespace kfcheck {

RunWriter::RunWriter(const Draw& draw, ProgramWriter& out, InstanceId object, const DrawnTiling& tiling)
    : choices_(draw.choices),
      features_(draw.features),
      out_(out),
      object_(object),
      types_(draw.scenario.object(object).signature),
      setters_(draw, out, draw.scenario.object(object), tiling) {}

RunWriter::Kind RunWriter::drawKind() {
  const MatmulConfig& config = types_.config;
  if (types_.isBatch()) {
    const bool canLoop = config.isNBatch && config.allows(IterateMode::NBatch);
    return canLoop && (!config.allows(IterateMode::Batch) || choices_.below(3) != 0) ? Kind::Loops : Kind::Batch;
  }
  const bool canIterate = config.allows(IterateMode::Normal) && config.enableGetTensorC && !config.enableMixDualMaster;
  if (!canIterate || (config.allows(IterateMode::All) && !(features_.tileByTile && choices_.below(4) != 0))) {
    return Kind::Whole;
  }
  if (features_.ssbuf && !hasWorkspace_ && types_.c.position != Position::Tscm && asynchronous() && choices_.oneIn(2)) {
    return Kind::AheadTiles;
  }
  if (types_.c.position == Position::Ub && asynchronous()) {
    return Kind::AsyncTiles;
  }
  return features_.partialSums && setters_.canHaveOneTile() && choices_.oneIn(2) ? Kind::PartialSums : Kind::SyncTiles;
}

void RunWriter::anyRun(int64_t times) { write(drawKind(), times, false); }

void RunWriter::sharedTurn(int64_t times) { write(Kind::Whole, times, features_.fakes && choices_.oneIn(2)); }

void RunWriter::inits(int64_t times) {
  out_.turnTo(object_);
  out_.repeat(times, [&] { setters_.init(); });
}

void RunWriter::loneSetter() {
  settle();
  out_.turnTo(object_);
  setters_.lone();
}

void RunWriter::settle() {
  if (unawaited_ != 0) {
    out_.turnTo(object_);
    out_.repeat(std::exchange(unawaited_, 0),
                [&] { out_.call(types_.isBatch() ? Op::WaitIterateBatch : Op::WaitIterateAll); });
  }
}

void RunWriter::write(Kind kind, int64_t times, bool fake) {
  settle();
  out_.turnTo(object_);
  // Up to 15 requests may be outstanding, and be waited for after other objects have run.
  const bool mayWaitLater = times <= kMaxEventCount && choices_.oneIn(2);
  if (times > 1) {
    setters_.forgetOperands();
  }
  out_.repeat(times, [&] {
    setters_.beforeRun();
    if (kind == Kind::Whole || kind == Kind::Batch || kind == Kind::Loops) {
      unawaited_ =
          (kind == Kind::Whole ? whole(fake, mayWaitLater) : batch(kind == Kind::Loops, mayWaitLater)) ? times : 0;
    } else if (kind == Kind::AsyncTiles) {
      asyncTiles();
    } else if (kind == Kind::AheadTiles) {
      aheadTiles();
    } else {
      syncTiles(kind == Kind::PartialSums);
    }
    end(kind == Kind::SyncTiles || kind == Kind::PartialSums);
  });
}

void RunWriter::end(bool needed) {
  if (types_.config.enableEnd && (needed || !choices_.oneIn(3))) {
    out_.call(Op::End);
  }
}

TensorArgument RunWriter::output() {
  const std::string stem = outputs_++ == 0 ? "c" : "c" + std::to_string(outputs_);
  if (types_.c.position == Position::Gm) {
    return setters_.global(stem);
  }
  return types_.c.position == Position::Ub ? setters_.local(stem, types_.c.element) : out_.tensor(stem);
}

bool RunWriter::whole(bool fake, bool mayWaitLater) {
  fake ? setters_.forFake() : setters_.forRun();
  const bool async = (types_.c.position == Position::Gm || features_.ssbuf) && asynchronous();
  const bool signals = async && (choices_.below(3) != 0 || fake);
  const TensorArgument c = output();
  out_.call(Op::IterateAll, {c},
            {{Param::Sync, !async},
             {Param::Atomic, atomic()},
             {Param::Sequential,
              sequential() && (types_.c.position == Position::Gm || !features_.clientOfRelease || features_.ssbuf)},
             {Param::Wait, fake || !async ? types_.c.position == Position::Gm && choices_.oneIn(4) : signals},
             {Param::Fake, fake}});
  if (signals && !mayWaitLater) {
    out_.call(Op::WaitIterateAll);
  }
  if (!async && features_.rewrites && types_.c.position != Position::Tscm) {
    out_.call(Op::Read, {c});
  }
  return signals && mayWaitLater;
}

void RunWriter::fetchTile() {
  const TensorArgument c = output();
  if (types_.c.position != Position::Gm) {
    out_.call(Op::GetTensorC, {c}, {{Param::Sequential, !features_.sequential || choices_.oneIn(2)}});
  } else if (features_.copies && choices_.oneIn(2)) {
    out_.call(Op::GetTensorCAndCopy, {c, out_.tensor("tile")}, {{Param::Atomic, atomic()}, {Param::Sequential, true}});
  } else {
    out_.call(Op::GetTensorC, {c},
              {{Param::Sync, !asynchronous()}, {Param::Atomic, atomic()}, {Param::Sequential, sequential()}});
  }
}

void RunWriter::syncTiles(bool partialSums) {
  setters_.forRun(partialSums);
  if (!partialSums) {
    out_.whileIterate(true, [&] { fetchTile(); });
    return;
  }
  out_.call(Op::Iterate);
  out_.repeat(choices_.between(1, 2), [&] {
    setters_.forPartialSum();
    out_.call(Op::Iterate, {}, {{Param::PartialSum, true}});
  });
  fetchTile();
}

void RunWriter::aheadTiles() {
  setters_.forRun();
  const TensorArgument c = output();
  out_.whileIterate(false, [&] {
    out_.call(Op::GetTensorC, {c},
              {{Param::Sync, false}, {Param::Atomic, atomic()}, {Param::Sequential, sequential()}});
  });
}

void RunWriter::asyncTiles() {
  hasWorkspace_ = true;
  out_.call(Op::SetWorkspace, {setters_.global("workspace")});
  setters_.forRun();
  out_.whileIterate(false, [&] {
    const int64_t form = choices_.below(3);
    if (form == 0) {
      out_.call(Op::GetTensorC, {out_.tensor("tile")}, {{Param::Sync, false}});
    } else if (form == 1) {
      out_.call(Op::GetTensorCInWorkspace, {}, {{Param::Sync, false}});
    } else {
      out_.call(Op::AsyncGetTensorC, {out_.tensor("tile")});
      out_.call(Op::WaitGetTensorC);
    }
  });
}

bool RunWriter::batch(bool loops, bool mayWaitLater) {
  const DrawnTiling& drawn = setters_.drawn();
  const Tiling& tiling = drawn.tiling;
  if (loops) {
    out_.call(Op::SetWorkspace, {setters_.global("workspace" + std::to_string(++outputs_))});
  }
  setters_.forRun();
  const bool inGm = loops || types_.c.position == Position::Gm;
  const bool async = inGm && asynchronous();
  const bool flagged = inGm && choices_.oneIn(async ? 2 : 4);
  const bool backToBack = types_.c.layout >= Layout::Bngs1s2 && types_.a.layout >= Layout::Bngs1s2;
  const auto stride = [&](Role role, int32_t count) -> int64_t {
    if (!features_.strides || types_.operand(role).position != Position::Gm) {
      return 0;
    }
    return count == 1 && features_.wideValues && drawn.counts.products() == 1 ? static_cast<uint32_t>(choices_.word())
                                                                              : choices_.below(64);
  };
  const Arguments arguments{{Param::Sync, !async},
                            {Param::Wait, flagged},
                            {Param::BatchLoop, drawn.loops},
                            {Param::BatchA, drawn.counts.a},
                            {Param::BatchB, drawn.counts.b},
                            {Param::Sequential, backToBack && tiling.singleCoreM <= tiling.baseM &&
                                                    tiling.singleCoreN <= tiling.baseN && sequential()},
                            {Param::StrideA, stride(Role::A, drawn.counts.a)},
                            {Param::StrideB, stride(Role::B, drawn.counts.b)},
                            {Param::StrideC, features_.strides ? static_cast<uint32_t>(choices_.word()) : 0},
                            {Param::PartialSum, features_.partialSums && choices_.oneIn(4)},
                            {Param::Atomic, atomic()}};
  loops ? out_.call(Op::IterateNBatch, {}, arguments) : out_.call(Op::IterateBatch, {output()}, arguments);

  if (loops && async && !flagged) {
    const Arguments counts{{Param::Sync, false},
                           {Param::BatchA, drawn.counts.a},
                           {Param::BatchB, drawn.counts.b},
                           {Param::Sequential, true}};
    // A release's client has a path of its own for matrices that lie interleaved.
    const bool intoUb = (backToBack || (features_.clientOfRelease && tiling.singleCoreN % kFractalSide == 0)) &&
                        types_.c.format == Format::Nd &&
                        tiling.CLayoutInfoG == std::max(tiling.ALayoutInfoG, tiling.BLayoutInfoG);
    out_.repeat(drawn.loops, [&] {
      intoUb&& choices_.oneIn(2) ? out_.call(Op::GetBatchTensorC, {out_.tensor("batch")}, counts)
                                 : out_.call(Op::GetBatchTensorCInWorkspace, {}, counts);
    });
  } else if (async && flagged && !mayWaitLater) {
    out_.call(Op::WaitIterateBatch);
  }
  return async && flagged && mayWaitLater;
}

}  // namespace kfcheck
