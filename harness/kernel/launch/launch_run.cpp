#include "harness/kernel/launch/launch_run.h"

#include <fmt/format.h>

#include "harness/kernel/launch/kernel_core.h"
#include "harness/support/interrupt.h"

namespace kfcheck::kernel {

LaunchRun::LaunchRun(const LaunchRequest& request, Conditions conditions, GlobalMemory& global, Address ssbufs,
                     bool keepsTimeline)
    : device_(request, conditions, global, keepsTimeline), draws_(scramble(conditions.seed, conditions.schedule)) {
  constexpr uint64_t kFarAhead = 1 << 20;
  for (auto& ofCore : weights_) {
    for (uint64_t& weight : ofCore) {
      weight = conditions.schedule < 2 ? 1 : uint64_t{1} << (3 * below(3));
    }
    ofCore[ordinal(CorePipe::Scalar)] *= conditions.schedule == 1 ? kFarAhead : 1;
  }
  for (uint32_t index = 0; index < request.blocksRun; ++index) {
    blocks_.push_back(std::make_unique<Block>(device_, index, ssbufs + index * kSsbufBytes));
    for (const auto& core : blocks_.back()->cores()) {
      core->isEager = conditions.schedule == 0;
    }
  }
  if (conditions.schedule == 1) {
    std::reverse(blocks_.begin(), blocks_.end());
  }
  for (size_t left = blocks_.size(); conditions.schedule > 1 && left > 1; --left) {
    std::swap(blocks_[left - 1], blocks_[below(left)]);
  }
}

bool LaunchRun::step(Block& block) {
  struct Move {
    KernelCore* core;
    CorePipe pipe;
    uint64_t bound;
  };
  std::array<Move, kCoreCount * kCorePipeCount> moves{};
  size_t count = 0;
  uint64_t total = 0;
  const auto offer = [&](KernelCore& core, CorePipe pipe) {
    total += weights_[ordinal(core.id())][ordinal(pipe)];
    moves[count++] = {&core, pipe, total};
  };
  for (const auto& core : block.cores()) {
    if (core->canRun()) {
      offer(*core, CorePipe::Scalar);
    }
    for (const CorePipe pipe : kQueuedPipes) {
      if (const auto& queue = core->pipes().queue(pipe); !queue.empty() && queue.front().isReady()) {
        offer(*core, pipe);
      }
    }
  }
  if (count == 0) {
    return false;
  }
  const uint64_t drawn = below(total);
  const Move& move = *std::find_if(moves.begin(), moves.end(), [&](const Move& each) { return drawn < each.bound; });
  if (move.pipe == CorePipe::Scalar) {
    move.core->run();
  } else {
    move.core->pipes().step(move.pipe);
  }
  return true;
}

bool LaunchRun::liftAWait() {
  for (const auto& block : blocks_) {
    for (const CoreId core : kCores) {
      if (block->machine.core(core).giveLoopAnotherChance()) {
        return true;
      }
    }
  }
  return std::any_of(blocks_.begin(), blocks_.end(), [](const auto& block) {
    return std::any_of(block->cores().begin(), block->cores().end(), [](const auto& core) { return core->liftWait(); });
  });
}

bool LaunchRun::run() {
  // A block keeps the host's caches warm while it runs, but one that polls must let the others go on.
  constexpr int kStepsInATurn = 4096;
  try {
    for (bool moved = true; moved || liftAWait();) {
      throwIfInterrupted();
      moved = false;
      for (const auto& block : blocks_) {
        for (int steps = 0; steps < kStepsInATurn && step(*block); ++steps) {
          moved = true;
        }
      }
    }
    reportHang();
  } catch (const LaunchHalted&) {
    return false;
  }
  device_.flags.reportLeftOvers();
  return true;
}

void LaunchRun::reportHang() {
  struct Stuck {
    const KernelCore* core;
    std::vector<std::pair<CodeSite, std::string>> waits;
    /// How many more cores of this kind are stuck in the same way.
    size_t alike = 0;
  };
  std::vector<Stuck> stuck;
  std::sort(blocks_.begin(), blocks_.end(),
            [](const auto& left, const auto& right) { return left->number < right->number; });
  for (const auto& block : blocks_) {
    for (const auto& core : block->cores()) {
      Stuck one{core.get(), core->waits()};
      for (const auto& [site, what] : one.waits) {
        log().note(core->number(), Moment::Kind::Blocked, what, site);
      }
      const auto same = std::find_if(stuck.begin(), stuck.end(), [&](const Stuck& other) {
        return other.waits == one.waits && (other.core->id() == CoreId::Aic) == (core->id() == CoreId::Aic);
      });
      same != stuck.end() ? static_cast<void>(++same->alike) : stuck.push_back(std::move(one));
    }
  }
  // A cube core that serves Matmul objects only waits for its vector cores, which come first here.
  const auto first = std::find_if(stuck.begin(), stuck.end(), [](const Stuck& each) { return !each.waits.empty(); });
  if (first == stuck.end()) {
    return;
  }
  const auto& [site, cause] = first->waits.front();
  std::string message = "The kernel hangs.";
  for (const Stuck& each : stuck) {
    std::vector<std::string> waits;
    for (const auto& [at, what] : each.waits) {
      waits.push_back(fmt::format("{} at {}", what, log().describe(at, site)));
    }
    message += fmt::format("\n  {}{}: {}.", log().describe(each.core->number()),
                           each.alike == 0 ? "" : fmt::format(" and {} more", each.alike),
                           waits.empty() ? "it has ended" : fmt::format("{}", fmt::join(waits, "; ")));
  }
  log().halt(first->core->number(), site,
             {Check::LivenessDeadlock, Subject(cause), message,
              "Find the set, the EnQue or the request that each wait is meant to match."});
}

}  // namespace kfcheck::kernel
