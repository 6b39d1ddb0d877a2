#include "harness/cube/flag_board.h"

#include <fmt/core.h>

namespace kfcheck {
namespace {

/// In mode 4 the cube core names aiv1 by adding this to an id.
constexpr int64_t kSecondCoreIds = kEventIdCount;

bool isPipeFlag(const FlagUse& use) {
  return use.sync.kind == SyncStatement::Kind::SetFlag || use.sync.kind == SyncStatement::Kind::WaitFlag;
}

/// Only the low four bits count.
int64_t broadcastId(int64_t id) { return static_cast<int64_t>(ordinal(eventId(static_cast<uint64_t>(id)))); }

}  // namespace

std::string describe(const FlagUse& use) {
  SyncStatement written = use.sync;
  written.id = Expr::constant(use.id);
  return printSync(written);
}

FlagBoard::CounterId FlagBoard::counterAwaitedBy(const FlagUse& wait) {
  if (isPipeFlag(wait)) {
    return {wait.core, Bank::Pipes, wait.sync.event.code(), wait.id};
  }
  if (wait.sync.mode == FlagMode::CubeAndOneVectorCore) {
    return {wait.core, Bank::OneToOne, 0, wait.id};
  }
  return {wait.core, Bank::Broadcast, 0, broadcastId(wait.id)};
}

void FlagBoard::requireValid(const FlagUse& use) {
  const FlagMode mode = use.sync.mode;
  if (isPipeFlag(use)) {
    if (use.id >= kPipeFlagIds) {
      report(use, Check::CubeRange, "eventID", "has an id above 7");
    }
  } else if (mode == FlagMode::VectorCores && use.core == CoreId::Aic) {
    report(use, Check::CubeCore, "modeId", "has mode 1, which is for the vector cores alone");
  } else if (mode == FlagMode::CubeAndOneVectorCore && launch_.chip != Chip::Ascend3510) {
    report(use, Check::CubeUnsupported, "modeId", "has mode 4, which only chip 3510 has");
  } else if (mode == FlagMode::CubeAndOneVectorCore &&
             (use.id < 0 || use.id >= (use.core == CoreId::Aic ? 2 : 1) * kSecondCoreIds)) {
    report(use, Check::CubeRange, "flagId", "has an id that does not exist; only the cube core adds 16, to name aiv1");
  }
}

void FlagBoard::set(const FlagUse& use, const PipeClock& clock) {
  requireValid(use);
  if (!isPipeFlag(use)) {
    return setAcrossCores({use, clock});
  }
  std::deque<Raised>& raised = counters_[counterAwaitedBy(use)].raised;
  if (!raised.empty()) {
    report(use, Check::CubeFlag, "set twice",
           fmt::format("finds the flag still set from line {}. It has one bit, so one of the two is lost",
                       raised.back().by.line));
  }
  raised.push_back({use, clock});
}

void FlagBoard::setAcrossCores(const Raised& flag) {
  const FlagUse& use = flag.by;
  if (use.sync.mode == FlagMode::CubeAndOneVectorCore) {
    const bool second = use.core == CoreId::Aic ? use.id >= kSecondCoreIds : use.core == CoreId::Aiv1;
    const int64_t shift = second ? kSecondCoreIds : 0;
    if (use.core == CoreId::Aic) {
      return raise({second ? CoreId::Aiv1 : CoreId::Aiv0, Bank::OneToOne, 0, use.id - shift}, flag);
    }
    return raise({CoreId::Aic, Bank::OneToOne, 0, use.id + shift}, flag);
  }

  const int64_t id = broadcastId(use.id);
  const bool toCube = (use.sync.mode == FlagMode::CubeAndVectorCores) != (use.core == CoreId::Aic);
  Raised joined = flag;
  if (use.core != CoreId::Aic && launch_.launches(sibling(use.core))) {
    std::deque<Raised>& unmatched = unmatched_[{toCube, id}];
    if (unmatched.empty() || unmatched.front().by.core == use.core) {
      return unmatched.push_back(flag);
    }
    joined.clock.join(unmatched.front().clock);
    unmatched.pop_front();
  }
  for (const CoreId receiver : kCores) {
    if ((receiver == CoreId::Aic) == toCube && launch_.launches(receiver)) {
      raise({receiver, Bank::Broadcast, 0, id}, joined);
    }
  }
}

void FlagBoard::raise(CounterId id, const Raised& flag) {
  Counter& counter = counters_[id];
  // There is room only if the wait for the flag that was set 15 before this one is over in every schedule.
  const size_t earlier = counter.waits.size() + counter.raised.size();
  const bool hasRoom = earlier < kMaxEventCount || (counter.raised.size() < kMaxEventCount &&
                                                    flag.clock.includes(counter.waits[earlier - kMaxEventCount]));
  if (!hasRoom && !counter.overflow) {
    counter.overflow = flag.by;
  }
  counter.raised.push_back(flag);
}

bool FlagBoard::isRaised(const FlagUse& wait) const {
  const auto counter = counters_.find(counterAwaitedBy(wait));
  return counter != counters_.end() && !counter->second.raised.empty();
}

PipeClock FlagBoard::consume(const FlagUse& wait, PipeTick waiter) {
  Counter& counter = counters_[counterAwaitedBy(wait)];
  const PipeClock clock = counter.raised.front().clock;
  counter.raised.pop_front();
  counter.waits.push_back(waiter);
  return clock;
}

void FlagBoard::finish() {
  for (const auto& [id, counter] : counters_) {
    // A flag of the cube core reaches both vector cores, and one of them may have no use for it.
    const Severity severity = counter.waits.empty() || id.bank == Bank::Pipes ? Severity::Warning : Severity::Error;
    if (counter.overflow) {
      report(*counter.overflow, Check::EventOverflow, "counter",
             fmt::format("can take {}'s counter past 15", name(id.owner)), severity);
    }
    if (!counter.raised.empty()) {
      report(counter.raised.front().by, id.bank == Bank::Pipes ? Check::CubeFlag : Check::EventLeftOver, "flag",
             fmt::format("is still raised on {} when the kernel ends, and the next kernel inherits it", name(id.owner)),
             severity);
    }
  }
  for (const auto& [id, unmatched] : unmatched_) {
    if (!unmatched.empty()) {
      report(unmatched.front().by, Check::EventLeftOver, "unmatched flag",
             "never takes effect, because the other vector core does not set it", Severity::Warning);
    }
  }
}

void FlagBoard::report(const FlagUse& use, Check check, const char* subject, std::string_view fault,
                       Severity severity) {
  findings_.add({use.core, use.line}, {.check = check,
                                       .subject = subject,
                                       .message = fmt::format("{}'s {} {}.", name(use.core), describe(use), fault),
                                       .severity = severity,
                                       .blame = Blame::Caller});
}

}  // namespace kfcheck
