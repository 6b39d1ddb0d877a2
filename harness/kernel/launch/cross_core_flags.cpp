#include "harness/kernel/launch/cross_core_flags.h"

#include <fmt/core.h>

#include "harness/support/not_modelled.h"
#include "model/machine/events.h"

namespace kfcheck::kernel {

CrossCoreFlags::Counter& CrossCoreFlags::counterOf(CoreNumber owner, Mode mode, int64_t id) {
  Counter& counter = counters_[{owner.index(), mode == Mode::IntraBlock, id}];
  if (counter.flag == nullptr) {
    counter.owner = owner;
    counter.flag = std::make_shared<Flag>(
        Flag{.name = fmt::format("{} flag {}", mode == Mode::IntraBlock ? "intra-block" : "cross-core", id),
             .isAcrossCores = true});
  }
  return counter;
}

const std::shared_ptr<Flag>& CrossCoreFlags::counter(CoreNumber owner, Mode mode, int64_t id) {
  Counter& found = counterOf(owner, mode, id);
  found.isAwaited = true;
  return found.flag;
}

std::vector<CoreNumber> CrossCoreFlags::coresOfKind(bool areCubeCores, std::optional<uint32_t> block) const {
  std::vector<CoreNumber> cores;
  for (uint32_t each = block.value_or(0); each <= block.value_or(request_.blocks - 1); ++each) {
    for (const CoreId id : kCores) {
      if ((id == CoreId::Aic) == areCubeCores && request_.task.has(id)) {
        cores.push_back({each, id});
      }
    }
  }
  return cores;
}

void CrossCoreFlags::set(CoreNumber sender, Mode mode, int64_t id, const Flag::Raise& sent) {
  const bool isCube = sender.id == CoreId::Aic;
  if (mode == Mode::IntraBlock) {
    const bool isForSecond = isCube ? id >= kEventIdCount : sender.id == CoreId::Aiv1;
    const CoreId receiver = isCube ? kVectorCores[isForSecond ? 1 : 0] : CoreId::Aic;
    if (request_.task.has(receiver)) {
      raise({sender.block, receiver}, mode, id % kEventIdCount + (isForSecond && !isCube ? kEventIdCount : 0), sent);
    }
    return;
  }
  if (mode == Mode::AllBlocks && request_.blocksRun != request_.blocks) {
    throw NotModelled(
        "The kernel synchronises across blocks, so it cannot be judged from some of them. Leave out --blocks.");
  }
  const std::optional<uint32_t> block = mode == Mode::AllBlocks ? std::nullopt : std::optional(sender.block);
  const std::vector<CoreNumber> senders = coresOfKind(isCube, block);
  unmatched_[{sender.index(), mode, id}].push_back(sent);
  if (std::any_of(senders.begin(), senders.end(), [&](CoreNumber each) {
        return unmatched_[{each.index(), mode, id}].empty();
      })) {
    return;
  }
  Flag::Raise joined{sent.clock, sent.site};
  for (const CoreNumber each : senders) {
    std::deque<Flag::Raise>& waiting = unmatched_[{each.index(), mode, id}];
    joined.clock.join(waiting.front().clock);
    joined.moments.insert(joined.moments.end(), waiting.front().moments.begin(), waiting.front().moments.end());
    waiting.pop_front();
  }
  for (const CoreNumber receiver : coresOfKind(isCube != (mode == Mode::CubeAndVectorCores), block)) {
    raise(receiver, mode, id, joined);
  }
}

void CrossCoreFlags::raise(CoreNumber owner, Mode mode, int64_t id, const Flag::Raise& sent) {
  Counter& counter = counterOf(owner, mode, id);
  counter.flag->raised.push_back(sent);
  if (counter.flag->raised.size() > kMaxEventCount && !counter.overflow) {
    counter.overflow = sent.site;
  }
}

void CrossCoreFlags::reportLeftOvers() {
  for (const auto& [key, counter] : counters_) {
    // A flag of the cube core reaches both vector cores, and one of them may have no use for it.
    const auto& [core, isIntraBlock, id] = key;
    const auto other =
        counters_.find({CoreNumber{counter.owner.block, sibling(counter.owner.id)}.index(), isIntraBlock, id});
    if (!counter.isAwaited && counter.owner.id != CoreId::Aic && other != counters_.end() && other->second.isAwaited) {
      continue;
    }
    if (counter.overflow && counter.isAwaited) {
      log_.report(counter.owner, *counter.overflow,
                  {Check::EventOverflow, Subject(counter.flag->name),
                   fmt::format("The counter of {} on {} passes 15, and so loses events.", counter.flag->name,
                               log_.describe(counter.owner))});
    }
    // The vendor's build raises its start-up flag whether or not the kernel registers an object.
    if (!counter.flag->raised.empty() && counter.flag->raised.front().site != CodeSite::None) {
      log_.report(counter.owner, counter.flag->raised.front().site,
                  {.check = Check::EventLeftOver,
                   .subject = "flag",
                   .message = fmt::format("When the kernel ends, {} is still raised on {}.", counter.flag->name,
                                          log_.describe(counter.owner)),
                   .severity = Severity::Warning});
    }
  }
}

}  // namespace kfcheck::kernel
