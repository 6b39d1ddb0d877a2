#include "harness/cube/pipe_scheduler.h"

#include <fmt/format.h>

#include <algorithm>

namespace kfcheck {
namespace {

using SyncKind = SyncStatement::Kind;

bool isWait(const std::optional<FlagUse>& use) {
  return use && (use->sync.kind == SyncKind::WaitFlag || use->sync.kind == SyncKind::CrossCoreWaitFlag);
}

CorePipe pipeOfMove(Space to, Space from) {
  if (from == Space::Gm) {
    return CorePipe::Mte2;
  }
  if (to == Space::Gm || (from == Space::Ub && to == Space::L1)) {
    return CorePipe::Mte3;
  }
  return from == Space::Ub ? CorePipe::Vector : CorePipe::Mte1;
}

CorePipe pipeOf(const CubeStatement& instruction, const CubeProgram& program, CoreId core) {
  const auto space = [&](size_t index) { return program.tensors[ordinal(instruction.tensors[index].tensor)].space; };
  const CubeOp op = *instruction.op;
  if (op == CubeOp::Read || op == CubeOp::Write) {
    // Elsewhere than in a vector core's UB they stand for work on a pipe that the program does not name.
    return core != CoreId::Aic && space(0) == Space::Ub ? CorePipe::Vector : CorePipe::All;
  }
  if (!writesTensor(op)) {
    return CorePipe::Scalar;
  }
  if (op == CubeOp::Mmad || op == CubeOp::MmadMx) {
    return CorePipe::Matrix;
  }
  if (op == CubeOp::Fixpipe || op == CubeOp::FixpipeV220) {
    return CorePipe::Fix;
  }
  if (op == CubeOp::Fill) {
    return space(0) == Space::L1 ? CorePipe::Mte2 : CorePipe::Mte1;
  }
  return op == CubeOp::LoadImage ? CorePipe::Mte2 : pipeOfMove(space(0), space(1));
}

CorePipe pipeOf(const SyncStatement& sync) {
  if (sync.kind == SyncKind::SetFlag || sync.kind == SyncKind::WaitFlag) {
    return sync.kind == SyncKind::SetFlag ? sync.event.from : sync.event.to;
  }
  // Only in mode 4 does a wait hold up one pipe, and not the whole core.
  const bool holdsOnePipe = sync.mode == FlagMode::CubeAndOneVectorCore && sync.pipe != CorePipe::All;
  return sync.kind == SyncKind::CrossCoreWaitFlag && !holdsOnePipe ? CorePipe::Scalar : sync.pipe;
}

/// The barrier and the flags that SyncAll is made of.
std::vector<SyncStatement> partsOfSyncAll(FlagMode mode, CoreId core) {
  const auto flag = [&](SyncKind kind, EventId id) {
    return SyncStatement{.kind = kind, .mode = mode, .id = Expr::constant(static_cast<int64_t>(id))};
  };
  const SyncStatement barrier{.kind = SyncKind::PipeBarrier};
  if (mode != FlagMode::CubeAndVectorCores) {
    if (core == CoreId::Aic) {
      return {};
    }
    return {barrier, flag(SyncKind::CrossCoreSetFlag, kSyncAllEvent), flag(SyncKind::CrossCoreWaitFlag, kSyncAllEvent)};
  }
  if (core == CoreId::Aic) {
    return {barrier, flag(SyncKind::CrossCoreWaitFlag, kSyncAllArrivalEvent),
            flag(SyncKind::CrossCoreSetFlag, kSyncAllReleaseEvent)};
  }
  return {barrier, flag(SyncKind::CrossCoreSetFlag, kSyncAllArrivalEvent),
          flag(SyncKind::CrossCoreWaitFlag, kSyncAllReleaseEvent)};
}

}  // namespace

PipeScheduler::PipeScheduler(const Scenario& scenario, Findings& findings, Execute execute)
    : scenario_(scenario), findings_(findings), execute_(std::move(execute)), flags_(scenario.launch, findings) {
  cores_.reserve(kCoreCount);
  for (const CoreId core : {CoreId::Aic, CoreId::Aiv0, CoreId::Aiv1}) {
    if (scenario.cube->of(core).empty()) {
      continue;
    }
    // A program that is too long is refused before any of it is computed.
    for (ProgramCursor dryRun(scenario, core); dryRun.next();) {
    }
    cores_.push_back({core, ProgramCursor(scenario, core), !usesPipeFlags(scenario.cube->of(core))});
  }
}

bool PipeScheduler::run() {
  // A core goes past a pipe that is blocked only when nothing else can move, which keeps to program order if possible.
  for (bool progressed = true; progressed;) {
    progressed = false;
    for (CoreState& core : cores_) {
      while (advance(core)) {
        progressed = true;
      }
    }
    progressed = progressed || std::any_of(cores_.begin(), cores_.end(), holdBlockedWait);
  }
  if (reportStandstill()) {
    return false;
  }
  flags_.finish();
  return true;
}

void PipeScheduler::fetch(CoreState& core) {
  while (core.upcoming.empty()) {
    const std::optional<ProgramStep> step = core.cursor.next();
    if (!step) {
      return;
    }
    const CubeStatement& statement = *step->statement;
    if (!statement.sync) {
      core.upcoming.push_back(
          {*step, std::nullopt, core.inOrder ? CorePipe::Scalar : pipeOf(statement, *scenario_.cube, core.id)});
      continue;
    }
    const SyncStatement& whole = *statement.sync;
    for (const SyncStatement& part :
         whole.kind == SyncKind::SyncAll ? partsOfSyncAll(whole.mode, core.id) : std::vector{whole}) {
      core.upcoming.push_back({*step, FlagUse{core.id, part, step->valueOf(part.id, scenario_.file), statement.line},
                               core.inOrder ? CorePipe::Scalar : pipeOf(part)});
    }
  }
}

/// Returns whether the core did or issued anything.
bool PipeScheduler::advance(CoreState& core) {
  for (std::deque<Work>& held : core.held) {
    if (!held.empty() && isReady(core, held.front())) {
      perform(core, held.front());
      held.pop_front();
      return true;
    }
  }
  fetch(core);
  if (core.upcoming.empty()) {
    return false;
  }
  Work& work = core.upcoming.front();
  work.issued = core.clocks[ordinal(CorePipe::Scalar)];
  if (work.pipe != CorePipe::All && !core.held[ordinal(work.pipe)].empty()) {
    core.held[ordinal(work.pipe)].push_back(std::move(work));
  } else if (isReady(core, work)) {
    perform(core, work);
  } else {
    return false;
  }
  core.upcoming.pop_front();
  return true;
}

bool PipeScheduler::holdBlockedWait(CoreState& core) {
  if (core.upcoming.empty() || core.upcoming.front().pipe == CorePipe::Scalar ||
      core.upcoming.front().pipe == CorePipe::All) {
    return false;
  }
  const CorePipe pipe = core.upcoming.front().pipe;
  core.held[ordinal(pipe)].push_back(std::move(core.upcoming.front()));
  core.upcoming.pop_front();
  return true;
}

bool PipeScheduler::isReady(const CoreState& core, const Work& work) const {
  if (work.pipe == CorePipe::All) {
    return std::all_of(core.held.begin(), core.held.end(), [](const std::deque<Work>& held) { return held.empty(); });
  }
  return !isWait(work.flag) || flags_.isRaised(*work.flag);
}

void PipeScheduler::perform(CoreState& core, const Work& work) {
  const CorePipe pipe = work.pipe == CorePipe::All ? CorePipe::Scalar : work.pipe;
  PipeClock& own = core.clocks[ordinal(pipe)];
  own.join(work.issued);
  const PipeTick tick = own.advance(core.id, pipe);
  PipeClock before = own;
  // On a vector core the compiler orders the scalar pipe after every other.
  if (!core.inOrder && (work.pipe == CorePipe::All || (pipe == CorePipe::Scalar && core.id != CoreId::Aic))) {
    for (const PipeClock& other : core.clocks) {
      before.join(other);
    }
  }
  if (!work.flag) {
    execute_(work.step, tick, before);
  } else if (isWait(work.flag)) {
    own.join(flags_.consume(*work.flag, tick));
  } else if (work.flag->sync.kind == SyncKind::PipeBarrier) {
    own = before;
  } else {
    flags_.set(*work.flag, before);
  }
}

/// Returns whether any core is stuck.
bool PipeScheduler::reportStandstill() {
  std::vector<const Work*> stuck;
  for (const CoreState& core : cores_) {
    const Work* first = core.upcoming.empty() ? nullptr : &core.upcoming.front();
    for (const std::deque<Work>& held : core.held) {
      if (!held.empty() && (first == nullptr || !isWait(first->flag) || held.front().flag->line < first->flag->line)) {
        first = &held.front();
      }
    }
    if (first != nullptr) {
      stuck.push_back(first);
    }
  }
  if (stuck.empty()) {
    return false;
  }
  std::vector<std::string> waits;
  for (const Work* work : stuck) {
    const SyncStatement& written = *work->step.statement->sync;
    waits.push_back(fmt::format("{} waits for ever in {} on line {}", name(work->flag->core),
                                written.kind == SyncKind::SyncAll ? printSync(written) : describe(*work->flag),
                                work->flag->line));
  }
  const FlagUse& first = *stuck.front()->flag;
  findings_.add({first.core, first.line}, {.check = Check::LivenessDeadlock,
                                           .subject = first.sync.kind == SyncKind::WaitFlag ? "pipe flag" : "flag",
                                           .message = fmt::format("{}.", fmt::join(waits, ", and ")),
                                           .advice = "Each wait needs a set with the same id. In modes 0 to 2 a vector "
                                                     "core's flag counts only when both have set it.",
                                           .blame = Blame::Caller});
  return true;
}

}  // namespace kfcheck
